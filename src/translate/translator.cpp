#include "translate/translator.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/jobs.h"
#include "data/batches.h"
#include "data/encoded.h"
#include "text/unicode.h"
#include "translate/draft.h"
#include "translate/forced.h"
#include "translate/one_line.h"

namespace tolk {
namespace {

bool has_fallback(const Passage& passage) {
  return std::ranges::count(passage.spans, Role::word, &Span::role) > 0;
}

// A model that had its words forced on it against its will writes nonsense around them.
bool is_strained(const Hypothesis& found, double length_penalty) {
  constexpr double least_mean_log_probability = -2.5;
  return found.rank_score * std::pow(found.ids.size() + 1, length_penalty - 1) < least_mean_log_probability;
}

}  // namespace

// One part of a line, and what became of it.
struct Translator::Job {
  SourcePart source;
  std::unique_ptr<Draft> draft;  // of the last attempt, if the part needs a check
  Attempt attempt = Attempt::free;
  std::vector<Candidate> candidates;  // none until an attempt succeeds
  std::vector<ChosenToken> tokens;
  WordAlignment alignment;
};

TranslatorOptions translator_options(const ModelConfig& config, int threads) {
  return {.decoding = config.decoding,
          .longest_source = config.longest_source,
          .threads = threads,
          .split_sentences = config.split_sentences,
          .languages = {config.source_language, config.target_language},
          .protect = true};
}

Translator::Translator(Ensemble ensemble, Vocabularies vocabularies, const TranslatorOptions& options)
    : ensemble_(std::move(ensemble)),
      vocabularies_(std::move(vocabularies)),
      options_(options),
      contexts_(options.threads) {
  const CutOptions cutting = {.longest = std::min(options.longest_source, ensemble_.max_source_tokens() - 1),
                              .split_sentences = options.split_sentences,
                              .protect = options.protect,
                              .glossary = options.glossary,
                              .languages = options.languages};
  for (int worker = 0; worker < options.threads; ++worker) cutters_.emplace_back(vocabularies_, cutting);
}

std::vector<CutLine> Translator::cut_lines(std::span<const std::string> lines) {
  std::vector<CutLine> cut(lines.size());
  run_jobs(lines.size() > 1 ? options_.threads : 1, lines.size(),
           [&](int worker, std::size_t line) { cut[line] = cutters_[worker].cut(lines[line]); });
  return cut;
}

std::vector<Translation> Translator::translate(std::span<const std::string> lines) {
  std::vector<CutLine> cut = cut_lines(lines);
  std::vector<Job> jobs;
  for (CutLine& line : cut) {
    for (SourcePart& part : line.parts) jobs.push_back({.source = std::move(part)});
  }
  for (const Attempt attempt : {Attempt::free, Attempt::guided, Attempt::fallback}) {
    std::vector<Job*> open;
    for (Job& job : jobs) {
      if (!job.source.ids.empty() && job.candidates.empty() && prepare(job, attempt)) open.push_back(&job);
    }
    if (!open.empty()) attempt_all(open, attempt);
  }

  std::vector<Translation> translations;
  std::span<const Job> rest = jobs;
  for (CutLine& line : cut) {
    translations.push_back({.parts = 0, .too_long = line.too_long, .unreadable = std::move(line.unreadable)});
    assemble(rest.first(line.parts.size()), translations.back());
    rest = rest.subspan(line.parts.size());
  }
  return translations;
}

// Says whether the attempt can be made.
bool Translator::prepare(Job& job, Attempt attempt) const {
  SourcePart& part = job.source;
  job.attempt = attempt;
  if (part.passage.spans.empty()) return attempt == Attempt::free;
  if (attempt == Attempt::fallback && !has_fallback(part.passage)) return false;
  job.draft = std::make_unique<Draft>(part.passage, attempt, vocabularies_);
  if (attempt == Attempt::free) return true;
  const std::vector<int> ids = vocabularies_.source.encode(job.draft->source());
  part.ids.erase(part.ids.begin() + part.opening, part.ids.end() - 1);
  part.ids.insert(part.ids.end() - 1, ids.begin(), ids.end());
  return !ids.empty() && std::ssize(part.ids) <= ensemble_.max_source_tokens();
}

void Translator::attempt_all(std::span<Job* const> jobs, Attempt attempt) {
  const OneLine one_line(vocabularies_.target);
  const SearchOptions search = {.start_id = vocabularies_.target.start_id(),
                                .end_id = vocabularies_.target.end_id(),
                                .beam = options_.decoding.beam,
                                .length_penalty = options_.decoding.length_penalty,
                                .constraint = &one_line};
  Sentences sizes;
  for (const Job* job : jobs) sizes.add(static_cast<int>(job->source.ids.size()));
  for_each_batch(sizes, options_.batch_tokens, options_.threads, [&](int worker, const Batch& batch) {
    std::vector<Job*> chosen;
    for (const int index : batch) chosen.push_back(jobs[index]);
    translate_batch(contexts_[worker], chosen, search, attempt);
  });
}

void Translator::translate_batch(Context& ctx, std::span<Job* const> jobs, const SearchOptions& search,
                                 Attempt attempt) const {
  Tokens source;
  std::vector<int> limits;
  std::vector<const Goal*> goals;
  for (const Job* job : jobs) {
    source.add(job->source.ids);
    int pieces = job->source.pieces();
    if (attempt != Attempt::free) {
      goals.push_back(&job->draft->goal());
      // A target term can be far longer than its source.
      for (const Phrase& phrase : goals.back()->phrases()) pieces += static_cast<int>(phrase.ids.size()) / 2;
    }
    limits.push_back(options_.decoding.limit(pieces));
  }
  std::vector<std::vector<Hypothesis>> found = beam_search(ctx, ensemble_, source, limits, search, goals);
  for (std::size_t place = 0; place < jobs.size(); ++place)
    accept(ctx, *jobs[place], std::move(found[place]));
}

// Makes candidates of the hypotheses that lack nothing.
void Translator::accept(Context& ctx, Job& job, std::vector<Hypothesis> found) const {
  const Draft* draft = job.draft.get();
  if (draft != nullptr) {
    std::erase_if(found, [&](const Hypothesis& one) { return draft->goal().missing(one.ids, true) != 0; });
  }
  if (found.empty()) return;
  if (job.attempt == Attempt::guided && has_fallback(job.source.passage) &&
      is_strained(found.front(), options_.decoding.length_penalty))
    return;
  if (options_.n_best == 1) found.resize(1);
  for (const auto& [ids, score, rank_score, complete] : found) {
    const PieceLinks links =
        draft != nullptr && draft->needs_links()
            ? link_pieces(ctx, ensemble_.front(), vocabularies_, job.source.ids, job.source.opening, ids)
            : PieceLinks();
    job.candidates.push_back({draft != nullptr ? draft->render(ids, links, options_.languages.target)
                                               : vocabularies_.target.decode(ids),
                              score, rank_score, complete,
                              std::ranges::count(ids, vocabularies_.target.unknown_id()) > 0});
  }
  if (options_.tokens || options_.alignment) explain(ctx, job, found.front().ids);
  job.draft.reset();
}

// Going over the winner again is cheaper than keeping these for every hypothesis of the search.
void Translator::explain(Context& ctx, Job& job, std::span<const int> ids) const {
  const Vocabulary& vocabulary = vocabularies_.target;
  AttentionRecord record;
  std::vector<double> probabilities;
  if (options_.alignment) {
    probabilities = force_translation(ctx, ensemble_.front(), vocabulary, job.source.ids, ids, &record);
    job.alignment = align_words(record, job.source.ids, job.source.opening, ids, vocabularies_);
  }
  if (!options_.tokens) return;
  if (probabilities.empty() || ensemble_.models().size() > 1)
    probabilities = force_translation(ctx, ensemble_, vocabulary, job.source.ids, ids, nullptr);
  for (std::size_t place = 0; place < probabilities.size(); ++place) {
    const int id = place < ids.size() ? ids[place] : vocabulary.end_id();
    job.tokens.push_back({id, vocabulary.piece(id), probabilities[place]});
  }
}

// The candidates of one rank, from all parts of a line. A part that has fewer gives its last.
Candidate Translator::join(std::span<const Job> jobs, std::size_t rank) const {
  Candidate joined;
  int scored = 0;
  for (const Job& job : jobs) {
    const Passage& passage = job.source.passage;
    Candidate part = {job.candidates.empty() ? joined_text(passage.spans) : ""};
    if (!job.candidates.empty()) {
      part = job.candidates[std::min(rank, job.candidates.size() - 1)];
      ++scored;
    }
    const std::string text = passage.before + part.text + passage.after;
    if (passage.glued) {
      joined.text += text;
    } else {
      append_sentence(joined.text, text, options_.languages.target);
    }
    joined.score += part.score;
    joined.rank_score += part.rank_score;
    joined.complete = joined.complete && part.complete;
    joined.has_gap = joined.has_gap || part.has_gap;
  }
  joined.rank_score /= std::max(1, scored);
  if (has_line_break(joined.text)) joined.text = line_breaks_to_spaces(joined.text);
  return joined;
}

void Translator::assemble(std::span<const Job> jobs, Translation& translation) const {
  std::size_t ranks = 0;
  for (const Job& job : jobs) {
    if (job.source.ids.empty()) continue;
    ++translation.parts;
    ranks = std::max(ranks, job.candidates.size());
    translation.tokens.insert(translation.tokens.end(), job.tokens.begin(), job.tokens.end());
    translation.alignment.append(job.alignment);
    translation.untranslated = translation.untranslated || job.candidates.empty();
    if (job.candidates.empty() || job.attempt != Attempt::fallback) continue;
    for (const Span& span : job.source.passage.spans) {
      if (span.role == Role::word) translation.unplaced.push_back(span.text);
    }
  }
  // Different pieces can spell the same text, which is then listed once.
  std::vector<Candidate>& candidates = translation.candidates;
  candidates.push_back(join(jobs, 0));
  for (std::size_t rank = 1; rank < ranks && std::ssize(candidates) < options_.n_best; ++rank) {
    Candidate candidate = join(jobs, rank);
    if (std::ranges::count(candidates, candidate.text, &Candidate::text) == 0) {
      candidates.push_back(std::move(candidate));
    }
  }
}

std::vector<double> Translator::score(TextPairs pairs) {
  for (TextPair& pair : pairs) pair = {sentence_form(pair.source), to_nfc(pair.target)};
  const EncodedPairs encoded =
      encode_pairs(pairs, vocabularies_.source, vocabularies_.target, options_.threads);
  Sentences sizes;
  for (int index = 0; index < encoded.size(); ++index) {
    sizes.add(std::max(encoded.source.sentences.length(index), encoded.target.sentences.length(index)));
  }
  std::vector<double> scores(pairs.size());
  for_each_batch(sizes, options_.batch_tokens, options_.threads, [&](int worker, const Batch& batch) {
    Context& ctx = contexts_[worker];
    PairBatch forced;
    for (const int index : batch) {
      forced.add(encoded.source[index], encoded.target[index], vocabularies_.target.start_id());
    }
    const Worker::Scope scope(ctx);
    const std::span<const float> terms = ensemble_.log_probabilities(ctx, forced);
    const Sentences& targets = forced.target_input.sentences;
    for (int place = 0; place < targets.count(); ++place) {
      scores[batch[place]] =
          std::accumulate(terms.begin() + targets.begin(place), terms.begin() + targets.end(place), 0.0);
    }
  });
  return scores;
}

}  // namespace tolk
