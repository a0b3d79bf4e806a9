#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tolk {

// A reason to doubt a translation.
struct Flag {
  enum class Kind {
    fallback,
    missing_term,
    lost_letter,
    too_wide,
    untranslated,
    low_score,
    omission,
    repetition,
    too_long,
    incomplete,
    unknown_text,
    unknown_language,
    wrong_script,
    memory,
  };
  static constexpr int kinds = static_cast<int>(Kind::memory) + 1;

  Kind kind;
  std::string message;  // a sentence for the user, which starts with a small letter

  bool operator==(const Flag&) const = default;
};
using Flags = std::vector<Flag>;

// The name that outputs show, such as "missing_term".
std::string_view flag_name(Flag::Kind kind);

// The names of these flags' kinds, each once, in the enum's order.
std::vector<std::string_view> flag_names(const Flags& flags);

// Lists the first few items for a message, each after a space.
std::string listed_items(std::span<const std::string> items);

}  // namespace tolk
