#include "translate/restore/placement.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "text/characters.h"
#include "translate/restore/soft_alignment.h"
#include "translate/words/breaks.h"

namespace tolk {
namespace {

bool follows_alignment(const Markup& markup) {
  return markup.kind == Span::Kind::opening || markup.kind == Span::Kind::closing ||
         markup.kind == Span::Kind::marker || markup.kind == Span::Kind::standalone;
}

class MarkupPlacer {
 public:
  MarkupPlacer(Words& words, const MaskedSource& source)
      : words_(words),
        source_(source),
        markup_(source.segment->markup),
        indices_(source.segment->markup_in(source.extent)),
        source_words_(source.segment_words()),
        is_aligned_(needs_alignment(source)) {}

  std::optional<std::vector<PlacedMarkup>> run() && {
    for (std::size_t index = indices_.begin; index < indices_.end; ++index) {
      if (follows_alignment(markup_[index])) split_copied_word(markup_[index].offset);
      in_order_ = in_order_ || markup_[index].ordered;
    }
    if (is_timed()) align_in_order();
    const std::vector<std::size_t> cues = breaks_among(indices_, Span::Kind::cue_break);
    const std::vector<std::size_t> gaps = share_out(cues, source_.extent, {0, words_.size()});
    if (gaps.size() < cues.size()) return std::nullopt;
    Extent markup = {indices_.begin};
    Extent text = {source_.extent.begin};
    Extent room;
    for (std::size_t cue = 0; cue <= cues.size(); ++cue) {
      const bool is_last = cue == cues.size();
      markup.end = is_last ? indices_.end : cues[cue];
      text.end = is_last ? source_.extent.end : markup_[cues[cue]].offset;
      room.end = is_last ? words_.size() : gaps[cue];
      place_cue(markup, text, room);
      if (!is_last) placed_.push_back({room.end, &markup_[cues[cue]]});
      std::tie(markup.begin, text.begin, room.begin) = std::tuple(markup.end + 1, text.end, room.end);
    }
    return std::move(placed_);
  }

 private:
  struct Child {
    std::size_t markup;
    Extent source;
    Extent target;  // both are empty for what is no pair
  };

  // How many words of the source start before that byte, and how many end before it.
  std::size_t started(std::size_t at) const {
    return std::ranges::lower_bound(source_words_, at, {}, &Extent::begin) - source_words_.begin();
  }
  std::size_t ended(std::size_t at) const {
    return std::ranges::upper_bound(source_words_, at, {}, &Extent::end) - source_words_.begin();
  }

  // Whether the sentence has word timings. They follow the clock, and not the words.
  bool is_timed() const {
    constexpr int fewest_timings = 3;
    return std::ranges::count_if(std::span(markup_).subspan(indices_.begin, indices_.size()),
                                 [](const Markup& one) {
                                   return one.kind == Span::Kind::marker && one.ordered &&
                                          u_isdigit(first_character(one.spans.back().text.substr(1))) != 0;
                                 }) >= fewest_timings;
  }

  void align_in_order() {
    const auto count = static_cast<std::size_t>(std::ranges::count_if(words_, is_content));
    std::size_t seen = 0;
    for (Word& word : words_) {
      seen += is_content(word) ? 1 : 0;
      word.alignment = one_hot_alignment(
          (std::max<std::size_t>(seen, 1) - 1) * source_words_.size() / std::max<std::size_t>(count, 1),
          source_words_.size());
    }
  }

  // Where the translation has the same word, markup inside it goes between the same letters.
  void split_copied_word(std::size_t offset) {
    const std::size_t column = ended(offset);
    if (column == started(offset)) return;
    const Extent word = source_words_[column];
    const auto copy =
        std::ranges::max_element(words_, {}, [&](const Word& one) { return one.alignment[column]; });
    if (copy->text != word.of(source_.segment->text)) return;
    const std::size_t row = copy - words_.begin();
    source_words_[column].end = offset;
    source_words_.insert(source_words_.begin() + column + 1, {offset, word.end});
    for (Word& other : words_) {
      other.alignment[column] = 0;
      other.alignment.insert(other.alignment.begin() + column, 0);
    }
    words_.insert(copy, *copy);
    for (const std::size_t half : {0, 1}) {
      Word& part = words_[row + half];
      part.text = source_words_[column + half].of(source_.segment->text);
      part.alignment = one_hot_alignment(column + half, source_words_.size());
      if (part.copied.size() > 0) part.copied = source_words_[column + half];
    }
    words_[row + 1].space.clear();
  }

  std::vector<std::size_t> breaks_among(Extent markup, Span::Kind kind) const {
    std::vector<std::size_t> found;
    for (std::size_t index = markup.begin; index < markup.end; ++index) {
      if (markup_[index].kind == kind) found.push_back(index);
    }
    return found;
  }

  // The gaps in `room` that divide it as the breaks divide `text`.
  std::vector<std::size_t> share_out(const std::vector<std::size_t>& breaks, Extent text, Extent room) const {
    std::vector<double> alignment;
    for (const std::size_t index : breaks)
      alignment.push_back(static_cast<double>(markup_[index].offset - text.begin) /
                          static_cast<double>(text.size()));
    std::vector<std::size_t> gaps =
        choose_breaks(std::span(words_).subspan(room.begin, room.size()), alignment);
    for (std::size_t& gap : gaps) gap += room.begin;
    return gaps;
  }

