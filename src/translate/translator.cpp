#include "translate/translator.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/jobs.h"
#include "data/batches.h"
#include "data/encoded.h"
#include "text/unicode.h"
#include "translate/forced.h"
#include "translate/one_line.h"

namespace tolk {

// One part of a line, and what became of it.
struct Translator::Job {
  SourcePart source;
  std::vector<Hypothesis> hypotheses;
  std::vector<ChosenToken> tokens;
  WordAlignment alignment;
};

TranslatorOptions translator_options(const ModelConfig& config, int threads) {
  return {.decoding = config.decoding,
          .longest_source = config.longest_source,
          .threads = threads,
          .split_sentences = config.split_sentences,
          .languages = {config.source_language, config.target_language}};
}

Translator::Translator(const Model& model, Vocabularies vocabularies, const TranslatorOptions& options)
    : model_(model), vocabularies_(std::move(vocabularies)), options_(options), contexts_(options.threads) {
  for (int worker = 0; worker < options.threads; ++worker) {
    cutters_.emplace_back(
        vocabularies_.source, std::min(options.longest_source, model.max_source_tokens() - 1),
        options.split_sentences ? std::make_optional<SentenceSplitter>(options.languages.source)
                                : std::nullopt);
  }
}

std::vector<CutLine> Translator::cut_lines(std::span<const std::string> lines) {
  std::vector<CutLine> cut(lines.size());
  run_jobs(lines.size() > 1 ? options_.threads : 1, lines.size(),
           [&](int worker, std::size_t line) { cut[line] = cutters_[worker].cut(lines[line]); });
  return cut;
}

std::vector<Translation> Translator::translate(std::span<const std::string> lines) {
  std::vector<Translation> translations;
  std::vector<Job> jobs;
  Sentences sizes;
  for (CutLine& cut : cut_lines(lines)) {
    translations.push_back({.parts = static_cast<int>(cut.parts.size()),
                            .too_long = cut.too_long,
                            .unreadable = std::move(cut.unreadable)});
    for (SourcePart& part : cut.parts) {
      sizes.add(static_cast<int>(part.ids.size()));
      jobs.push_back({.source = std::move(part)});
    }
  }

  const OneLine one_line(vocabularies_.target);
  const SearchOptions search = {.start_id = vocabularies_.target.start_id(),
                                .end_id = vocabularies_.target.end_id(),
                                .beam = options_.decoding.beam,
                                .length_penalty = options_.decoding.length_penalty,
                                .constraint = &one_line};
  for_each_batch(sizes, options_.batch_tokens, options_.threads, [&](int worker, const Batch& batch) {
    std::vector<Job*> chosen;
    for (const int index : batch) chosen.push_back(&jobs[index]);
    translate_batch(contexts_[worker], chosen, search);
  });

  std::span<const Job> rest = jobs;
  for (Translation& translation : translations) {
    assemble(rest.first(translation.parts), translation);
    rest = rest.subspan(translation.parts);
  }
  return translations;
}

void Translator::translate_batch(Context& ctx, std::span<Job* const> jobs,
                                 const SearchOptions& search) const {
  Tokens source;
  std::vector<int> limits;
  for (const Job* job : jobs) {
    source.add(job->source.ids);
    limits.push_back(options_.decoding.limit(job->source.pieces()));
  }
  std::vector<std::vector<Hypothesis>> found = beam_search(ctx, model_, source, limits, search);
  for (std::size_t place = 0; place < jobs.size(); ++place) {
    jobs[place]->hypotheses = std::move(found[place]);
    if (options_.tokens || options_.alignment) explain(ctx, *jobs[place]);
  }
}

// Going over the winner again is cheaper than keeping these for every hypothesis of the search.
void Translator::explain(Context& ctx, Job& job) const {
  const Vocabulary& vocabulary = vocabularies_.target;
  const std::vector<int>& ids = job.hypotheses.at(0).ids;
  AttentionRecord record;
  const std::vector<double> probabilities =
      force_translation(ctx, model_, vocabulary, job.source.ids, ids, options_.alignment ? &record : nullptr);
  if (options_.alignment)
    job.alignment = align_words(record, job.source.ids, job.source.opening, ids, vocabularies_);
  if (!options_.tokens) return;
  for (std::size_t place = 0; place < probabilities.size(); ++place) {
    const int id = place < ids.size() ? ids[place] : vocabulary.end_id();
    job.tokens.push_back({id, vocabulary.piece(id), probabilities[place]});
  }
}

// The hypotheses of one rank, from all parts of a line.
Candidate Translator::join(std::span<const Job> jobs, std::size_t rank) const {
  Candidate joined;
  for (const Job& job : jobs) {
    const Hypothesis& hypothesis = job.hypotheses.at(rank);
    append_sentence(joined.text, vocabularies_.target.decode(hypothesis.ids), options_.languages.target);
    joined.score += hypothesis.log_probability;
    joined.rank_score += hypothesis.rank_score / static_cast<double>(jobs.size());
    joined.complete = joined.complete && hypothesis.complete;
  }
  return joined;
}

void Translator::assemble(std::span<const Job> jobs, Translation& translation) const {
  std::size_t ranks = jobs.empty() ? 0 : jobs.front().hypotheses.size();
  for (const Job& job : jobs) {
    ranks = std::min(ranks, job.hypotheses.size());
    translation.tokens.insert(translation.tokens.end(), job.tokens.begin(), job.tokens.end());
    translation.alignment.append(job.alignment);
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
  for (TextPair& pair : pairs) pair.source = std::string(trim(pair.source));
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
    const std::span<const float> terms = model_.log_probabilities(ctx, forced);
    const Sentences& targets = forced.target_input.sentences;
    for (int place = 0; place < targets.count(); ++place) {
      scores[batch[place]] =
          std::accumulate(terms.begin() + targets.begin(place), terms.begin() + targets.end(place), 0.0);
    }
  });
  return scores;
}

}  // namespace tolk
