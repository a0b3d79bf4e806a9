#include "formats/language_tags.h"

#include <unicode/locid.h>

#include <algorithm>

#include "text/unicode.h"

namespace tolk {
namespace {

bool has_all_subtags(std::string_view tag, std::string_view wanted) {
  const std::string subtags = std::string(tag) + '-';
  for (std::size_t at = wanted.find('-'); at != std::string_view::npos;) {
    const std::size_t next = wanted.find('-', at + 1);
    if (subtags.find(std::string(wanted.substr(at, next - at)) + '-') == std::string::npos) return false;
    at = next;
  }
  return true;
}

}  // namespace

std::string normal_tag(std::string_view tag) {
  std::string normal = fold_case(excerpt(trim(tag)));
  std::ranges::replace_if(
      normal, [](char byte) { return byte == '_' || byte == '@' || byte == '.'; }, '-');
  if (const std::string language(tag_language(normal)); language.size() == 3) {
    const icu::Locale locale(language.c_str());
    if (std::string_view(locale.getLanguage()).size() == 2) normal.replace(0, 3, locale.getLanguage());
  }
  return normal;
}

std::string_view tag_language(std::string_view normal) { return normal.substr(0, normal.find('-')); }

bool tags_agree(std::string_view one, std::string_view other) {
  if (one.empty() || other.empty()) return true;
  return tag_language(one) == tag_language(other) &&
         (has_all_subtags(one, other) || has_all_subtags(other, one));
}

}  // namespace tolk
