#pragma once

#include <string_view>
#include <vector>

namespace tolk {

// The scripts that a language is usually written in, or the one that its tag names, as sr-Latn does. Japanese
// and Korean have several.
class Scripts {
 public:
  Scripts() = default;
  explicit Scripts(std::string_view language);

  // Whether the text has letters, but none of these scripts. Always false if the language's are not known.
  bool are_missing_from(std::string_view text) const;

 private:
  std::vector<int> codes_;  // ICU's UScriptCode
};

}  // namespace tolk
