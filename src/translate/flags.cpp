#include "translate/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "text/unicode.h"

namespace tolk {

std::string_view flag_name(Flag::Kind kind) {
  constexpr std::array<std::string_view, Flag::kinds> names = {
      "fallback",     "missing_term",     "lost_letter",  "too_wide", "untranslated",
      "low_score",    "omission",         "repetition",   "too_long", "incomplete",
      "unknown_text", "unknown_language", "wrong_script", "memory"};
  return names[static_cast<int>(kind)];
}

std::vector<std::string_view> flag_names(const Flags& flags) {
  std::vector<std::string_view> names;
  for (int index = 0; index < Flag::kinds; ++index) {
    const auto kind = static_cast<Flag::Kind>(index);
    if (std::ranges::count(flags, kind, &Flag::kind) > 0) names.push_back(flag_name(kind));
  }
  return names;
}

std::string listed_items(std::span<const std::string> items) {
  constexpr std::size_t most = 10;
  std::string list;
  for (const std::string& item : items.first(std::min(most, items.size()))) list += " " + excerpt(item);
  if (items.size() > most) list += fmt::format(" and {} more", items.size() - most);
  return list;
}

}  // namespace tolk
