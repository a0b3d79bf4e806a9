#include "arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/threads.h"
#include "text/unicode.h"

namespace tolk {

int threads_for(int wanted) {
  if (wanted < 0 || wanted > most_threads)
    throw UsageError("threads must be from 0 to {}, not {}", most_threads, wanted);
  return wanted == 0 ? default_threads() : wanted;
}

InferenceOptions inference_options(const LoadOptions& options) {
  constexpr std::array<std::string_view, 3> names = {"fp32", "bf16", "int8"};  // in the order of the enum
  InferenceOptions inference = {.threads = threads_for(options.threads)};
  if (options.int8) inference.precision = Precision::int8;
  if (!options.precision.empty())
    inference.precision = static_cast<Precision>(place_of_choice(options.precision, names, "precision"));
  return inference;
}

void check_text(const std::vector<std::string>& lines, std::string_view name) {
  const auto bad = std::ranges::find_if_not(lines, is_valid_utf8);
  if (bad != lines.end()) throw Error("{}[{}] is not UTF-8. Convert it first", name, bad - lines.begin());
}

int place_of_choice(std::string_view value, std::span<const std::string_view> choices,
                    std::string_view name) {
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end())
    throw UsageError("{} must be one of {}, not '{}'", name, fmt::join(choices, ", "), excerpt(value));
  return static_cast<int>(found - choices.begin());
}

}  // namespace tolk
