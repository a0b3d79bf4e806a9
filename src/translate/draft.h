#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translate/checklist.h"
#include "translate/passages.h"
#include "translate/piece_links.h"

namespace tolk {

// One attempt at a passage: what the model is to read, and how what it writes becomes the translation.
class Draft {
 public:
  // Both must outlive this.
  Draft(const Passage& passage, Attempt attempt, const Vocabularies& vocabularies);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const std::string& source() const { return reading_.text; }
  const Goal& goal() const { return checklist_; }

  // Whether render() has marks to place.
  bool needs_links() const { return !reading_.marks.empty(); }

  // `ids` must lack nothing. The passage's `before` and `after` are not added.
  std::string render(std::span<const int> ids, const PieceLinks& links, std::string_view language) const;

 private:
  const Passage& passage_;
  const Vocabularies& vocabularies_;
  Reading reading_;
  Checklist checklist_;
};

}  // namespace tolk
