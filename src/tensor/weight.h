#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "tolk/tensor.h"

namespace tolk {

enum class Precision { fp32, bf16, int8 };

class WeightForm;  // kernels/products/weight_form.h

// One learned matrix W, [out, in], or a vector as a single row. Parameters gives it its forms.
struct Weight {
  std::string name;
  Matrix values;  // in fp32. It has no data if the model was loaded to run, and `storage` replaces it
  // Its place in the flat buffers of gradients and of the optimiser. One that is frozen for good has none.
  std::size_t offset = 0;
  bool has_offset = true;
  float learning_rate_scale = 1;  // the factor on the learning rate
  bool used_in_matmul = false;    // whether matrix products use it
  bool is_table = false;          // whether it is an embedding, whose rows are looked up

  std::shared_ptr<WeightForm> storage;   // for looking up rows, and for saving
  std::shared_ptr<WeightForm> forward;   // for x Wᵀ
  std::shared_ptr<WeightForm> backward;  // for dy W

  // Biases, gains and the like are few, and stay as they are. An embedding gains nothing from packing.
  bool has_form_in(Precision precision) const {
    return used_in_matmul || (is_table && precision == Precision::int8);
  }
  bool frozen() const { return learning_rate_scale == 0; }  // then its gradient means nothing
  int rows() const { return values.rows; }
  int cols() const { return values.cols; }
  std::size_t size() const { return static_cast<std::size_t>(rows()) * cols(); }
};

}  // namespace tolk
