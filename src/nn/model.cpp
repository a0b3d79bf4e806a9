#include "nn/model.h"

#include "kernels/elementwise.h"
#include "ops/checks.h"

namespace tolk {
namespace {

// With no backward pass to come, only the results are kept, and the decoder reuses the rest of the memory.
Encoded encode_off_the_tape(Context& ctx, const Encoder& encoder, const Tokens& source) {
  Encoded encoded;
  const std::array results = {&encoded.states, &encoded.context, &encoded.last_state};
  std::array<Buffer, results.size()> copies;
  {
    const Arena::Scope scope(ctx);
    encoded = encoder.encode(ctx, source);
    ctx.clear_tape();
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Matrix result = *results[i];
      copies[i].resize(static_cast<std::size_t>(result.rows) * result.cols);
      kernel::copy(Matrix::dense(copies[i].data(), result.rows, result.cols), result);
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    Tensor& result = *results[i];
    if (result.empty()) continue;
    result = ctx.alloc(result.rows, result.cols);
    kernel::copy(result, Matrix::dense(copies[i].data(), result.rows, result.cols));
  }
  return encoded;
}

}  // namespace

void PairBatch::add(std::span<const int> source_ids, std::span<const int> target_ids, int bos_id) {
  source.add(source_ids);
  labels.insert(labels.end(), target_ids.begin(), target_ids.end());
  target_input.ids.push_back(bos_id);
  target_input.ids.insert(target_input.ids.end(), target_ids.begin(), target_ids.end() - 1);
  target_input.sentences.add(static_cast<int>(target_ids.size()));
}

Encoded run_encoder(Context& ctx, const Encoder& encoder, const Parameters& parameters,
                    const Weight& embedding, const Tokens& source) {
  const bool frozen = ctx.training() && embedding.frozen() && parameters.all_frozen("encoder");
  Encoded encoded = frozen ? encode_off_the_tape(ctx, encoder, source) : encoder.encode(ctx, source);
  check_count("Encoded", "sentences", encoded.sentences.count(), source.sentences.count());
  if (!encoded.states.empty())
    check_count("Encoded", "states, one for each token", encoded.states.rows, encoded.sentences.rows());
  return encoded;
}

Model::Model(const ModelPlan& plan, int source_vocabulary, int target_vocabulary)
    : max_source_tokens_(plan.encoder.max_tokens), decoder_only_(plan.decoder_only) {
  const Builder builder(parameters_);
  const Weight& target = builder.table("target_embedding", target_vocabulary, plan.decoder.dim);
  const bool one_input = plan.tying == Tying::all || plan.tying == Tying::inputs;
  const bool own_output = plan.tying == Tying::none || plan.tying == Tying::inputs;
  source_embedding_ =
      one_input ? &target : &builder.table("source_embedding", source_vocabulary, plan.encoder.dim);
  output_.weight = own_output ? &builder.table("output", target_vocabulary, plan.decoder.dim) : &target;
  parameters_.use_in_products(*output_.weight);
  if (plan.output_bias) output_.bias = &builder.weight("output_bias", 1, target_vocabulary, {});

  encoder_ = plan.encoder.build(builder / "encoder", *source_embedding_);
  decoder_ = plan.decoder.build(builder / "decoder", target);
  parameters_.allocate();
}

std::unique_ptr<DecoderState> Model::start(Context& ctx, const Tokens& source) const {
  return decoder_->start(ctx, run_encoder(ctx, *encoder_, parameters_, *source_embedding_, source));
}

Matrix Model::logits(Context& ctx, Tensor hidden) const { return linear(ctx, hidden, output_); }

kernel::ChosenRows Model::output_rows(Context& ctx, std::span<const int> ids) const {
  check_indices("the shortlist", "id", ids, output_.out());
  std::call_once(output_rows_made_, [&] { output_rows_.emplace(*output_.weight); });
  return output_rows_->choose(ctx, ids, output_.bias ? output_.bias->values.data : nullptr);
}

Matrix Model::logits(Context& ctx, Tensor hidden, kernel::ChosenRows shortlist) const {
  check_affine("the output layer", hidden, output_);
  const Matrix logits = ctx.scratch(hidden.rows, static_cast<int>(shortlist.rows.size()));
  output_rows_->multiply(ctx, logits, hidden, shortlist);
  return logits;
}

std::span<float> Model::log_probabilities(Context& ctx, const PairBatch& batch) const {
  const Tensor hidden = start(ctx, batch.source)->advance(ctx, batch.target_input);
  return projected_log_probabilities(ctx, hidden, output_, batch.labels);
}

Loss Model::loss(Context& ctx, const PairBatch& batch, float smoothing, float scale) const {
  const Tensor hidden = start(ctx, batch.source)->advance(ctx, batch.target_input);
  return projected_loss(ctx, hidden, output_, batch.labels, smoothing, scale);
}

}  // namespace tolk
