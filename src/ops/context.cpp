#include "ops/context.h"

#include <algorithm>

#include "kernels/elementwise.h"
#include "ops/checks.h"

namespace tolk {

Context::Recording::Recording(Context& ctx, std::span<float> gradients, Random random, int threads)
    : ctx_(ctx), scope_(ctx) {
  ctx.training_ = true;
  ctx.threads_ = threads;
  ctx.weight_gradients_ = gradients;
  ctx.random_ = random;
  ctx.draws_ = 0;
}

Context::Recording::~Recording() {
  ctx_.training_ = false;
  ctx_.tape_.clear();
  ctx_.spare_gradients_.clear();
}

void Context::Recording::backward() {
  for (; !ctx_.tape_.empty(); ctx_.tape_.pop_back()) ctx_.tape_.back().run(ctx_.tape_.back().closure, ctx_);
}

Tensor Context::alloc(int rows, int cols) {
  Tensor x{scratch(rows, cols)};
  if (!training_) return x;
  x.gradient = new (array<Gradient>(1).data()) Gradient{x.data, static_cast<std::size_t>(rows) * x.stride};
  // Once the backward pass is back here, every operator that touched x has run.
  on_backward([gradient = x.gradient](Context& ctx) { ctx.release(*gradient); });
  return x;
}

Tensor Context::zeros(int rows, int cols) {
  const Tensor x = alloc(rows, cols);
  kernel::fill(x, 0);
  return x;
}

Matrix Context::grad(Tensor x) {
  if (x.empty()) return {};
  check_shapes(x.gradient != nullptr, "the backward pass",
               "every tensor must come from an operator of this pass", {{"one that does not", x}});
  if (x.gradient->data == nullptr) acquire(*x.gradient);
  return {x.gradient->data + (x.data - x.gradient->values), x.rows, x.cols, x.stride};
}

Matrix Context::grad(const Weight& weight) {
  float* data = weight.frozen() ? array<float>(weight.size()).data() : &weight_gradients_[weight.offset];
  return Matrix::dense(data, weight.rows(), weight.cols());
}

// Takes the smallest spare buffer that fits. Few gradients are alive at one time, so reusing their memory
// keeps it in the cache.
void Context::acquire(Gradient& gradient) {
  auto best = spare_gradients_.end();
  for (auto spare = spare_gradients_.begin(); spare != spare_gradients_.end(); ++spare) {
    if (spare->size() < gradient.size) continue;
    if (best == spare_gradients_.end() || spare->size() <= best->size()) best = spare;
  }
  const std::span<float> memory = best == spare_gradients_.end() ? array<float>(gradient.size) : *best;
  if (best != spare_gradients_.end()) spare_gradients_.erase(best);
  gradient.data = memory.data();
  gradient.capacity = memory.size();
  std::fill_n(gradient.data, gradient.size, 0.0F);
}

void Context::release(const Gradient& gradient) {
  if (gradient.data != nullptr) spare_gradients_.emplace_back(gradient.data, gradient.capacity);
}

}  // namespace tolk
