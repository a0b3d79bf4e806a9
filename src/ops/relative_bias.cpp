#include "ops/relative_bias.h"

#include <algorithm>
#include <cmath>

namespace tolk {

int DistanceBuckets::bucket(int query_position, int key_position) const {
  const int side = both_sides ? count / 2 : count;
  const int first = key_position > query_position ? side : 0;
  const int distance = std::abs(key_position - query_position);
  const int exact = side / 2;
  if (distance < exact) return first + distance;
  // Some distances lie right on a border, so the rounding must be that of T5's own floats.
  const float share = std::log(static_cast<float>(distance) / exact) /
                      static_cast<float>(std::log(static_cast<double>(max_distance) / exact));
  return first + std::min(side - 1, exact + static_cast<int>(share * (side - exact)));
}

Tensor relative_bias(Context& ctx, const Weight& table, DistanceBuckets buckets,
                     std::span<const int> query_positions, Visible visible) {
  const int heads = table.cols();
  const Tensor bias = ctx.zeros(static_cast<int>(visible.size()) * heads, most_visible(visible));
  const auto for_each_entry = [=, positions = ctx.copy(query_positions)](Matrix scores, Matrix rows,
                                                                         auto use) {
    for (int query = 0; query < std::ssize(visible); ++query) {
      for (int key = 0; key < std::ssize(visible[query]); ++key) {
        float* row = rows[buckets.bucket(positions[query], key)];
        for (int head = 0; head < heads; ++head) use(scores[query * heads + head][key], row[head]);
      }
    }
  };
  for_each_entry(bias, table.values, [](float& score, float value) { score = value; });

  ctx.on_backward([=, &table](Context& ctx) {
    for_each_entry(ctx.grad(bias), ctx.grad(table),
                   [](float d_score, float& d_value) { d_value += d_score; });
  });
  return bias;
}

}  // namespace tolk
