#include "text/scripts.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <optional>
#include <string>

#include "text/characters.h"
#include "text/language_tags.h"
#include "text/locales.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// `name` is such as "Latn" or "latin".
std::optional<int> script_code(const std::string& name) {
  const int code = u_getPropertyValueEnum(UCHAR_SCRIPT, name.c_str());
  return code == UCHAR_INVALID_CODE ? std::nullopt : std::optional(code);
}

// gettext spells a script out, as in sr@latin, and ICU takes that for a variant.
std::string script_of(std::string_view language) {
  const std::string variant = locale_named(normal_tag(language)).getVariant();
  return script_code(variant) ? variant : likely_script(language);
}

}  // namespace

Scripts::Scripts(std::string_view language) {
  if (!is_one_language(language) && *locale_named(language).getScript() == '\0') return;
  const std::string script = script_of(language);
  // These four stand for a mix or a style of scripts, and no character has them.
  if (script == "Jpan") {
    codes_ = {USCRIPT_HAN, USCRIPT_HIRAGANA, USCRIPT_KATAKANA};
  } else if (script == "Kore") {
    codes_ = {USCRIPT_HANGUL, USCRIPT_HAN};
  } else if (script == "Hans" || script == "Hant") {
    codes_ = {USCRIPT_HAN};
  } else if (const std::optional<int> code = script_code(script)) {
    codes_ = {*code};
  }
}

bool Scripts::are_missing_from(std::string_view text) const {
  if (codes_.empty()) return false;
  const auto is_own_letter = [&](int code) {
    return u_isalpha(code) != 0 && std::ranges::any_of(codes_, [&](int script) {
             return uscript_hasScript(code, static_cast<UScriptCode>(script)) != 0;
           });
  };
  return !any_character(text, is_own_letter) && has_letter(text);
}

}  // namespace tolk
