#include "compare/protocol/widths.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "compare/protocol/tuning.h"

namespace tolk {
namespace {

constexpr std::array<std::string_view, 4> width_keys = {"model.decoder.dim", "model.encoder.dim",
                                                        "model.decoder.ffn", "model.encoder.ffn"};

// The widths that go with the decoder's `dim`, as multiples of `step`. `widening` applies to `ffn` alone.
std::vector<std::string> scaled_widths(const Recipe& recipe, int dim, int step, double widening) {
  const double scale = static_cast<double>(dim) / recipe.model.decoder.dim;
  std::vector<std::string> assignments;
  for (const std::string_view key : width_keys) {
    const std::optional<double> width = number_in(recipe.keys.text_at(key));
    if (!width) continue;
    const long steps = std::lround(*width * scale * (key.ends_with("ffn") ? widening : 1) / step);
    assignments.push_back(fmt::format("{}={}", key, std::max(1L, steps) * step));
  }
  return assignments;
}

}  // namespace

bool is_width(const std::string& key) { return std::ranges::count(width_keys, key) > 0; }

// Round widths run fastest, so they are tried first. `dim` must suit the heads, which may leave only coarse
// steps; then `ffn` makes up the rest.
std::optional<std::vector<std::string>> widths_for(const Recipe& recipe, std::int64_t wanted,
                                                   const ParameterCount& count) {
  constexpr int widest = 8192;
  const double tolerance = std::log(matched_ratio) / 2;
  const auto excess = [&](std::int64_t parameters) {
    return std::log(static_cast<double>(parameters) / wanted);
  };
  if (std::abs(excess(count({}).value_or(1))) < tolerance) return std::vector<std::string>();
  if (!count(scaled_widths(recipe, 2 * recipe.model.decoder.dim, 1, 1)) &&
      !count(scaled_widths(recipe, recipe.model.decoder.dim / 2, 1, 1)))
    return std::nullopt;
  for (const int step : {16, 8, 4, 2, 1}) {
    for (const double widening : {1.0, 1.06, 0.94, 1.12, 0.88, 1.25, 0.8}) {
      std::optional<std::vector<std::string>> best;
      double least = tolerance;
      for (int dim = step; dim <= widest; dim += step) {
        std::vector<std::string> widths = scaled_widths(recipe, dim, step, widening);
        const std::optional<std::int64_t> parameters = count(widths);
        if (!parameters) continue;
        if (std::abs(excess(*parameters)) < least) {
          least = std::abs(excess(*parameters));
          best = std::move(widths);
        }
        if (*parameters >= wanted) break;
      }
      if (best) return best;
    }
  }
  return std::nullopt;
}

}  // namespace tolk
