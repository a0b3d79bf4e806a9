#include "formats/documents/cue_joiner.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "text/capitals.h"
#include "text/characters.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr double longest_pause = 5;  // within a sentence, in seconds
constexpr std::size_t most_cues_of_sentence = 12;
constexpr std::size_t most_cues_of_unit = 100;

// Of a time such as 00:01:02,500 at the start of `text`.
double seconds_of(std::string_view text) {
  double whole = 0;
  double field = 0;
  for (const char byte : trim(text)) {
    if (byte != ':' && (byte < '0' || byte > '9')) break;
    whole = byte == ':' ? (whole + std::exchange(field, 0)) * 60 : whole;
    field = byte == ':' ? 0 : field * 10 + (byte - '0');
  }
  return whole + field;
}

// The text of the spans from `first` on, up to a boundary or a line's end.
template <class Iterator>
std::vector<std::string_view> texts_of_line(Iterator first, Iterator last) {
  std::vector<std::string_view> texts;
  while (first != last && is_line_end(*first)) ++first;
  for (; first != last && first->kind != Span::Kind::boundary && !is_line_end(*first); ++first) {
    if (first->kind == Span::Kind::text) texts.push_back(first->text);
  }
  return texts;
}

std::string first_line(const Segment& spans) {
  std::string line;
  for (const std::string_view text : texts_of_line(spans.begin(), spans.end())) line += text;
  return std::string(trim(line));
}

std::string last_line(const Segment& spans) {
  std::string line;
  for (const std::string_view text : texts_of_line(spans.rbegin(), spans.rend())) line.insert(0, text);
  return std::string(trim(line));
}

// Without a comma or an abbreviation before it, a capital more likely starts a sentence after a title or a
// greeting.
bool starts_anew(std::string_view before, std::string_view after) {
  const std::string_view last_word = before.substr(before.rfind(' ') + 1);
  const bool is_pronoun = after.starts_with("I ") || after.starts_with("I'") || after.starts_with("I’");
  if (u_isupper(first_character(after)) == 0 || is_pronoun || before.ends_with(',') ||
      before.ends_with('.') || is_all_caps(after))
    return false;
  const bool is_short = std::ranges::count(before, ' ') < 2 && u_isupper(first_character(before)) != 0;
  return is_short || u_isupper(first_character(last_word)) != 0;
}

// Makes a marker of the dots with which a cue says that its sentence goes on.
void hide_dots(Segment& spans, bool at_end) {
  const auto is_text = [](const Span& span) { return span.kind == Span::Kind::text; };
  const auto span = at_end ? std::find_if(spans.rbegin(), spans.rend(), is_text).base() - 1
                           : std::ranges::find_if(spans, is_text);
  for (const std::string_view dots : {"... ", "… ", " ...", " …", "...", "…"}) {
    if (!(at_end ? span->text.ends_with(dots) : span->text.starts_with(dots))) continue;
    span->text.erase(at_end ? span->text.size() - dots.size() : 0, dots.size());
    spans.insert(at_end ? span + 1 : span,
                 {.kind = Span::Kind::marker, .text = std::string(dots), .ordered = true, .native = true});
    return;
  }
}

std::string_view without_dots(std::string_view line, bool at_end) {
  for (const std::string_view dots : {"...", "…"}) {
    if (at_end ? line.ends_with(dots) : line.starts_with(dots))
      return trim(line.substr(at_end ? 0 : dots.size(), line.size() - dots.size()));
  }
  return line;
}

bool has_sentence_end(const Segment& spans) {
  bool found = false;
  for (const Span& span : spans) {
    if (span.kind != Span::Kind::text) continue;
    for_each_character(span.text, [&](int code, std::string_view) {
      found = found || u_hasBinaryProperty(code, UCHAR_S_TERM) != 0;
    });
  }
  return found || ends_clause(last_line(spans));
}

}  // namespace

void CueJoiner::keep(std::string_view markup) {
  constexpr std::size_t most_markup = 1 << 14;
  kept_ += markup;
  if (cues_.empty() || kept_.size() > most_markup) flush();
}

void CueJoiner::add(std::string_view timing, std::string text, std::size_t line) {
  Cue cue = {.spans = cue_spans(text, format_),
             .line = line,
             .start = seconds_of(timing),
             .end = seconds_of(timing.substr(timing.find("-->") + 3))};
  cue.text = std::move(text);
  if (!goes_on_in(cue)) flush();
  cue.before = std::exchange(kept_, {});
  last_line_ = last_line(cue.spans);
  if (has_sentence_end(cue.spans)) ended_ = cues_.size() + 1;
  cues_.push_back(std::move(cue));
  if (cues_.size() - ended_ >= most_cues_of_sentence || cues_.size() >= most_cues_of_unit) flush();
}

// Whether the last cue's sentence goes on in this one. If so, it takes off what would part the two.
bool CueJoiner::goes_on_in(Cue& cue) {
  Segment spans = cue.spans;
  for (Span& span : spans) {
    if (span.name != "v" || span.kind != Span::Kind::boundary) continue;
    if (std::exchange(voice_, span.text) == span.text && &span == spans.data())
      span = {Span::Kind::marker, span.text, {}, {}, {}, true, true};
  }
  const std::string line = first_line(spans);
  // Rolling captions repeat their last line, which must read the same both times.
  if (!line.empty() && line == last_line_) {
    const auto first_text = std::ranges::find(cue.spans, Span::Kind::text, &Span::kind);
    const auto line_end = std::find_if(first_text, cue.spans.end(), is_line_end);
    if (line_end != cue.spans.end()) line_end->kind = Span::Kind::boundary;
    return false;
  }
  if (cues_.empty() || cue.start - cues_.back().end > longest_pause || cue.start < cues_.back().start)
    return false;
  const std::string_view after = without_dots(line, false);
  const bool has_dots =
      u_islower(first_character(after)) != 0 && without_dots(last_line_, true) != last_line_;
  const std::string_view before = has_dots ? without_dots(last_line_, true) : last_line_;
  if (!sentence_goes_on(before, after) || starts_anew(before, after) || is_line_end(spans.front()))
    return false;
  if (has_dots) hide_dots(cues_.back().spans, true);
  hide_dots(spans, false);
  cue.spans = std::move(spans);
  return true;
}

void CueJoiner::flush() {
  if (ended_ > 0) send(std::exchange(ended_, 0));
  while (!cues_.empty()) send(1);
  sink_.keep(std::exchange(kept_, {}));
}

// Sends the first `count` cues as one unit.
void CueJoiner::send(std::size_t count) {
  sink_.keep(cues_.front().before);
  Segment spans = std::move(cues_.front().spans);
  std::string markup = std::move(cues_.front().text);
  for (Cue& cue : std::span(cues_).subspan(1, count - 1)) {
    // Another cue follows, so this one ends in a line end.
    spans.back() = {.kind = Span::Kind::cue_break, .text = spans.back().text + cue.before, .native = true};
    spans.insert(spans.end(), cue.spans.begin(), cue.spans.end());
    markup += cue.before + cue.text;
  }
  const auto write = [format = format_, markup = std::move(markup), source = joined_text(spans)](
                         std::span<const Segment> translations, const ReviewNote& /*note*/) {
    return joined_text(translations.front()) == source ? markup : cue_markup(translations.front(), format);
  };
  sink_.translate({.line = cues_.front().line,
                   .sources = {{.spans = std::move(spans), .in_document = true}},
                   .write = write});
  cues_.erase(cues_.begin(), cues_.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace tolk
