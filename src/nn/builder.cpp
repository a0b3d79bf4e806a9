#include "tolk/builder.h"

#include <cmath>

#include "base/error.h"
#include "nn/parameters.h"

namespace tolk {

const Weight& Builder::weight(std::string_view part, int rows, int cols, Init init) const {
  return parameters_.declare(name(part), rows, cols, init);
}

Affine Builder::without_bias(std::string_view part, int in, int out, float gain) const {
  const Weight& matrix =
      (*this / part).weight("weight", out, in, {.deviation = gain / std::sqrt(static_cast<float>(in))});
  parameters_.use_in_products(matrix);
  return {&matrix};
}

Affine Builder::affine(std::string_view part, int in, int out, float gain, Init bias) const {
  return {without_bias(part, in, out, gain).weight, &(*this / part).weight("bias", 1, out, bias)};
}

const Weight& Builder::table(std::string_view part, int ids, int dim) const {
  Weight& table =
      parameters_.declare(name(part), ids, dim, {.deviation = 1 / std::sqrt(static_cast<float>(dim))});
  table.is_table = true;
  return table;
}

Norm Builder::norm(std::string_view part, int dim, float epsilon, bool centred) const {
  return {&(*this / part).weight("gain", 1, dim, {.mean = 1}),
          centred ? &(*this / part).weight("bias", 1, dim, {}) : nullptr, epsilon};
}

void Builder::after_initialising(std::function<void()> adjust) const {
  parameters_.after_initialising(std::move(adjust));
}

Matrix Builder::values(std::string_view part) const {
  if (const Weight* weight = parameters_.find(name(part))) return weight->values;
  throw Error("the architecture asks for the weight {}, which it did not declare", name(part));
}

}  // namespace tolk
