#include "ops/checks.h"

#include <algorithm>

#include "base/error.h"

namespace tolk {

void refuse_shapes(const char* op, const char* rule, NamedShapes shapes) {
  std::string given;
  for (const auto& [name, x] : shapes)
    given += fmt::format("{}{} is [{}, {}]", given.empty() ? "" : ", ", name, x.rows, x.cols);
  throw Error("{}: {}, but {}. Mend the architecture", op, rule, given);
}

void Tensor::refuse_slice(const char* axis, int first, int count) const {
  throw Error("slice_{0}: {1} {0} from {2} on lie outside a tensor of [{3}, {4}]. Mend the architecture",
              axis, count, first, rows, cols);
}

void check_same_shape(const char* op, Matrix a, Matrix b) {
  check_shapes(a.rows == b.rows && a.cols == b.cols, op, "the shapes must be equal",
               {{"one", a}, {"the other", b}});
}

void check_count(const char* op, const char* what, std::size_t count, std::size_t needed) {
  if (count != needed)
    throw Error("{}: it needs {} {}, but has {}. Mend the architecture", op, needed, what, count);
}

void check_indices(const char* op, const char* what, std::span<const int> indices, int end, int first) {
  for (const int index : indices) {
    if (index < first || index >= end)
      throw Error("{}: there is no {} {} among {}. Mend the architecture", op, what, index, end);
  }
}

void check_vector(const char* op, const Weight* vector, Matrix x) {
  if (vector == nullptr) return;
  check_shapes(vector->rows() == 1 && vector->cols() == x.cols && !vector->values.empty(), op,
               "a bias or gain must be one row from Builder::weight(), as wide as the result",
               {{vector->name.c_str(), vector->values}, {"the result", x}});
}

void check_affine(const char* op, Matrix x, Affine affine) {
  check_count(op, "weight", affine.weight ? 1 : 0, 1);
  const Weight& weight = *affine.weight;
  check_shapes(x.cols == weight.cols(), op, "x must be as wide as the weight",
               {{"x", x}, {weight.name.c_str(), weight.values}});
  check_vector(op, affine.bias, {.rows = x.rows, .cols = weight.rows()});
}

}  // namespace tolk
