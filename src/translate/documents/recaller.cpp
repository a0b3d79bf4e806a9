#include "translate/documents/recaller.h"

#include <utility>

#include "translate/documents/review_file.h"
#include "translate/memory/memory_text.h"
#include "translate/memory/sentence_segments.h"

namespace tolk {

RecalledText Recaller::recall(const DocumentUnit& unit, std::size_t index) {
  const SourceSegment& source = unit.sources[index];
  RecalledText recalled = {.parts = {{source}}};
  const auto with = [&](Segment translation, Origin origin, const std::string& file) {
    recalled.parts.front().translation = std::move(translation);
    recalled.text.origin = origin;
    recalled.text.file = file;
    return std::move(recalled);
  };
  // Many projects start a new language as a copy of the source.
  if (const auto value = kept_.values.find(unit.context);
      value != kept_.values.end() && value->second != joined_text(source.spans))
    return with({{.text = value->second}}, Origin::kept, kept_.file);

  MemoryQuery query = {
      .source = source.spans,
      .context = unit.context,
      .plural_form = unit.plural_forms.empty() ? std::nullopt : std::optional(unit.plural_forms[index])};
  if (unit.accepts)
    query.accepts = [&](const Segment& translation) { return unit.accepts(index, translation); };
  for (const Memory* memory : {&own_, translator_.memory}) {
    if (memory == nullptr || memory->empty()) continue;
    MemoryMatch match = memory->find(query);
    recalled.text.flags.insert(recalled.text.flags.end(), match.flags.begin(), match.flags.end());
    if (match.translation)
      return with(std::move(*match.translation), Origin::memory, memory == &own_ ? "this file" : match.file);
  }
  if (takes_drafts_) {
    std::optional<Segment> draft = translator_.review->draft(unit.context, source.spans);
    if (draft && query.fit_of(*draft) != CodeMatch::other) return with(std::move(*draft), Origin::draft, "");
  }
  // A format string's directives, and a plural's count, belong to the whole message.
  if (translator_.memory != nullptr && !translator_.memory->empty() && source.syntax.empty() && !source.count)
    recall_sentences(recalled);
  return recalled;
}

void Recaller::recall_sentences(RecalledText& recalled) {
  if (!splitter_) splitter_.emplace(translator_.source_language);
  const SourceSegment& source = recalled.parts.front().source;
  std::vector<Segment> sentences = split_at_sentences(source.spans, *splitter_);
  if (sentences.size() < 2) return;
  std::vector<RecalledPart> parts;
  TranslatedText& text = recalled.text;
  for (Segment& sentence : sentences) {
    MemoryMatch match = translator_.memory->find({.source = sentence});
    text.flags.insert(text.flags.end(), match.flags.begin(), match.flags.end());
    if (match.translation && text.sentences++ == 0) text.file = match.file;
    parts.push_back({{.spans = std::move(sentence),
                      .in_document = source.in_document,
                      .may_have_access_keys = source.may_have_access_keys},
                     std::move(match.translation)});
  }
  if (text.sentences == parts.size()) text.origin = Origin::memory;
  if (text.sentences > 0) recalled.parts = std::move(parts);
}

}  // namespace tolk
