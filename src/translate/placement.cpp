#include "translate/placement.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "text/characters.h"
#include "text/unicode.h"
#include "translate/piece_groups.h"

namespace tolk {
namespace {

using Weights = std::vector<std::vector<float>>;

// What a mark never divides: a word, a slot, or any other character but white space. Gap g lies before unit
// g.
class Units {
 public:
  Units(std::string_view text, const std::vector<Extent>& slots) : text_(text) {
    for (const Extent slot : slots) std::fill(text_.begin() + slot.begin, text_.begin() + slot.end, 'x');
    bool in_word = false;
    for_each_character(text_, [&](int code, std::string_view character) {
      const std::size_t begin = character.data() - text_.data();
      const std::size_t end = begin + character.size();
      const bool joiner = in_word && (code == '-' || code == '\'' || code == U'’') &&
                          joins_word(first_character(std::string_view(text_).substr(end)));
      const bool goes_on = std::exchange(in_word, joins_word(code) || joiner) && in_word;
      if (goes_on) {
        extents_.back().end = end;
      } else if (!u_isUWhiteSpace(code)) {
        extents_.push_back({begin, end});
      }
    });
  }

  int size() const { return static_cast<int>(extents_.size()); }

  // How many start before that byte, and how many end before it.
  int started(std::size_t at) const {
    return std::ranges::lower_bound(extents_, at, {}, &Extent::begin) - extents_.begin();
  }
  int ended(std::size_t at) const {
    return std::ranges::upper_bound(extents_, at, {}, &Extent::end) - extents_.begin();
  }

  Extent gap(int gap) const {
    return {gap == 0 ? 0 : extents_[gap - 1].end, gap == size() ? text_.size() : extents_[gap].begin};
  }

  bool is_word(int unit) const {
    return unit >= 0 && unit < size() &&
           joins_word(first_character(std::string_view(text_).substr(extents_[unit].begin)));
  }

  // The pieces of each. They are matched by counting bytes other than white space, in proportion where the
  // vocabulary has normalised the text.
  std::vector<PieceGroup> pieces(std::span<const int> ids, const Vocabulary& vocabulary) const {
    std::vector<std::size_t> ends;  // of the pieces
    std::size_t piece_bytes = 0;
    for (const int id : ids) {
      const bool unseen = vocabulary.byte(id) || vocabulary.is_special(id);
      ends.push_back(piece_bytes += unseen ? 1 : trim(vocabulary.decode({&id, 1})).size());
    }
    std::size_t unit_bytes = 0;
    for (const Extent unit : extents_) unit_bytes += unit.end - unit.begin;
    const auto piece_at = [&](std::size_t byte) {
      const auto found = std::ranges::upper_bound(ends, byte * piece_bytes / unit_bytes);
      return static_cast<int>(std::min(found - ends.begin(), std::ssize(ends) - 1));
    };
    std::vector<PieceGroup> groups;
    std::size_t byte = 0;
    for (const Extent unit : extents_) {
      const int first = piece_at(byte);
      byte += unit.end - unit.begin;
      groups.push_back({first, piece_at(byte - 1) + 1});
    }
    return groups;
  }

 private:
  std::string text_;
  std::vector<Extent> extents_;
};

// Units from `begin` up to `end`, or the gaps from `begin` to `end` with both.
struct Stretch {
  int begin = 0;
  int end = 0;
};

struct PlacedMark {
  int gap;
  const Mark* mark;
};

// Finds each mark its gap, from the outermost pair inwards.
class Arranger {
 public:
  // `shares` is [target unit][source unit].
  Arranger(std::span<const Mark> marks, const Units& source, Weights shares)
      : marks_(marks), source_(source), shares_(std::move(shares)) {
    in_order_ = std::ranges::any_of(marks, [](const Mark& mark) { return mark.span->ordered; });
  }

  std::vector<PlacedMark> run() && {
    arrange({0, static_cast<int>(marks_.size())}, {0, source_.size()}, {0, static_cast<int>(shares_.size())});
    return std::move(placed_);
  }

