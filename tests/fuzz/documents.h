#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "fuzz/fuzz.h"
#include "translate/documents.h"

namespace tolk {

// With the second half of each line first, if `swapped`, which upsets its tags. Otherwise with the same
// lines.
inline std::string fuzz_translation(const std::string& name, std::string_view bytes, bool swapped) {
  const auto translate_lines = [&](std::span<const std::string> lines, std::span<const std::size_t>) {
    std::vector<std::string> translations(lines.begin(), lines.end());
    for (std::string& line : translations) {
      const std::size_t middle = line.find(' ', line.size() / 2);
      if (swapped && middle < line.size()) line = line.substr(middle) + " <&\"\\ " + line.substr(0, middle);
    }
    return translations;
  };
  std::string output;
  Document(fuzz_file(name, bytes), {.target_language = "pl"})
      .translate(translate_lines, 100, [&](std::string_view part) { output += part; });
  return output;
}

// Returns how many passages the translated document has.
inline std::size_t check_translation_is_read(const std::string& name, std::string_view bytes) {
  const std::string output = fuzz_translation(name, bytes, true);
  try {
    return Document(fuzz_file(name, output), {}).passages();
  } catch (const Error& error) {
    fuzz_check(false, std::string("a translated document can be read, but ") + error.what());
    throw;
  }
}

}  // namespace tolk
