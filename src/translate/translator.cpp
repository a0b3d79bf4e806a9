#include "translate/translator.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "base/jobs.h"
#include "data/batches.h"
#include "data/encoded_pairs.h"
#include "text/unicode.h"
#include "translate/part_job.h"
#include "translate/part_search.h"

namespace tolk {
namespace {

// Replaces each job that has cut its part by one new job for each smaller part.
void replace_cut_jobs(const JobSettings& settings, PreparedSegment& prepared, std::vector<PartJob>& jobs) {
  if (std::ranges::none_of(jobs, [](const PartJob& job) { return job.replacements().has_value(); })) return;
  std::vector<PartJob> replaced;
  for (PartJob& job : jobs) {
    if (!job.replacements()) {
      replaced.push_back(std::move(job));
      continue;
    }
    prepared.flags.insert(prepared.flags.end(), job.flags().begin(), job.flags().end());
    for (const Part part : *job.replacements()) replaced.emplace_back(settings, prepared, part);
  }
  jobs = std::move(replaced);
}

}  // namespace

TranslatorOptions translator_options(const ModelConfig& config, int threads) {
  return {.decoding = config.decoding,
          .longest_source = config.longest_source,
          .threads = threads,
          .split_sentences = config.split_sentences,
          .languages = {config.source_language, config.target_language},
          .protect = true,
          .reads_placeholders = config.reads_placeholders,
          .tasks = config.tasks,
          .shortlist = config.shortlist};
}

Translator::Translator(Ensemble ensemble, Vocabularies vocabularies, const TranslatorOptions& options)
    : contexts_(options.threads) {
  JobSettings settings = {std::move(ensemble), std::move(vocabularies), options};
  settings.options.longest_source =
      std::min(options.longest_source, settings.ensemble.max_source_tokens() - 1);
  settings_ = std::make_unique<const JobSettings>(std::move(settings));
  for (int arena = 0; arena < options.threads; ++arena)
    segmenters_.emplace_back(settings_->vocabularies, settings_->options);
}

Translator::Translator(Translator&&) noexcept = default;
Translator::~Translator() = default;

const TranslatorOptions& Translator::options() const { return settings_->options; }

std::vector<Translation> Translator::translate(std::span<const std::string> lines, std::size_t first_line) {
  const bool protect = settings_->options.protect;
  std::vector<SourceSegment> sources(lines.size());
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = trim(lines[index]);
    append_text(sources[index].spans, protect && has_line_break(line) ? line_breaks_to_spaces(line) : line);
  }
  std::vector<Translation> translations = translate_all(sources, first_line);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    for (Candidate& candidate : translations[index].candidates) {
      // A line with nothing to translate comes back whole.
      if (translations[index].parts == 0 && !candidate.text.empty() && candidate.text == trim(lines[index]))
        candidate.text = lines[index];
      if (has_line_break(candidate.text)) candidate.text = line_breaks_to_spaces(candidate.text);
    }
  }
  return translations;
}

std::vector<Translation> Translator::translate_segments(std::span<const SourceSegment> sources) {
  return translate_all(sources, std::nullopt);
}

std::vector<Translation> Translator::translate_all(std::span<const SourceSegment> sources,
                                                   std::optional<std::size_t> first_line) {
  const int threads = sources.size() > 1 ? settings_->options.threads : 1;
  std::vector<std::optional<PreparedSegment>> prepared(sources.size());
  std::vector<std::vector<PartJob>> jobs(sources.size());
  run_jobs(threads, sources.size(), [&](int arena, std::size_t index) {
    PreparedSegment& segment = prepared[index].emplace(segmenters_[arena].prepare(sources[index]));
    if (first_line) segment.line = *first_line + index;
    for (const Part part : segment.parts) jobs[index].emplace_back(*settings_, segment, part);
  });
  while (true) {
    std::vector<PartJob*> open;
    for (std::size_t index = 0; index < sources.size(); ++index) {
      replace_cut_jobs(*settings_, *prepared[index], jobs[index]);
      for (PartJob& job : jobs[index]) {
        if (!job.is_finished()) open.push_back(&job);
      }
    }
    if (open.empty()) break;
    search(open);
    finish(open);
  }
  std::vector<Translation> translations;
  for (std::size_t index = 0; index < sources.size(); ++index)
    translations.push_back(assemble(*prepared[index], jobs[index], settings_->options));
  return translations;
}

void Translator::search(std::vector<PartJob*> jobs) {
  const TranslatorOptions& options = settings_->options;
  if (options.shortlist && !options.sampling && settings_->ensemble.models().size() == 1) {
    attempt(jobs, Masking::readable, options.shortlist.get());
    std::erase_if(jobs, [](PartJob* job) { return !job->discard_if_lacking(); });
  }
  for (const Masking masking : {Masking::readable, Masking::stand_ins, Masking::hidden})
    attempt(jobs, masking, nullptr);
}

