#pragma once

#include <unicode/locid.h>

#include <string>
#include <string_view>

namespace tolk {

// `language` is a code such as "de" or "pt-BR", or empty.
inline icu::Locale locale_named(std::string_view language) {
  return icu::Locale::createCanonical(std::string(language).c_str());
}

}  // namespace tolk
