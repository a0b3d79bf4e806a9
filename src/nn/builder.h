#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "nn/parameters.h"
#include "ops/linear.h"
#include "ops/norm.h"

namespace tolk {

// Declares weights under a dotted name: (builder / "layer" / 2).affine("up", ...) is "layer.2.up.weight".
class Builder {
 public:
  explicit Builder(Parameters& parameters, std::string prefix = "")
      : parameters_(parameters), prefix_(std::move(prefix)) {}

  Builder operator/(std::string_view part) const { return Builder(parameters_, name(part) + "."); }
  Builder operator/(int index) const { return *this / std::to_string(index); }

  const Weight& weight(std::string_view part, int rows, int cols, Init init) const;

  // The weights start with a deviation of gain / √in.
  Affine affine(std::string_view part, int in, int out, float gain = 1, Init bias = {}) const;
  Affine without_bias(std::string_view part, int in, int out, float gain = 1) const;

  // An embedding: a vector of about unit length for each id.
  const Weight& table(std::string_view part, int ids, int dim) const;

  // One that is not centred is an RMS norm.
  Norm norm(std::string_view part, int dim, float epsilon, bool centred = true) const;

  void after_initialising(std::function<void()> adjust) const {
    parameters_.after_initialising(std::move(adjust));
  }

  // Of a weight that was declared, once the parameters are allocated.
  Matrix values(std::string_view part) const { return parameters_.find(name(part))->values; }

 private:
  std::string name(std::string_view part) const { return prefix_ + std::string(part); }

  Parameters& parameters_;
  std::string prefix_;
};

}  // namespace tolk
