#include "translate/memory/recalled_lines.h"

#include <utility>

#include "text/unicode.h"

namespace tolk {

std::vector<RecalledLine> translate_with_memory(std::span<const std::string> lines, const Memory& memory,
                                                const TranslateLines& translate) {
  std::vector<RecalledLine> recalled(lines.size());
  std::vector<std::string> missing;
  std::vector<Flags> refusals;  // for each of them, why a match was not used
  for (std::size_t index = 0; index < lines.size(); ++index) {
    MemoryMatch match =
        memory.empty() ? MemoryMatch() : memory.find({.source = {{.text = std::string(trim(lines[index]))}}});
    if (!match.translation) {
      missing.push_back(lines[index]);
      refusals.push_back(std::move(match.flags));
      continue;
    }
    const std::string text = line_breaks_to_spaces(joined_text(*match.translation));
    recalled[index] = {
        {.candidates = {{.text = text, .flags = std::move(match.flags), .spans = {{.text = text}}}},
         .parts = 0},
        std::move(match.file)};
  }
  std::vector<Translation> made = translate(missing);
  for (std::size_t index = 0; index < made.size(); ++index) {
    for (Candidate& candidate : made[index].candidates)
      candidate.flags.insert(candidate.flags.end(), refusals[index].begin(), refusals[index].end());
  }
  auto next = made.begin();
  for (RecalledLine& line : recalled) {
    if (line.translation.candidates.empty()) line.translation = std::move(*next++);
  }
  return recalled;
}

}  // namespace tolk
