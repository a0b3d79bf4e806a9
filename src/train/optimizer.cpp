#include "train/optimizer.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/update.h"

namespace tolk {
namespace {

// Where the rows that vocabulary.extend has added to a weight start, and how much faster they learn.
struct AddedValues {
  std::size_t first = 0;
  float rate_factor = 1;
};

// The learning rate is chosen to keep what a pretrained model knows, but added rows have all to learn, and
// T5's embeddings are so large that it would not move them at all. So at the schedule's peak their step is a
// share of a pretrained value's size. That is measured at each update, so that a run resumes exactly.
AddedValues added_values(const Weight& weight, int first_row, double peak_learning_rate) {
  constexpr double share = 0.02;
  constexpr int sampled_rows = 256;
  double squares = 0;
  int count = 0;
  for (int row = 0; row < first_row; row += first_row / sampled_rows + 1) {
    for (const float value : weight.values.row(row)) squares += value * value;
    count += weight.cols();
  }
  const double step = share * std::sqrt(squares / count);
  return {static_cast<std::size_t>(first_row) * weight.cols(),
          static_cast<float>(peak_learning_rate > 0 ? std::max(1.0, step / peak_learning_rate) : 1)};
}

std::map<const Weight*, AddedValues> added_values(const Parameters& parameters, const AddedRows& rows) {
  std::map<const Weight*, AddedValues> added;
  for (const auto& [name, first_row] : rows.first) {
    const Weight* weight = parameters.find(name);
    if (weight != nullptr && first_row < weight->rows())
      added[weight] = added_values(*weight, first_row, rows.peak_learning_rate);
  }
  return added;
}

}  // namespace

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

  const std::map<const Weight*, AddedValues> added = added_values(parameters_, recipe_.added_rows);
  if (muon_) muon_->step(gradient, mean_, usual);
  blocks_.for_each([&](const Block& block) {
    kernel::AdamStep own = usual;
    own.rate *= block.weight->learning_rate_scale;
    if (block.weight->rows() == 1) own.decay = 0;  // a bias or a gain
    const std::span<float> values = block.values();
    if (!muon_ || !Muon::suits(*block.weight)) {
      const auto update = [&](const Block& part) {
        kernel::adamw(part.values(), part.in(gradient), part.in(mean_), part.in(variance_), own);
      };
      const auto rows = added.find(block.weight);
      const std::size_t end = block.first + block.size;
      const std::size_t kept =
          (rows == added.end() ? end : std::clamp(rows->second.first, block.first, end)) - block.first;
      update({block.index, block.first, kept, block.weight});
      if (kept < block.size) {
        own.rate *= rows->second.rate_factor;
        own.decay = 0;
        update({block.index, block.first + kept, block.size - kept, block.weight});
      }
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
