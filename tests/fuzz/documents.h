#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "fuzz/fuzz.h"
#include "text/unicode.h"
#include "translate/documents/document_text.h"
#include "translate/documents/source_document.h"

namespace tolk {

// A stand-in for the model. If `swapped`, it swaps the halves of each text and puts characters that need
// escaping between them. Otherwise it copies.
inline TranslateSegments fuzz_translator(bool swapped) {
  return [swapped](std::span<const SourceSegment> sources) {
    std::vector<Translation> translations;
    for (const SourceSegment& source : sources) {
      Segment spans = source.spans;
      for (Span& span : spans) {
        const std::size_t middle = span.text.find(' ', span.text.size() / 2);
        if (swapped && span.kind == Span::Kind::text && middle < span.text.size())
          span.text = span.text.substr(middle) + " <&\"\\ " + span.text.substr(0, middle);
      }
      translations.push_back({.candidates = {{.spans = std::move(spans)}}});
    }
    return translations;
  };
}

inline std::string fuzz_translation(const std::string& name, std::string_view bytes, bool swapped) {
  std::string output;
  SourceDocument(fuzz_file(name, bytes), {.target_language = "pl", .redo = swapped})
      .translate(fuzz_translator(swapped), 100, [&](std::string_view part) { output += part; });
  return output;
}

// Returns how many units the translated document has.
inline std::size_t check_translation_is_read(const std::string& name, std::string_view bytes) {
  const std::string output = fuzz_translation(name, bytes, true);
  try {
    return SourceDocument(fuzz_file(name, output), {}).units();
  } catch (const Error& error) {
    fuzz_check(false, std::string("a translated document can be read, but ") + error.what());
    throw;
  }
}

// For the formats that promise to change nothing but text.
inline void check_page(FileFormat format, std::string_view bytes) {
  const DocumentOptions options = {.encoding = "UTF-8", .format = format, .columns = {"en"}};
  const std::string same = translate_document_text(bytes, options, fuzz_translator(false)).text;
  // Other encodings can have several spellings of one text, and JSON Lines may get LF for a lone CR.
  if (is_valid_utf8(bytes) && (format != FileFormat::jsonl || bytes.find('\r') == std::string_view::npos))
    fuzz_check(same == bytes, "an untranslated page is unchanged");
  const std::string output = translate_document_text(bytes, options, fuzz_translator(true)).text;
  try {
    if (format == FileFormat::json || format == FileFormat::jsonl)
      translate_document_text(output, options, fuzz_translator(false));
  } catch (const Error& error) {
    fuzz_check(false, std::string("translated JSON can be read, but ") + error.what());
  }
  if (format == FileFormat::jsonl)
    translate_document_text(bytes, {.format = format, .columns = {"en", "de"}}, fuzz_translator(true));
  if (format == FileFormat::html) translate_document_text(bytes, {.format = format}, fuzz_translator(true));
}

}  // namespace tolk
