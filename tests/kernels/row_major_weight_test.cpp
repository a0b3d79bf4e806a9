#include "kernels/products/row_major_weight.h"

#include "kernels/products/weight_form.h"
#include "support/instruction_sets.h"
#include "support/matrices.h"

namespace tolk {
namespace {

class ChosenRows : public UnderEachInstructionSet {};

TEST_P(ChosenRows, GiveTheColumnsOfTheWholeProduct) {
  const std::vector<int> rows = {70, 0, 3, 16, 15, 41, 69, 2, 33, 34, 35, 36, 37, 38, 39, 50, 51, 52, 7};
  for (const Precision precision : {Precision::fp32, Precision::int8}) {
    for (const int depth : {5, 64, 100, 256}) {
      Arena arena;
      const Matrix w = with_noise(arena.scratch(71, depth), Random(1));
      const Matrix x = with_noise(arena.scratch(3, depth), Random(2));
      const Matrix bias = with_noise(arena.scratch(1, w.rows), Random(3));
      const Weight loaded = {.values = Matrix::dense(nullptr, w.rows, w.cols),
                             .storage = make_form(precision, w)};
      loaded.storage->allocate(arena);
      loaded.storage->prepare(w);
      const Matrix whole = arena.scratch(x.rows, w.rows);
      loaded.storage->multiply(arena, whole, x, {.bias = bias.data});

      const Matrix y = arena.scratch(x.rows, static_cast<int>(rows.size()));
      const auto chosen = [&](int i, int j) { return whole[i][rows[j]]; };
      const auto multiply = [&](const kernel::RowMajorWeight& weight) {
        weight.multiply(arena, y, x, weight.choose(arena, rows, bias.data));
      };
      multiply(kernel::RowMajorWeight(loaded));
      EXPECT_TRUE(equals(y, chosen, precision == Precision::int8 ? 0 : 2e-5)) << depth;
      if (precision == Precision::int8) continue;
      multiply(kernel::RowMajorWeight(Weight{.values = w}));
      EXPECT_TRUE(equals(y, chosen)) << depth;
    }
  }
}

UNDER_EACH_INSTRUCTION_SET(ChosenRows);

}  // namespace
}  // namespace tolk