 private:
  struct Child {
    int mark;
    Stretch source;
    Stretch target;  // both are empty for a lone mark
  };

  float share(int target, Stretch source) const {
    const std::vector<float>& row = shares_[target];
    return std::accumulate(row.begin() + source.begin, row.begin() + source.end, 0.0F);
  }

  static bool collides(Stretch target, std::span<const Child> siblings) {
    return std::ranges::any_of(siblings, [&](const Child& other) {
      return target.begin < other.target.end && other.target.begin < target.end;
    });
  }

  Stretch best_stretch(Stretch source, Stretch room, std::span<const Child> siblings) const {
    constexpr float least_share = 0.4F;
    Stretch best = {room.end, room.end};
    float best_gain = -1;
    for (int begin = room.begin; begin < room.end; ++begin) {
      float gain = 0;
      for (int end = begin + 1; end <= room.end && !collides({begin, end}, siblings); ++end) {
        gain += share(end - 1, source) - least_share;
        if (gain > best_gain) std::tie(best, best_gain) = std::pair(Stretch{begin, end}, gain);
      }
    }
    return best;
  }

  // A gap is good if little crosses it, and if its neighbours are the mark's, above all one that it touches.
  int best_gap(const Mark& mark, int source_gap, Stretch room, std::span<const Child> siblings) const {
    const Stretch left = {0, source_gap};
    const Stretch right = {source_gap, source_.size()};
    const float to_previous = mark.space_before ? 1 : 3;
    const float to_next = mark.space_after ? 1 : 3;
    int best = room.end;
    float best_score = -std::numeric_limits<float>::infinity();
    float order = 0;
    for (int gap = room.begin; gap <= room.end; ++gap) {
      if (gap > room.begin) order += (share(gap - 1, left) - share(gap - 1, right)) / 2;
      float score = order;
      if (gap > 0) score += to_previous * shares_[gap - 1][source_gap - 1];
      if (gap < std::ssize(shares_)) score += to_next * shares_[gap][source_gap];
      if (score > best_score && !collides({gap, gap}, siblings))
        std::tie(best, best_score) = std::pair(gap, score);
    }
    return best;
  }

  Child place(int index, Stretch source, Stretch room, std::span<const Child> siblings) const {
    const Mark& mark = marks_[index];
    const int begin = std::clamp(source_.ended(mark.offset), source.begin, source.end);
    const int end = mark.partner < 0
                        ? begin
                        : std::clamp(source_.started(marks_[mark.partner].offset), begin, source.end);
    if (begin < end) {
      const bool whole = begin == source.begin && end == source.end && !collides(room, siblings);
      return {index, {begin, end}, whole ? room : best_stretch({begin, end}, room, siblings)};
    }
    int gap = begin == source.end ? room.end : room.begin;
    if (begin > source.begin && begin < source.end) gap = best_gap(mark, begin, room, siblings);
    return {index, {begin, end}, {gap, gap}};
  }

  // `marks` lie within one pair, which is around `source`, and gets `target`.
  void arrange(Stretch marks, Stretch source, Stretch target) {
    std::vector<Child> children;
    int reached = target.begin;
    for (int index = marks.begin; index < marks.end; index = std::max(index, marks_[index].partner) + 1) {
      const bool keeps_order = in_order_ || marks_[index].partner < 0;
      children.push_back(place(index, source, {keeps_order ? reached : target.begin, target.end}, children));
      if (keeps_order) reached = children.back().target.end;
    }
    std::ranges::stable_sort(
        children, {}, [](const Child& child) { return std::pair(child.target.begin, child.target.end); });
    for (const Child& child : children) {
      const Mark& mark = marks_[child.mark];
      placed_.push_back({child.target.begin, &mark});
      if (mark.partner < 0) continue;
      arrange({child.mark + 1, mark.partner}, child.source, child.target);
      placed_.push_back({child.target.end, &marks_[mark.partner]});
    }
  }