  void place_cue(Extent markup, Extent text, Extent room) {
    const std::size_t first = placed_.size();
    if (is_aligned_) arrange(markup, {ended(text.begin), started(text.end)}, room);
    const std::vector<std::size_t> lines = breaks_among(markup, Span::Kind::line_break);
    const std::vector<std::size_t> gaps = share_out(lines, text, room);
    for (std::size_t line = 0; line < gaps.size(); ++line) {
      // After the tags that close there, and before those that open.
      const auto place = std::find_if(placed_.begin() + first, placed_.end(), [&](const PlacedMarkup& other) {
        return other.gap > gaps[line] ||
               (other.gap == gaps[line] && other.markup->kind == Span::Kind::opening);
      });
      placed_.insert(place, {gaps[line], &markup_[lines[line]]});
    }
  }

  // The closing of a pair that lies wholly within `markup`, or else the index itself.
  std::size_t last_of(std::size_t index, Extent markup) const {
    const int partner = markup_[index].partner;
    return partner > static_cast<int>(index) && partner < static_cast<int>(markup.end) ? partner : index;
  }

  static bool collides(Extent target, std::span<const Child> siblings) {
    return std::ranges::any_of(siblings, [&](const Child& other) {
      return target.begin < other.target.end && other.target.begin < target.end;
    });
  }

  Extent best_stretch(Extent source, Extent room, std::span<const Child> siblings) const {
    constexpr float least_share = 0.4F;
    // A pair of tags that must keep its order stays empty rather than take the words of a later pair.
    Extent best = in_order_ ? Extent{room.begin, room.begin} : Extent{room.end, room.end};
    float best_gain = in_order_ ? 0.05F - least_share : -1;
    // A pair starts or ends with punctuation only if it does so in the source.
    const auto may_bound = [&](std::size_t word, std::size_t source_word) {
      return is_content(words_[word]) ||
             u_isalnum(first_character(source_words_[source_word].of(source_.segment->text))) == 0;
    };
    for (std::size_t begin = room.begin; begin < room.end; ++begin) {
      if (!may_bound(begin, source.begin)) continue;
      float gain = 0;
      for (std::size_t end = begin + 1; end <= room.end && !collides({begin, end}, siblings); ++end) {
        gain += alignment_weight(words_[end - 1], source) - least_share;
        if (gain > best_gain && may_bound(end - 1, source.end - 1))
          std::tie(best, best_gain) = std::pair(Extent{begin, end}, gain);
      }
    }
    return best;
  }

  Child place(std::size_t index, std::size_t last, Extent source, Extent room,
              std::span<const Child> siblings) const {
    const Markup& markup = markup_[index];
    const std::size_t begin = std::clamp(ended(markup.offset), source.begin, source.end);
    const std::size_t end = last == index || markup_[last].offset == markup.offset
                                ? begin
                                : std::clamp(started(markup_[last].offset), begin, source.end);
    if (begin < end) {
      const bool is_whole = Extent{begin, end} == source && !collides(room, siblings);
      return {index, {begin, end}, is_whole ? room : best_stretch({begin, end}, room, siblings)};
    }
    std::size_t gap = begin == source.end ? room.end : room.begin;
    if (begin > source.begin && (begin < source.end || markup.on_word)) {
      const bool touches_previous =
          source_words_[begin - 1].end == markup.offset && !markup.spans.front().text.starts_with(' ');
      const bool touches_next = begin < source_words_.size() && source_words_[begin].begin == markup.offset;
      const GapWeights weights = markup.on_word
                                     ? GapWeights{20, 0}
                                     : GapWeights{touches_previous ? 3.0F : 1.0F, touches_next ? 3.0F : 1.0F};
      gap = aligned_gap(words_, begin, begin, weights, room, [&](std::size_t one) {
        return !collides({one, one}, siblings);
      });
    }
    return {index, {begin, end}, {gap, gap}};
  }

  // Places `markup`, which lies around the words `source`, among the words `target`, from the outermost pairs
  // inwards.
  void arrange(Extent markup, Extent source, Extent target) {
    std::vector<Child> children;
    std::size_t reached = target.begin;
    // Half of a pair that reaches into another sentence must not pass the other halves.
    bool in_order = in_order_;
    for (std::size_t index = markup.begin; index < markup.end; index = last_of(index, markup) + 1)
      in_order = in_order || (markup_[index].partner >= 0 && last_of(index, markup) == index);
    for (std::size_t index = markup.begin; index < markup.end; index = last_of(index, markup) + 1) {
      if (!follows_alignment(markup_[index])) continue;
      children.push_back(place(index, last_of(index, markup), source,
                               {in_order ? reached : target.begin, target.end}, children));
      reached = children.back().target.end;
    }
    std::ranges::stable_sort(
        children, {}, [](const Child& child) { return std::pair(child.target.begin, child.target.end); });
    for (const Child& child : children) {
      placed_.push_back({child.target.begin, &markup_[child.markup]});
      const std::size_t last = last_of(child.markup, markup);
      if (last == child.markup) continue;
      arrange({child.markup + 1, last}, child.source, child.target);
      placed_.push_back({child.target.end, &markup_[last]});
    }
  }

  Words& words_;
  const MaskedSource& source_;
  const std::vector<Markup>& markup_;
  Extent indices_;
  std::vector<Extent> source_words_;  // the source's words
  bool is_aligned_;
  bool in_order_ = false;  // whether all markup must keep its order, as with word timings
  std::vector<PlacedMarkup> placed_;
};

}  // namespace

bool needs_alignment(const MaskedSource& source) {
  const Extent indices = source.segment->markup_in(source.extent);
  return std::ranges::any_of(std::span(source.segment->markup).subspan(indices.begin, indices.size()),
                             follows_alignment);
}

std::optional<std::vector<PlacedMarkup>> place_markup(Words& words, const MaskedSource& source) {
  return MarkupPlacer(words, source).run();
}

}  // namespace tolk
