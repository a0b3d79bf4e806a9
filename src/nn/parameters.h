#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/random.h"
#include "kernels/products/weight_form.h"
#include "tolk/builder.h"

namespace tolk {

// All that a model learns, in one flat buffer. Layers declare their weights, then allocate() places them.
class Parameters {
 public:
  enum class Use { inference, training };

  Weight& declare(std::string name, int rows, int cols, Init init);

  // Says that matrix products use the weight, so that pack() and load() prepare it for them.
  void use_in_products(const Weight& weight);

  // Makes the buffer, all zero. Each weight starts on a cache line, and the gaps between them stay zero.
  void allocate();
  void initialise(Random random);

  // For initial values that no Init describes: initialise() ends by calling `adjust`.
  void after_initialising(std::function<void()> adjust) { adjustments_.push_back(std::move(adjust)); }

  // A part is a weight, or all those whose names go on from it after a dot, such as "encoder.layer.0".
  // The setter scales the part's learning rate, and returns whether there is such a part. A factor of 0
  // freezes it: once packed, its values must not change.
  bool set_learning_rate_scale(std::string_view part, float share);
  // Freezes a part for good, so that it needs no room in gradients, optimisers and checkpoints.
  bool freeze(std::string_view part);
  bool all_frozen(std::string_view part) const;

  // From the next pack() on, products round their factors to bf16 or stay in fp32. The values stay in fp32.
  void set_matmul_precision(Precision precision) { precision_ = precision; }

  // Lays the values out for fast products. From the first call on, it must follow every change of the values.
  void pack(Use use, int threads = 1);

  // Loads a weight from `stored`, the form in which a file has it. For `inference` it keeps one copy, packed
  // or quantised to that precision, and reuses `stored` if that matches. Several threads may each load a
  // weight at once.
  void load(Weight& weight, std::shared_ptr<WeightForm> stored, std::optional<Precision> inference);

  // Keeps the file that such a stored form points into.
  void keep_alive(std::shared_ptr<const void> file) { file_ = std::move(file); }

  // Threads that take the weights in this order finish together.
  std::vector<Weight*> largest_first();

  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }
  std::size_t gradient_size() const { return gradient_size_; }  // of a buffer that the weights' offsets index
  std::deque<Weight>& weights() { return weights_; }
  const std::deque<Weight>& weights() const { return weights_; }

  // Null if there is none of that name.
  const Weight* find(std::string_view name) const;

  // The number of learned values, without the gaps.
  std::size_t count() const;

 private:
  std::size_t assign_offsets();
  std::shared_ptr<WeightForm> allocate_form(const Weight& weight, Precision precision, Transpose transpose);

  std::deque<Weight> weights_;
  std::vector<Init> inits_;
  std::vector<std::function<void()>> adjustments_;
  Pages pages_;
  std::span<float> values_;
  std::size_t gradient_size_ = 0;
  Precision precision_ = Precision::fp32;
  Arena memory_;  // of the forms
  std::mutex memory_mutex_;
  std::shared_ptr<const void> file_;
};

}  // namespace tolk
