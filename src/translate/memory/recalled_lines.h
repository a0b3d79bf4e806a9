#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "translate/memory/memory.h"
#include "translate/translation.h"

namespace tolk {

// Stands for Translator::translate().
using TranslateLines = std::function<std::vector<Translation>(std::span<const std::string>)>;

struct RecalledLine {
  Translation translation;
  std::string memory;  // the file that it comes from; empty if the model made it
};

// Asks `translate` only for the lines that the memory lacks. The others have one candidate, with scores of 0.
std::vector<RecalledLine> translate_with_memory(std::span<const std::string> lines, const Memory& memory,
                                                const TranslateLines& translate);

}  // namespace tolk
