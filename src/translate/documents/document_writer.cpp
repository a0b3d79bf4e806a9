#include "translate/documents/document_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "text/characters.h"
#include "text/unicode.h"
#include "translate/documents/review_file.h"

namespace tolk {
namespace {

// What a program would show: no tags, and no access key's sign.
std::string visible_text(const Segment& spans) {
  std::string text;
  for (const Span& span : spans) {
    if (!span.native && (span.kind == Span::Kind::text || span.kind == Span::Kind::placeholder ||
                         span.kind == Span::Kind::standalone || span.kind == Span::Kind::line_break ||
                         span.kind == Span::Kind::boundary))
      text += span.text;
  }
  return text;
}

std::optional<Flag> width_flag(std::span<const Segment> translations, DocumentUnit::Width width) {
  std::size_t characters = 0;
  std::size_t bytes = 0;
  for (const Segment& translation : translations) {
    if (!width.of_all) characters = bytes = 0;
    for_each_character(visible_text(translation), [&](int, std::string_view character) {
      ++characters;
      bytes += character.size();
    });
    const bool in_characters = width.characters > 0 && characters > width.characters;
    if (!in_characters && (width.bytes == 0 || bytes <= width.bytes)) continue;
    return Flag{
        Flag::Kind::too_wide,
        fmt::format("the translation has {} {}, but the file allows {}.", in_characters ? characters : bytes,
                    in_characters ? "characters" : "bytes", in_characters ? width.characters : width.bytes)};
  }
  return std::nullopt;
}

bool has_letter_outside_codes(const Segment& spans) {
  return std::ranges::any_of(spans, [](const Span& span) { return !span.native && has_letter(span.text); });
}

std::size_t count_empty_pairs(const Segment& spans) {
  std::size_t count = 0;
  bool is_empty = false;
  for (const Span& span : spans) {
    count += span.native && span.kind == Span::Kind::closing && is_empty ? 1 : 0;
    if (!is_blank(span.text)) is_empty = span.native && span.kind == Span::Kind::opening;
  }
  return count;
}

}  // namespace

DocumentWriter::DocumentWriter(const DocumentTranslator& translator, Recaller recaller, ReviewFile* review,
                               DocumentListener& listener, const Write& write)
    : translator_(translator),
      recaller_(std::move(recaller)),
      review_(review),
      listener_(listener),
      write_(write) {}

void DocumentWriter::encode_as(const std::string& encoding, bool byte_order_mark) {
  encoder_ = TextEncoder(encoding);
  if (byte_order_mark) keep("\uFEFF");
}

void DocumentWriter::keep(std::string_view markup) {
  constexpr std::size_t most_markup = 4 << 20;
  markup_ += markup;
  if (markup_.size() >= most_markup) flush();
}

void DocumentWriter::translate(DocumentUnit&& unit) {
  std::vector<RecalledText> texts;
  for (std::size_t index = 0; index < unit.sources.size(); ++index) {
    texts.push_back(recaller_.recall(unit, index));
    text_bytes_ += joined_text(unit.sources[index].spans).size();
  }
  pending_.push_back({std::move(unit), markup_.size(), std::move(texts)});
  if (text_bytes_ >= translator_.window) flush();
}

void DocumentWriter::flush() {
  ask_model();
  std::string text;
  std::size_t copied = 0;
  for (PendingUnit& pending : pending_) {
    text.append(markup_, copied, pending.place - copied).append(written(pending));
    copied = pending.place;
  }
  write_(encoder_.encode(text.append(markup_, copied)));
  pending_.clear();
  markup_.clear();
  text_bytes_ = 0;
}

void DocumentWriter::ask_model() {
  struct Request {
    RecalledPart& part;
    TranslatedText& text;
    std::size_t source;
  };
  // A text that comes several times is translated once.
  std::vector<SourceSegment> sources;
  std::map<std::string, std::size_t> by_text;
  std::vector<Request> requests;
  const auto request = [&](RecalledPart& part, TranslatedText& text) {
    std::size_t& index = by_text.try_emplace(joined_text(part.source.spans), sources.size()).first->second;
    if (index == sources.size() || sources[index] != part.source) {
      index = sources.size();
      sources.push_back(part.source);
    }
    requests.push_back({part, text, index});
  };
  for (PendingUnit& pending : pending_) {
    for (RecalledText& recalled : pending.texts) {
      for (RecalledPart& part : recalled.parts) {
        if (!part.translation) request(part, recalled.text);
      }
    }
  }
  if (sources.empty()) return;
  const std::vector<Translation> translations = translator_.translate(sources);
  for (const auto& [part, text, source] : requests) {
    const Candidate& best = translations.at(source).best();
    part.translation = best.spans;
    text.score = std::min(text.score, best.mean_score);
    text.flags.insert(text.flags.end(), best.flags.begin(), best.flags.end());
  }
}

std::string DocumentWriter::written(PendingUnit& pending) {
  const DocumentUnit& unit = pending.unit;
  std::vector<TranslatedText> texts;
  std::vector<Segment> translations;
  Flags flags;
  for (std::size_t index = 0; index < pending.texts.size(); ++index) {
    const Segment& source = unit.sources[index].spans;
    TranslatedText& text = texts.emplace_back(std::move(pending.texts[index].text));
    for (RecalledPart& part : pending.texts[index].parts) {
      for (Span& span : *part.translation) append_span(text.spans, std::move(span));
    }
    if (unit.accepts && !unit.accepts(index, text.spans)) {
      text.spans = source;
      text.origin = Origin::model;
      text.flags.push_back(
          {Flag::Kind::untranslated,
           "no translation kept the placeholders or marks as the format demands, so the source was copied."});
    } else if (text.origin == Origin::model && has_letter_outside_codes(source) &&
               !has_letter_outside_codes(text.spans)) {
      text.flags.push_back({Flag::Kind::omission, "the translation has no words, although its source has."});
    } else if (text.origin == Origin::model && count_empty_pairs(text.spans) > count_empty_pairs(source)) {
      text.flags.push_back(
          {Flag::Kind::fallback, "a link or another pair of tags has no words in the translation."});
    }
    if (review_ != nullptr) review_->add(unit.line, unit.context, source, text);
    translations.push_back(text.spans);
    flags.insert(flags.end(), text.flags.begin(), text.flags.end());
  }
  if (std::optional<Flag> flag = width_flag(translations, unit.width)) flags.push_back(std::move(*flag));
  const Origin origin = std::ranges::min(texts, {}, &TranslatedText::origin).origin;
  listener_.translated(unit.line, origin, flags);
  return unit.write(translations, {review_note(texts, flags), origin == Origin::memory});
}

}  // namespace tolk