void Translator::attempt(std::span<PartJob* const> jobs, Masking masking, const Shortlist* shortlist) {
  const TranslatorOptions& options = settings_->options;
  std::vector<char> starts(jobs.size());
  run_jobs(jobs.size() > 1 ? options.threads : 1, jobs.size(), [&](int arena, std::size_t index) {
    starts[index] = static_cast<char>(jobs[index]->start_attempt(masking, segmenters_[arena]));
  });
  std::vector<PartJob*> open;
  Sentences sizes;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (starts[index] == 0) continue;
    open.push_back(jobs[index]);
    sizes.add(static_cast<int>(jobs[index]->next_source().size()));
  }
  // With many samples of each sentence a batch has fewer sentences, to take no more memory than a beam does.
  constexpr int wide_beam = 8;
  const int shrink = options.sampling ? std::max(1, options.hypotheses() / wide_beam) : 1;
  const int batch_tokens = std::max(1, options.batch_tokens / shrink);
  for_each_batch(sizes, batch_tokens, options.threads, [&](int arena, const Batch& batch) {
    std::vector<PartJob*> chosen;
    for (const int index : batch) chosen.push_back(open[index]);
    search_parts(contexts_[arena], *settings_, chosen, shortlist);
  });
}

void Translator::finish(std::span<PartJob* const> jobs) {
  Sentences sizes;
  for (const PartJob* job : jobs) sizes.add(std::max(1, static_cast<int>(job->source().size())));
  for_each_batch(sizes, settings_->options.batch_tokens, settings_->options.threads,
                 [&](int arena, const Batch& batch) {
                   std::vector<PartJob*> chosen;
                   for (const int index : batch) chosen.push_back(jobs[index]);
                   for (PartJob* job : chosen) job->repair(contexts_[arena], segmenters_[arena]);
                   inflect(contexts_[arena], chosen);
                   for (PartJob* job : chosen) job->finish(contexts_[arena], segmenters_[arena]);
                 });
}

// Runs constrained decoding on the hypotheses in which glossary terms replaced words, to inflect their
// neighbours.
void Translator::inflect(Context& ctx, std::span<PartJob* const> jobs) const {
  // An article must stay in the beam until its noun tells whether it fits.
  constexpr int beam = 8;
  std::vector<PartJob::CheckedHypothesis*> hypotheses;
  Tokens source;
  std::vector<int> limits;
  std::vector<const Constraint*> constraints;
  for (PartJob* job : jobs) {
    for (PartJob::CheckedHypothesis& checked : job->hypotheses()) {
      if (!checked.inflection) continue;
      hypotheses.push_back(&checked);
      source.add(job->source());
      limits.push_back(checked.inflection->limit());
      constraints.push_back(checked.inflection.get());
    }
  }
  const Vocabulary& target = settings_->vocabularies.target;
  // All hypotheses have the same words, so a length penalty would only favour odd spellings.
  const SearchOptions search = {
      .bos_id = target.bos_id(), .eos_id = target.eos_id(), .beam = beam, .length_penalty = 0};
  auto found = beam_search(ctx, settings_->ensemble, source, limits, search, constraints);
  for (std::size_t index = 0; index < hypotheses.size(); ++index) {
    if (found[index].empty()) continue;
    PartJob::CheckedHypothesis& checked = *hypotheses[index];
    Hypothesis& best = checked.hypothesis =
        std::move(found[index][checked.inflection->apply_best(found[index], checked.words)]);
    best.rank_score =
        best.log_probability / std::pow(best.ids.size() + 1, settings_->options.decoding.length_penalty);
  }
}

std::vector<double> Translator::score(TextPairs pairs) {
  const Vocabularies& vocabularies = settings_->vocabularies;
  const TranslatorOptions& options = settings_->options;
  for (TextPair& pair : pairs) pair = {normalised_sentence(pair.source), to_nfc(pair.target)};
  const EncodedPairs encoded = encode_pairs(pairs, vocabularies.source, vocabularies.target, options.threads);
  Sentences sizes;
  for (int index = 0; index < encoded.size(); ++index) {
    sizes.add(std::max(encoded.source.sentences.length(index), encoded.target.sentences.length(index)));
  }
  std::vector<double> scores(pairs.size());
  for_each_batch(sizes, options.batch_tokens, options.threads, [&](int arena, const Batch& batch) {
    Context& ctx = contexts_[arena];
    PairBatch forced;
    for (const int index : batch) {
      forced.add(encoded.source[index], encoded.target[index], vocabularies.target.bos_id());
    }
    const Arena::Scope scope(ctx);
    const std::span<const float> terms = settings_->ensemble.log_probabilities(ctx, forced);
    const Sentences& targets = forced.target_input.sentences;
    for (int place = 0; place < targets.count(); ++place) {
      scores[batch[place]] =
          std::accumulate(terms.begin() + targets.begin(place), terms.begin() + targets.end(place), 0.0);
    }
  });
  return scores;
}

}  // namespace tolk
