#include "text/language_tags.h"

#include <unicode/locid.h>

#include <algorithm>

#include "text/locales.h"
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

icu::Locale with_likely_subtags(std::string_view tag) {
  icu::Locale locale = locale_named(tag);
  UErrorCode status = U_ZERO_ERROR;
  locale.addLikelySubtags(status);
  return locale;
}

// Whether one names a script and the other a region that writes in it, as zh-hans and zh-cn do.
bool script_fits_region(std::string_view one, std::string_view other) {
  return *locale_named(one).getScript() != '\0' && *locale_named(one).getCountry() == '\0' &&
         std::string_view(locale_named(one).getScript()) == with_likely_subtags(other).getScript();
}

}  // namespace

std::string normal_tag(std::string_view tag) {
  std::string normal = fold_case(excerpt(trim(tag)));
  std::ranges::replace_if(
      normal, [](char byte) { return byte == '_' || byte == '@' || byte == '.'; }, '-');
  if (const std::string language(tag_language(normal)); language.size() == 3) {
    const icu::Locale locale = locale_named(language);
    if (std::string_view(locale.getLanguage()).size() == 2) normal.replace(0, 3, locale.getLanguage());
  }
  return normal;
}

std::string canonical_tag(std::string_view tag) {
  if (is_blank(tag)) return "";
  UErrorCode status = U_ZERO_ERROR;
  const auto canonical = locale_named(normal_tag(tag)).toLanguageTag<std::string>(status);
  return U_SUCCESS(status) && !canonical.starts_with("und") ? canonical : excerpt(tag);
}

std::string_view tag_language(std::string_view normal) { return normal.substr(0, normal.find('-')); }

bool same_language(std::string_view one, std::string_view other) {
  return tag_language(normal_tag(one)) == tag_language(normal_tag(other));
}

bool is_one_language(std::string_view tag) { return tag_language(normal_tag(tag)).size() == 2; }

bool tags_agree(std::string_view one, std::string_view other) {
  if (one.empty() || other.empty()) return true;
  return tag_language(one) == tag_language(other) &&
         (has_all_subtags(one, other) || has_all_subtags(other, one) || script_fits_region(one, other) ||
          script_fits_region(other, one));
}

std::string likely_script(std::string_view tag) { return with_likely_subtags(tag).getScript(); }

std::string target_token(std::string_view tag) { return ">>" + canonical_tag(tag) + "<<"; }

std::string language_of_target_token(std::string_view token) {
  return canonical_tag(token.substr(2, token.size() - 4));
}

std::string language_name(std::string_view tag) {
  icu::UnicodeString name;
  std::string text;
  return locale_named(tag).getDisplayLanguage(icu::Locale::getEnglish(), name).toUTF8String(text);
}

std::string language_named(std::string_view name) {
  const std::string wanted = fold_case(name);
  for (const char* const* code = icu::Locale::getISOLanguages(); *code != nullptr; ++code) {
    if (fold_case(language_name(*code)) == wanted && fold_case(*code) != wanted) return canonical_tag(*code);
  }
  return "";
}

}  // namespace tolk
