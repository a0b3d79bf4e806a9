#include "translate/documents/document_translator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/printable.h"

namespace tolk {

std::string review_note(std::span<const TranslatedText> texts, const Flags& flags) {
  double score = 0;
  std::size_t sentences = 0;
  std::string file;
  for (const TranslatedText& text : texts) {
    score = std::min(score, text.score);
    sentences += text.origin == Origin::model ? text.sentences : 1;
    if (file.empty()) file = printable(text.file);
  }
  std::string note = fmt::format("score {:.2f}", score);
  if (std::ranges::count(texts, Origin::model, &TranslatedText::origin) == 0) {
    note = fmt::format(
        fmt::runtime(texts.front().origin == Origin::kept ? "kept from {}" : "exact match in {}"), file);
  } else if (sentences > 0) {
    note += fmt::format(" and {} exact {} in {}", sentences, sentences == 1 ? "match" : "matches", file);
  }
  if (!flags.empty()) note += fmt::format("; {}:", fmt::join(flag_names(flags), ", "));
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    if (std::ranges::find(flags, flag->kind, &Flag::kind) == flag) note += " " + flag->message;
  }
  return printable(note);
}

}  // namespace tolk
