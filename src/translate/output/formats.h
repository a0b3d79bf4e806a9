#pragma once

#include <cstddef>
#include <string>

#include "translate/translation.h"

namespace tolk {

enum class OutputFormat { text, jsonl, moses };

struct OutputOptions {
  OutputFormat format = OutputFormat::text;
  bool alternatives = false;  // whether a jsonl line lists all candidates
  bool tokens = false;
  bool alignment = false;
};

// All that is written for the input line `index`, counted from 0, with the last LF. `memory` is the file that
// the translation comes from, unless the model made it.
std::string format_translation(const Translation& translation, const std::string& source, std::size_t index,
                               const OutputOptions& options, std::string_view memory = "");

}  // namespace tolk