  std::span<const Mark> marks_;
  const Units& source_;
  Weights shares_;
  bool in_order_;  // whether pairs too must keep their order
  std::vector<PlacedMark> placed_;
};

// Makes each row sum to 1. Where the model says little, a word is taken to stay where it was.
void to_shares(Weights& weights) {
  for (std::size_t target = 0; target < weights.size(); ++target) {
    std::vector<float>& row = weights[target];
    for (std::size_t source = 0; source < row.size(); ++source) {
      const float distance = (source + 0.5F) - (target + 0.5F) * row.size() / weights.size();
      row[source] += 0.03F / (1 + distance * distance);
    }
    const float total = std::accumulate(row.begin(), row.end(), 0.0F);
    for (float& weight : row) weight /= total;
  }
}

// Whether a space comes before each mark of one gap, and after the last: as in the source, as far as the
// translation has room. `space` is what the gap holds now.
std::vector<bool> spaces_around(std::span<const PlacedMark> marks, const Units& units,
                                std::string_view space) {
  const int gap = marks.front().gap;
  std::vector<bool> spaced(marks.size() + 1);
  bool parted = false;
  std::size_t clinging = 0;  // how many of the first belong to the word before
  for (std::size_t index = 0; index < marks.size(); ++index) {
    const Mark& mark = *marks[index].mark;
    const Role role = mark.span->role;
    const bool may_add = !space.empty() || mark.span->pair == 0;
    if (mark.space_before && may_add && role != Role::close) spaced[index] = true;
    if (mark.space_after && may_add && role != Role::open) spaced[index + 1] = true;
    if (clinging == index && (role == Role::close || (role != Role::open && !mark.space_before))) ++clinging;
    parted = parted || mark.parts_words;
  }
  if (marks.front().mark->span->role == Role::word && units.is_word(gap - 1)) spaced.front() = true;
  if (marks.back().mark->span->role == Role::word && units.is_word(gap)) spaced.back() = true;
  if (gap == 0) spaced.front() = false;
  if (space.empty() && gap > 0 && !units.is_word(gap)) spaced.back() = false;
  if (!space.empty() && !parted && std::ranges::count(spaced, true) == 0) spaced[clinging] = true;
  return spaced;
}

std::string fill_gap(std::span<const PlacedMark> marks, const Units& units, std::string_view space) {
  const std::vector<bool> spaced = spaces_around(marks, units, space);
  std::string text;
  for (std::size_t index = 0; index < spaced.size(); ++index) {
    if (spaced[index]) text += space.empty() ? " " : space;
    if (index < marks.size()) text += marks[index].mark->span->text;
  }
  return text;
}

}  // namespace

std::vector<Edit> place_marks(const Reading& reading, std::string_view translation, const SlotPlaces& places,
                              const PieceLinks& links, const Vocabularies& vocabularies) {
  std::vector<Extent> read;
  std::vector<Extent> written;
  for (std::size_t slot = 0; slot < places.size(); ++slot) {
    read.push_back(reading.slots[slot].source);
    written.push_back(*places[slot]);
  }
  const Units source(reading.text, read);
  const Units target(translation, written);
  Weights shares = pool_weights(links.weights, target.pieces(links.target, vocabularies.target),
                                source.pieces(links.source, vocabularies.source));
  for (std::size_t slot = 0; slot < places.size(); ++slot) {
    std::vector<float>& row = shares[target.ended(written[slot].begin)];
    std::ranges::fill(row, 0);
    row[source.ended(read[slot].begin)] = 1;
  }
  to_shares(shares);

  const std::vector<PlacedMark> placed = Arranger(reading.marks, source, std::move(shares)).run();
  std::vector<Edit> edits;
  for (auto first = placed.begin(); first != placed.end();) {
    const auto last =
        std::find_if(first, placed.end(), [&](const PlacedMark& one) { return one.gap != first->gap; });
    const Extent gap = target.gap(first->gap);
    edits.push_back(
        {gap, fill_gap({first, last}, target, translation.substr(gap.begin, gap.end - gap.begin))});
    first = last;
  }
  return edits;
}

}  // namespace tolk
