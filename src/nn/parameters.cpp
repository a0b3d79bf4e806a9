#include "nn/parameters.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/threads.h"
#include "kernels/packed_matmul.h"

namespace tolk {
namespace {

std::size_t size_of(const Weight& weight) { return static_cast<std::size_t>(weight.rows()) * weight.cols(); }

}  // namespace

Weight& Parameters::declare(std::string name, int rows, int cols, Init init) {
  inits_.push_back(init);
  return weights_.emplace_back(Weight{std::move(name), Matrix::dense(nullptr, rows, cols)});
}

void Parameters::use_in_products(const Weight& weight) {
  factors_.push_back(&*std::ranges::find(weights_, weight.name, &Weight::name));
}

void Parameters::allocate() {
  std::size_t total = 0;
  for (Weight& weight : weights_) {
    weight.offset = total;
    total += (size_of(weight) + cache_line_floats - 1) / cache_line_floats * cache_line_floats;
  }
  values_.assign(total, 0.0F);
  for (Weight& weight : weights_) weight.values.data = &values_[weight.offset];
  // The largest go first, so that the threads of pack() finish together.
  std::ranges::stable_sort(factors_,
                           [](const Weight* a, const Weight* b) { return size_of(*a) > size_of(*b); });
}

void Parameters::initialise(Random random) {
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    const Weight& weight = weights_[index];
    const Init& init = inits_[index];
    const Random noise = random.fork(index);
    for (std::size_t i = 0; i < size_of(weight); ++i) {
      const auto col = static_cast<int>(i % weight.cols());
      const float mean = col >= init.first_col && col < init.end_col ? init.mean : 0;
      weight.values.data[i] = mean + init.deviation * noise.normal(i);
    }
  }
}

void Parameters::pack(Use use, int threads) {
  const std::size_t layouts = use == Use::training ? 2 : 1;
  std::atomic<std::size_t> next = 0;
  run_workers(threads, [&](int /*worker*/) {
    for (std::size_t job = next++; job < layouts * factors_.size(); job = next++) {
      Weight& weight = *factors_[job / layouts];
      if (job % layouts == 0) {
        kernel::pack_transposed(weight.forward, weight.values);
      } else {
        kernel::pack(weight.backward, weight.values);
      }
    }
  });
}

std::size_t Parameters::count() const {
  std::size_t total = 0;
  for (const Weight& weight : weights_) total += size_of(weight);
  return total;
}

}  // namespace tolk
