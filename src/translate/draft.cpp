#include "translate/draft.h"

#include <algorithm>
#include <utility>

#include "text/capitals.h"
#include "translate/placement.h"

namespace tolk {

Draft::Draft(const Passage& passage, Attempt attempt, const Vocabularies& vocabularies)
    : passage_(passage),
      vocabularies_(vocabularies),
      reading_(read_spans(passage.spans, attempt)),
      checklist_(reading_, passage.signs, attempt, vocabularies.target) {}

std::string Draft::render(std::span<const int> ids, const PieceLinks& links,
                          std::string_view language) const {
  const std::string written = vocabularies_.target.decode(ids);
  const SlotPlaces places = checklist_.find(written, true).value();
  std::vector<Edit> edits;
  if (needs_links()) edits = place_marks(reading_, written, places, links, vocabularies_);
  for (std::size_t slot = 0; slot < places.size(); ++slot) {
    const Span& span = *reading_.slots[slot].span;
    if (span.role == Role::word) edits.push_back({*places[slot], span.text});
  }
  std::ranges::sort(edits, {},
                    [](const Edit& edit) { return std::pair(edit.extent.begin, edit.extent.end); });
  edits.push_back({{written.size(), written.size()}});

  std::string text;
  std::size_t from = 0;
  for (const Edit& edit : edits) {
    const std::string between = written.substr(from, edit.extent.begin - from);
    text += (passage_.capitals ? to_upper(between, language) : between) + edit.text;
    from = edit.extent.end;
  }
  return text;
}

}  // namespace tolk
