// ops/ holds the differentiable operators, most of which tolk/operators.h declares. Each checks its shapes,
// calls kernels, and records its backward pass right below. Start here, then read elementwise.cpp.
#pragma once

#include <new>
#include <span>
#include <vector>

#include "base/random.h"
#include "ops/attention_record.h"
#include "tensor/arena.h"
#include "tensor/weight.h"
#include "tolk/tensor.h"

namespace tolk {

class Trace;

// The gradient of one allocation. It has memory only while the backward pass needs it.
struct Gradient {
  const float* values = nullptr;  // the start of the allocation that it belongs to
  std::size_t size = 0;
  float* data = nullptr;
  std::size_t capacity = 0;
};

// An Arena with an autograd tape. Operators run at once; during a Recording they also record their backward
// pass.
// Tensors live until the enclosing Arena::Scope or Recording ends.
class Context : public Arena {
 public:
  // One forward and backward pass. It turns dropout on, with masks that follow from `random` alone.
  class Recording {
   public:
    // backward() adds each weight's gradient to `gradients`, at the weight's offset. That work is split for
    // so many `threads`.
    Recording(Context& ctx, std::span<float> gradients, Random random, int threads = 1);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    void backward();

   private:
    Context& ctx_;
    Scope scope_;
  };

  // While this is set, every attention adds its weights to it.
  AttentionRecord* attention_record = nullptr;
  // While this is set, the operators add what they compute on the way to it. See ops/trace.h.
  Trace* trace = nullptr;

  bool training() const { return training_; }
  int threads() const { return threads_; }  // of the recording

  // Not initialised.
  Tensor alloc(int rows, int cols);
  Tensor zeros(int rows, int cols);

  // A gradient is zero until something adds to it. The first call may allocate, so it must not be inside a
  // Scope.
  Matrix grad(Tensor x);
  Matrix grad(const Weight& weight);  // that of a frozen one is scratch, which nobody reads

  // Each call gives a new stream of random numbers.
  Random random() { return random_.fork(draws_++); }

  // Records a step of the backward pass, which runs them last to first. The closure lives in the arena, so it
  // must own nothing.
  template <class Step>
  void on_backward(const Step& step) {
    if (!training_) return;
    const Step* stored = new (array<Step>(1).data()) Step(step);
    tape_.push_back({stored, [](const void* self, Context& ctx) { (*static_cast<const Step*>(self))(ctx); }});
  }

  // Makes the backward pass stop here. It saves work when all that came before is frozen.
  void clear_tape() { tape_.clear(); }

 private:
  struct Entry {
    const void* closure;
    void (*run)(const void* closure, Context& ctx);
  };

  void acquire(Gradient& gradient);
  void release(const Gradient& gradient);

  bool training_ = false;
  int threads_ = 1;
  std::vector<Entry> tape_;
  std::span<float> weight_gradients_;
  std::vector<std::span<float>> spare_gradients_;
  Random random_;
  std::uint64_t draws_ = 0;
};

}  // namespace tolk
