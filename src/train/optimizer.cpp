#include "train/optimizer.h"

#include <algorithm>

#include "kernels/update.h"

namespace tolk {

Optimizer::Optimizer(Parameters& parameters, const OptimizerRecipe& recipe, int threads)
    : parameters_(parameters),
      recipe_(recipe),
      threads_(threads),
      blocks_(parameters, threads),
      mean_(parameters.gradient_size()),
      variance_(parameters.gradient_size()),
      average_(recipe.averaging > 0 ? parameters.gradient_size() : 0) {
  if (recipe.kind == OptimizerKind::muon) muon_.emplace(parameters, threads);
}

void Optimizer::step(std::span<float> gradient, double gradient_norm, double rate, int step) {
  const bool clip = recipe_.clip_norm && gradient_norm > *recipe_.clip_norm;
  const kernel::AdamStep usual{
      .gradient_scale = static_cast<float>(clip ? *recipe_.clip_norm / gradient_norm : 1),
      .rate = static_cast<float>(rate),
      .beta1 = static_cast<float>(recipe_.beta1),
      .beta2 = static_cast<float>(recipe_.beta2),
      .epsilon = static_cast<float>(recipe_.epsilon),
      .decay = static_cast<float>(recipe_.weight_decay),
      .step = step};
  // The average's horizon grows with the run, so it suits a short one and a long one alike.
  const auto share = static_cast<float>(1 / (1 + recipe_.averaging * (step - 1)));
  const auto as_row = [](std::span<float> x) {
    return Matrix::dense(x.data(), 1, static_cast<int>(x.size()));
  };

  if (muon_) muon_->step(gradient, mean_, usual);
  blocks_.for_each([&](const Block& block) {
    kernel::AdamStep own = usual;
    own.rate *= block.weight->learning_rate_scale;
    if (block.weight->rows() == 1) own.decay = 0;  // a bias or a gain
    const std::span<float> values = block.values();
    if (!muon_ || !Muon::suits(*block.weight)) {
      kernel::adamw(values, block.in(gradient), block.in(mean_), block.in(variance_), own);
    }
    if (has_average()) kernel::mix(as_row(block.in(average_)), 1 - share, as_row(values), share);
  });
  parameters_.pack(Parameters::Use::training, threads_);
}

void Optimizer::swap_average() {
  blocks_.for_each([&](const Block& block) { std::ranges::swap_ranges(block.in(average_), block.values()); });
  parameters_.pack(Parameters::Use::training, threads_);
}

CheckpointTensors Optimizer::tensors() {
  CheckpointTensors all;
  for (const Weight& weight : parameters_.weights()) {
    if (!weight.has_offset) {
      all.frozen.push_back({weight.name, weight.values});
      continue;
    }
    all.trained.push_back({"weights." + weight.name, weight.values});
    const auto add = [&](const char* prefix, Buffer& flat) {
      all.trained.push_back(
          {prefix + weight.name, Matrix::dense(&flat[weight.offset], weight.rows(), weight.cols())});
    };
    add("mean.", mean_);
    add("variance.", variance_);
    if (has_average()) add("average.", average_);
  }
  return all;
}

}  // namespace tolk
