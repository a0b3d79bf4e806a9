#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "search/beam_search.h"
#include "text/vocabulary.h"
#include "translate/reading.h"

namespace tolk {

// Where a translation has each slot of a reading, if it has.
using SlotPlaces = std::vector<std::optional<Extent>>;

// Holds a translation against the slots of a reading. It goes by the text, so the pieces that spell an item
// do not matter.
class Checklist : public Goal {
 public:
  // `reading` must outlive this. `signs` are as in Passage.
  Checklist(const Reading& reading, std::string signs, Attempt attempt, Vocabulary target);

  // None if a word or number comes twice, a word is out of its order, or there is a stray sign. A text that
  // has not `ended` gets the benefit of the doubt for what it ends in.
  std::optional<SlotPlaces> find(std::string_view text, bool ended) const;

  std::optional<int> missing(std::span<const int> ids, bool ended) const override;
  std::span<const Phrase> phrases() const override { return phrases_; }

 private:
  // The slots with one form, in their order.
  struct Entry {
    Role role;
    std::string form;  // of a number, its digits
    std::string capitalised;
    std::vector<int> slots;
    bool touches_before = false;  // whether a letter may stand next to it
    bool touches_after = false;
  };

  void add_entry(int slot);
  void add_phrases(const std::string& text);
  bool find_entry(const Entry& entry, std::string& text, bool ended, SlotPlaces& places) const;
  bool find_digits(std::string_view text, bool ended, SlotPlaces& places) const;
  bool is_in_order(const SlotPlaces& places) const;
  bool has_stray_sign(std::string_view text) const;

  const Reading& reading_;
  std::string signs_;
  bool guided_;
  bool other_numbers_ = false;  // whether a translation may have some that no slot has
  Vocabulary target_;
  std::vector<Entry> entries_;  // the longest form first
  std::string source_signs_;    // those that stand outside the slots
  std::vector<Phrase> phrases_;
};

}  // namespace tolk
