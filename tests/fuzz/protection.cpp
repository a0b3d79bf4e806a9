#include <algorithm>
#include <vector>

#include "fuzz/fuzz.h"
#include "text/items.h"
#include "text/unicode.h"
#include "translate/draft.h"
#include "translate/parts.h"

namespace tolk {
namespace {

const Vocabularies& protection_vocabularies() {
  static const std::string_view text = "The dog sleeps, and the cat waits. (X1 X2 %s 3.50!) Thanks?";
  static const Vocabulary pieces = Vocabulary::learn({&text, 1}, {.size = 300}, 1);
  static const Vocabularies both = {pieces, pieces};
  return both;
}

void check_items(std::string_view line, const std::vector<Item>& items) {
  const char* reached = line.data();
  std::vector<int> open;
  for (const Item& item : items) {
    fuzz_check(!item.text.empty() && item.text.data() >= reached, "items come in order");
    fuzz_check(is_valid_utf8(item.text), "an item is whole characters");
    reached = item.text.data() + item.text.size();
    if (item.role == Role::open) open.push_back(item.pair);
    if (item.role != Role::close) continue;
    fuzz_check(!open.empty() && open.back() == item.pair, "pairs are well nested");
    open.pop_back();
  }
  fuzz_check(open.empty() && reached <= line.data() + line.size(), "every pair is closed within the line");
}

// What comes of a part if the model copies what it reads, and looks at its source backwards.
std::string copied_part(const SourcePart& part, Attempt attempt) {
  const Vocabularies& vocabularies = protection_vocabularies();
  if (part.passage.spans.empty()) return vocabularies.source.decode(part.ids);
  const Draft draft(part.passage, attempt, vocabularies);
  const std::vector<int> ids = vocabularies.source.encode(draft.source());
  if (ids.empty() || draft.goal().missing(ids, true) != 0) return joined_text(part.passage.spans);
  PieceLinks links = {ids, ids, {ids.size(), std::vector<float>(ids.size())}};
  for (std::size_t piece = 0; piece < ids.size(); ++piece) links.weights[piece][ids.size() - 1 - piece] = 1;
  return draft.render(ids, links, "de");
}

}  // namespace

// The input is a line. Its items are found, it is cut into sentences and parts, and those are put together
// again.
FUZZ_TARGET(protection, bytes) {
  static LineCutter cutter(protection_vocabularies(),
                           {.longest = 40,
                            .split_sentences = true,
                            .protect = true,
                            .glossary = std::make_shared<Glossary>(TextPairs{{"the cat", "waits"}}, "terms"),
                            .languages = {"en", "de"}});
  const std::string line(trim(drop_invalid_utf8(bytes)));
  const std::vector<Item> items = find_items(line);
  check_items(line, items);
  const CutLine cut = cutter.cut(line);
  for (const Attempt attempt : {Attempt::free, Attempt::guided, Attempt::fallback}) {
    std::string text;
    for (const SourcePart& part : cut.parts)
      text += part.passage.before + copied_part(part, attempt) + part.passage.after;
    fuzz_check(is_valid_utf8(text), "a translation is UTF-8");
    for (const Item& item : items)
      fuzz_check(text.find(item.text) != std::string::npos, "every item survives");
  }
}

}  // namespace tolk
