#include "nn/parameters.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/jobs.h"
#include "kernels/packed_matmul.h"

namespace tolk {
namespace {

bool lies_in(const Weight& weight, std::string_view part) {
  return weight.name == part || (weight.name.starts_with(part) && weight.name[part.size()] == '.');
}

}  // namespace

Weight& Parameters::declare(std::string name, int rows, int cols, Init init) {
  if (find(name) != nullptr) throw Error("the architecture declares the weight {} twice. Rename one", name);
  inits_.push_back(init);
  return weights_.emplace_back(Weight{std::move(name), Matrix::dense(nullptr, rows, cols)});
}

void Parameters::use_in_products(const Weight& weight) {
  std::ranges::find(weights_, weight.name, &Weight::name)->is_factor = true;
}

void Parameters::allocate() {
  std::size_t total = 0;
  for (Weight& weight : weights_) {
    weight.offset = total;
    total += (weight.size() + cache_line_floats - 1) / cache_line_floats * cache_line_floats;
  }
  pages_ = Pages(total * sizeof(float));
  values_ = {reinterpret_cast<float*>(pages_.data()), total};
  for (Weight& weight : weights_) weight.values.data = &values_[weight.offset];
}

void Parameters::initialise(Random random) {
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    const Weight& weight = weights_[index];
    const Init& init = inits_[index];
    const Random noise = random.fork(index);
    for (std::size_t i = 0; i < weight.size(); ++i) {
      const auto col = static_cast<int>(i % weight.cols());
      const float mean = col >= init.first_col && col < init.end_col ? init.mean : 0;
      weight.values.data[i] = mean + init.deviation * noise.normal(i);
    }
  }
  for (const auto& adjust : adjustments_) adjust();
}

bool Parameters::set_learning_share(std::string_view part, float share) {
  bool found = false;
  for (Weight& weight : weights_) {
    if (!lies_in(weight, part)) continue;
    weight.learning_share = share;
    found = true;
  }
  return found;
}

bool Parameters::all_frozen(std::string_view part) const {
  return std::ranges::all_of(weights_,
                             [&](const Weight& weight) { return weight.frozen() || !lies_in(weight, part); });
}

void Parameters::multiply_in(Precision precision) {
  if (std::exchange(precision_, precision) == precision) return;
  for (Weight& weight : weights_) weight.forward = weight.backward = {};
}

void Parameters::pack(Use use, int threads) {
  std::vector<Weight*> factors;
  for (Weight& weight : weights_) {
    if (weight.is_factor) factors.push_back(&weight);
  }
  // The largest go first, so that the threads finish together.
  std::ranges::stable_sort(factors, [](const Weight* a, const Weight* b) { return a->size() > b->size(); });

  std::vector<std::pair<Weight*, bool>> jobs;  // true for the forward layout
  for (Weight* weight : factors) {
    for (const bool forward : {true, false}) {
      Packed& packed = forward ? weight->forward : weight->backward;
      if ((!forward && use != Use::training) || (weight->frozen() && !packed.empty())) continue;
      const auto [depth, width] =
          forward ? std::pair(weight->cols(), weight->rows()) : std::pair(weight->rows(), weight->cols());
      if (packed.empty()) packed = kernel::reserve_packed(memory_, depth, width, precision_);
      jobs.emplace_back(weight, forward);
    }
  }
  run_jobs(threads, jobs.size(), [&](int /*worker*/, std::size_t job) {
    const auto [weight, forward] = jobs[job];
    if (forward) return kernel::pack_transposed(weight->forward, weight->values);
    kernel::pack(weight->backward, weight->values);
  });
}

const Weight* Parameters::find(std::string_view name) const {
  const auto found = std::ranges::find(weights_, name, &Weight::name);
  return found == weights_.end() ? nullptr : &*found;
}

std::size_t Parameters::count() const {
  std::size_t total = 0;
  for (const Weight& weight : weights_) total += weight.size();
  return total;
}

}  // namespace tolk
