#include "nn/model.h"

#include <cmath>

namespace tolk {

void PairBatch::add(std::span<const int> source_ids, std::span<const int> target_ids, int start_id) {
  source.add(source_ids);
  labels.insert(labels.end(), target_ids.begin(), target_ids.end());
  target_input.ids.push_back(start_id);
  target_input.ids.insert(target_input.ids.end(), target_ids.begin(), target_ids.end() - 1);
  target_input.sentences.add(static_cast<int>(target_ids.size()));
}

Model::Model(const ModelPlan& plan, int source_vocabulary, int target_vocabulary) {
  const Builder builder(parameters_);
  auto table = [&](std::string_view name, int size, int dim) -> const Weight& {
    return builder.weight(name, size, dim, {.deviation = 1 / std::sqrt(static_cast<float>(dim))});
  };
  const Weight& target = table("target_embedding", target_vocabulary, plan.decoder.dim);
  const Weight& source =
      plan.tying == Tying::all ? target : table("source_embedding", source_vocabulary, plan.encoder.dim);
  output_.weight =
      plan.tying == Tying::none ? &table("output", target_vocabulary, plan.decoder.dim) : &target;
  parameters_.use_in_products(*output_.weight);

  encoder_ = plan.encoder.build(builder / "encoder", source);
  decoder_ = plan.decoder.build(builder / "decoder", target);
  parameters_.allocate();
}

std::unique_ptr<DecoderState> Model::start(Context& ctx, const Tokens& source) const {
  return decoder_->start(ctx, encoder_->encode(ctx, source));
}

Matrix Model::logits(Context& ctx, Tensor hidden) const { return linear(ctx, hidden, output_); }

std::span<float> Model::log_probabilities(Context& ctx, const PairBatch& batch) const {
  const Tensor hidden = start(ctx, batch.source)->advance(ctx, batch.target_input);
  return projected_log_probabilities(ctx, hidden, output_, batch.labels);
}

Loss Model::loss(Context& ctx, const PairBatch& batch, float smoothing, float scale) const {
  const Tensor hidden = start(ctx, batch.source)->advance(ctx, batch.target_input);
  return projected_loss(ctx, hidden, output_, batch.labels, smoothing, scale);
}

}  // namespace tolk
