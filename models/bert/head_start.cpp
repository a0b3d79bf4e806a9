#include "models/bert/head_start.h"

#include <algorithm>
#include <cmath>

#include "kernels/elementwise.h"

namespace tolk {
namespace {

constexpr float word_deviation = 0.03F;

// Positions start as waves: a cosine and a sine for each, in the first columns.
int wave_count(const BlockShape& shape) { return std::min({16, shape.head_dim / 2, shape.dim / 4}); }

// From nearly half a turn for each position, down to a sixtieth.
float wave_frequency(int wave, int waves) {
  return 2.8F * std::pow(0.028F, static_cast<float>(wave) / waves);
}

void scale_in_place(Matrix values, float factor) { kernel::add(values, values, factor - 1); }

void draw_waves(Matrix positions, int waves) {
  for (int position = 0; position < positions.rows; ++position) {
    for (int wave = 0; wave < waves; ++wave) {
      const float angle = position * wave_frequency(wave, waves);
      positions[position][2 * wave] = 2 * word_deviation * std::cos(angle);
      positions[position][2 * wave + 1] = 2 * word_deviation * std::sin(angle);
    }
  }
}

// A key is its position's waves, and a query is those waves turned on by −1, +1, −2, +2 … positions. Their
// product peaks at that neighbour.
void look_at_neighbours(Matrix queries, Matrix keys, const BlockShape& shape) {
  scale_in_place(queries, 0.2F);
  scale_in_place(keys, 0.2F);
  const int waves = wave_count(shape);
  const float sharpness = 2.8F * std::sqrt(static_cast<float>(shape.head_dim)) / waves;
  for (int head = 0; head < shape.heads; ++head) {
    const int step = (head / 2 + 1) * (head % 2 == 0 ? -1 : 1);
    for (int col = 0; col < 2 * waves; col += 2) {
      const int row = head * shape.head_dim + col;
      const float turn = step * wave_frequency(col / 2, waves);
      queries[row][col] = queries[row + 1][col + 1] = sharpness * std::cos(turn);
      queries[row + 1][col] = sharpness * std::sin(turn);
      queries[row][col + 1] = -queries[row + 1][col];
      keys[row][col] = keys[row + 1][col + 1] = 1;
    }
  }
}

// Equal queries and keys that are blind to position find the same word elsewhere, which is how two sentences
// show that they belong together.
void look_for_repeats(Matrix queries, Matrix keys, const BlockShape& shape) {
  const Matrix half = queries.slice_rows(0, shape.heads / 2 * shape.head_dim);
  scale_in_place(half, 2);
  kernel::fill(half.slice_cols(0, 2 * wave_count(shape)), 0);
  kernel::copy(keys.slice_rows(0, half.rows), half);
}

}  // namespace

void give_head_start(const Builder& builder, const BlockShape& shape, const Weight& words) {
  builder.after_initialising([builder, shape, &words] {
    const auto adjust = [&](int layer, auto how) {
      const Builder self = builder / "layer" / layer / "self";
      const Matrix queries = self.values("query.weight");
      how(queries, self.values("key_value.weight").slice_rows(0, queries.rows), shape);
    };
    const float shrink = word_deviation * std::sqrt(static_cast<float>(shape.dim));
    scale_in_place(words.values, shrink);
    scale_in_place(builder.values("segments"), shrink / 2);
    draw_waves(builder.values("positions"), wave_count(shape));
    adjust(0, look_at_neighbours);
    if (shape.layers > 1) adjust(1, look_for_repeats);
  });
}

}  // namespace tolk
