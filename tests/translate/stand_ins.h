#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "translate/documents/document_text.h"

// Stand-ins for the Translator, for tests of what readers and writers do with any translation.
namespace tolk {

inline TranslateSegments for_each_segment(const std::function<Segment(Segment)>& change) {
  return [change](std::span<const SourceSegment> sources) {
    std::vector<Translation> translations;
    for (const SourceSegment& source : sources)
      translations.push_back({.candidates = {{.mean_score = -0.25, .spans = change(source.spans)}}});
    return translations;
  };
}

inline Segment in_capitals(Segment spans) {
  for (Span& span : spans) {
    if (span.kind != Span::Kind::text) continue;
    for (char& byte : span.text) byte = static_cast<char>(std::toupper(static_cast<unsigned char>(byte)));
  }
  return spans;
}

inline std::string with_changes(std::string text,
                                const std::vector<std::pair<std::string, std::string>>& changes) {
  for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
  return text;
}

}  // namespace tolk
