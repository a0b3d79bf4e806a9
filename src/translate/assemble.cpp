#include "translate/part_job.h"

#include <algorithm>
#include <utility>

#include "text/unicode.h"
#include "translate/restore/restore.h"

namespace tolk {
namespace {

std::string_view last_text(const Segment& spans) {
  const auto last = std::find_if(spans.rbegin(), spans.rend(),
                                 [](const Span& span) { return span.kind == Span::Kind::text; });
  return last == spans.rend() ? "" : std::string_view(last->text);
}

bool has_line_break_among(const ProtectedSegment& segment, Extent markup) {
  return std::ranges::count(std::span(segment.markup).subspan(markup.begin, markup.size()),
                            Span::Kind::line_break, &Markup::kind) > 0;
}

// The candidates of one rank, from all parts.
Candidate join_parts(const PreparedSegment& prepared, std::span<const PartJob> jobs, std::size_t rank) {
  const ProtectedSegment& segment = prepared.segment;
  Candidate joined = {.flags = prepared.flags};
  Extent text;  // these two lie between the last part and the next
  Extent markup;
  int scored = 0;
  for (const PartJob& job : jobs) {
    const Extent own_markup = segment.markup_in(job.part().extent);
    text.end = job.part().extent.begin;
    markup.end = own_markup.begin;
    if (&job != jobs.data() && is_blank(text.of(segment.text)) && !has_line_break_among(segment, markup) &&
        text.of(segment.text).find('\n') == std::string_view::npos) {
      join_sentences(segment, markup, space_after_sentence(last_text(joined.spans), prepared.target_language),
                     joined.spans);
    } else {
      segment.copy(text, markup, joined.spans);
    }
    text.begin = job.part().extent.end;
    markup.begin = own_markup.end;

    const Candidate& part = job.candidate(rank);
    for (const Span& span : part.spans) append_span(joined.spans, span);
    joined.flags.insert(joined.flags.end(), part.flags.begin(), part.flags.end());
    joined.score += part.score;
    joined.rank_score += part.rank_score;
    joined.mean_score = std::min(joined.mean_score, part.mean_score);
    joined.complete = joined.complete && part.complete;
    scored += job.source().empty() ? 0 : 1;
  }
  segment.copy({text.begin, segment.text.size()}, {markup.begin, segment.markup.size()}, joined.spans);
  joined.rank_score /= std::max(1, scored);
  joined.text = joined_text(joined.spans);
  if (scored > 0 && !prepared.knows_target_language) {
    joined.flags.push_back(
        {Flag::Kind::unknown_language,
         "the model's settings do not name the target language, so this may be in another."});
  }
  return joined;
}

}  // namespace

Translation assemble(const PreparedSegment& prepared, std::span<const PartJob> jobs,
                     const TranslatorOptions& options) {
  Translation translation = {.parts = 0};
  std::size_t ranks = 0;
  for (const PartJob& job : jobs) {
    translation.parts += job.source().empty() ? 0 : 1;
    ranks = std::max(ranks, job.hypotheses().size());
    translation.tokens.insert(translation.tokens.end(), job.tokens().begin(), job.tokens().end());
    translation.alignment.append(job.alignment());
  }
  // Different pieces can spell the same text, which is then listed once. Samples must keep their counts.
  const bool keeps_repeats = options.sampling && options.mbr == 0;
  std::vector<Candidate>& candidates = translation.candidates;
  candidates.push_back(join_parts(prepared, jobs, 0));
  for (std::size_t rank = 1; rank < ranks && std::ssize(candidates) < options.n_best; ++rank) {
    Candidate candidate = join_parts(prepared, jobs, rank);
    if (keeps_repeats || std::ranges::count(candidates, candidate.text, &Candidate::text) == 0)
      candidates.push_back(std::move(candidate));
  }
  return translation;
}

}  // namespace tolk
