#include "translate/memory/sentence_segments.h"

#include <algorithm>
#include <string>

#include "text/extent.h"
#include "text/markup/tags.h"

namespace tolk {
namespace {

// What the splitter reads for a span. A placeholder looks like a name.
std::string_view words_of(const Span& span) {
  if (span.kind == Span::Kind::text) return span.text;
  if (span.kind == Span::Kind::placeholder) return "Xxx";
  return span.kind == Span::Kind::opening || span.kind == Span::Kind::closing ||
                 span.kind == Span::Kind::marker
             ? ""
             : " ";
}

}  // namespace

std::vector<Segment> split_at_sentences(const Segment& segment, SentenceSplitter& splitter) {
  std::string text;
  for (const Span& span : segment) text += words_of(span);
  // The codes of a plain string are not known yet, and the tags or the branches of one must stay together.
  if (text.find("</") < text.size() || text.find("[/") < text.size() ||
      text.find(", plural,") < text.size() || text.find(", select") < text.size() ||
      std::ranges::count(segment, Span::Kind::cue_break, &Span::kind) > 0)
    return {segment};
  std::vector<std::size_t> cuts;
  for (const std::string_view sentence : splitter.split(text))
    cuts.push_back(extent_in(text, sentence).begin);
  if (cuts.size() < 2) return {segment};

  Segment paired = segment;
  pair_tags(paired);
  std::vector<Segment> sentences(1);
  auto cut = cuts.begin() + 1;
  std::size_t at = 0;
  int depth = 0;
  for (std::size_t index = 0; index < segment.size(); ++index) {
    const Span& span = segment[index];
    const std::size_t end = at + words_of(span).size();
    std::size_t done = 0;
    for (; cut != cuts.end() && (*cut < end || (*cut == at && depth == 0)); ++cut) {
      if (depth > 0 || (span.kind != Span::Kind::text && *cut != at)) continue;
      append_text(sentences.back(), std::string_view(span.text).substr(done, *cut - at - done));
      done = *cut - at;
      sentences.emplace_back();
    }
    append_span(sentences.back(),
                span.kind == Span::Kind::text ? Span{.text = span.text.substr(done)} : span);
    depth += paired[index].kind == Span::Kind::opening   ? 1
             : paired[index].kind == Span::Kind::closing ? -1
                                                         : 0;
    at = end;
  }
  return sentences;
}

}  // namespace tolk
