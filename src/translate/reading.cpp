#include "translate/reading.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <span>

#include "text/characters.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Names that models copy and that no language uses: X1, X2 and so on, but for those that the text has itself.
class StandIns {
 public:
  explicit StandIns(const Spans& spans) : text_(joined_text(spans)) {}

  std::string next() {
    while (true) {
      std::string name = fmt::format("X{}", ++count_);
      if (text_.find(name) == std::string::npos) return name;
    }
  }

 private:
  std::string text_;
  int count_ = 0;
};

bool is_taken_out(const Span& span, Attempt attempt) {
  return span.role == Role::open || span.role == Role::close || span.role == Role::mark ||
         (span.role == Role::word && attempt == Attempt::fallback);
}

void add_mark(const Spans& spans, std::size_t index, Reading& reading) {
  const auto is_text = [&](std::size_t other) {
    return other < spans.size() && spans[other].role == Role::text;
  };
  const Span& span = spans[index];
  const auto opening =
      std::ranges::find(reading.marks, span.pair, [](const Mark& mark) { return mark.span->pair; });
  if (span.role == Role::close && opening != reading.marks.end())
    opening->partner = static_cast<int>(reading.marks.size());
  reading.marks.push_back(
      {.span = &span,
       .offset = reading.text.size(),
       .space_before = is_text(index - 1) && u_isUWhiteSpace(last_character(spans[index - 1].text)),
       .space_after = is_text(index + 1) && u_isUWhiteSpace(first_character(spans[index + 1].text))});
}

// Closes the gap that `marks` leave at the end of `text`, before `next`.
void close_gap(std::span<Mark> marks, std::string& text, std::string_view next) {
  const int before = last_character(text);
  const int after = first_character(next);
  const bool ends_clause = u_hasBinaryProperty(after, UCHAR_TERMINAL_PUNCTUATION);
  if (before == ' ' && (after == ' ' || ends_clause)) {
    text.pop_back();
    for (Mark& mark : marks) mark.offset = text.size();
  }
  if (!joins_word(after) || !(joins_word(before) || u_hasBinaryProperty(before, UCHAR_TERMINAL_PUNCTUATION)))
    return;
  // A soft hyphen and its like stand inside a word, and so can a pair of tags.
  const auto parting = std::ranges::find_if(marks, [](const Mark& mark) {
    return mark.span->pair == 0 && u_charType(first_character(mark.span->text)) != U_FORMAT_CHAR;
  });
  if (parting == marks.end()) return;
  parting->parts_words = true;
  text += ' ';
}

}  // namespace

Reading read_spans(const Spans& spans, Attempt attempt) {
  Reading reading;
  StandIns stand_ins(spans);
  std::size_t closed = 0;  // marks whose gap is closed
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const Span& span = spans[index];
    if (is_taken_out(span, attempt)) {
      add_mark(spans, index, reading);
      continue;
    }
    std::string shown = span.role == Role::term || span.role == Role::word ? span.readable : span.text;
    if (span.role == Role::word && (shown.empty() || attempt != Attempt::free)) {
      shown = stand_ins.next();
      reading.has_stand_ins = true;
    }
    if (closed < reading.marks.size())
      close_gap(std::span(reading.marks).subspan(closed), reading.text, shown);
    closed = reading.marks.size();
    if (reading.text.empty() && shown.starts_with(' ')) shown.erase(0, 1);
    const Extent source = {reading.text.size(), reading.text.size() + shown.size()};
    reading.text += shown;
    if (span.role != Role::text)
      reading.slots.push_back({&span, span.role == Role::term ? span.text : shown, source});
  }
  if (reading.text.ends_with(' ')) reading.text.pop_back();
  return reading;
}

}  // namespace tolk
