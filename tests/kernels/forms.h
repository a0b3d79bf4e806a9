#pragma once

#include "kernels/products/weight_form.h"

namespace tolk {

using Form = std::shared_ptr<WeightForm>;

inline Form prepared(Arena& arena, const Form& form, Matrix w) {
  form->allocate(arena);
  form->prepare(w);
  return form;
}

// The last column at which a block of a product may start.
inline int last_block_start(const Form& form) {
  return (form->width - 1) / form->grid.cols * form->grid.cols;
}

}  // namespace tolk
