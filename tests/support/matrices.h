#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "base/random.h"
#include "tolk/tensor.h"

namespace tolk {

inline Matrix with_noise(Matrix x, Random random) {
  for (int i = 0; i < x.rows; ++i) {
    for (int j = 0; j < x.cols; ++j) x[i][j] = 2 * random.uniform(i * x.cols + j) - 1;
  }
  return x;
}

// Whether x[i][j] is within `tolerance` of expected(i, j) everywhere.
template <class Expected>
testing::AssertionResult equals(Matrix x, const Expected& expected, double tolerance = 2e-5) {
  for (int i = 0; i < x.rows; ++i) {
    for (int j = 0; j < x.cols; ++j) {
      const double right = expected(i, j);
      if (std::abs(x[i][j] - right) <= tolerance) continue;
      return testing::AssertionFailure() << "[" << i << "][" << j << "] is " << x[i][j] << ", not " << right;
    }
  }
  return testing::AssertionSuccess();
}

inline testing::AssertionResult equals(Matrix x, Matrix expected, double tolerance = 2e-5) {
  if (x.rows != expected.rows || x.cols != expected.cols)
    return testing::AssertionFailure() << "the shapes differ";
  return equals(
      x, [&](int i, int j) { return expected[i][j]; }, tolerance);
}

}  // namespace tolk
