#include "translate/translator.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <utility>

#include "base/threads.h"
#include "data/batches.h"
#include "data/encoded.h"
#include "search/beam_search.h"
#include "text/unicode.h"
#include "translate/one_line.h"
#include "translate/parts.h"

namespace tolk {
namespace {

using Hypotheses = std::vector<Hypothesis>;

// Sentences of similar length finish together. The longest come first, so that no thread is left with a
// slow batch at the end, and a small job is still spread over all threads.
std::vector<Batch> batches_by_length(const Sentences& sentences, int batch_tokens, int threads) {
  std::vector<int> order(sentences.count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int index) { return sentences.length(index); });
  Sentences sorted;
  for (const int index : order) sorted.add(sentences.length(index));

  std::vector<Batch> batches = ordered_batches(sorted, std::min(batch_tokens, sorted.rows() / threads + 1));
  for (Batch& batch : batches) {
    for (int& index : batch) index = order[index];
  }
  return batches;
}

void for_each_batch(const Sentences& sentences, int batch_tokens, std::span<Context> contexts,
                    const std::function<void(Context&, const Batch&)>& work) {
  if (sentences.count() == 0) return;
  const std::vector<Batch> batches =
      batches_by_length(sentences, batch_tokens, static_cast<int>(contexts.size()));
  std::atomic<std::size_t> next = 0;
  run_workers(static_cast<int>(std::min(contexts.size(), batches.size())), [&](int worker) {
    for (std::size_t batch = next++; batch < batches.size(); batch = next++)
      work(contexts[worker], batches[batch]);
  });
}

// Adds what the model is to read of `line` to `parts`, and returns how many parts that is.
int add_parts(std::string_view line, const Vocabulary& vocabulary, int longest, Tokens& parts) {
  const std::vector<int> ids = vocabulary.encode(trim(line));
  int count = 0;
  for (const std::span<const int> part : cut_into_parts(ids, longest, vocabulary)) {
    if (is_blank(vocabulary.decode(part))) continue;
    std::vector<int> marked(part.begin(), part.end());
    marked.push_back(vocabulary.end_id());
    parts.add(marked);
    ++count;
  }
  return count;
}

// The hypotheses of one rank, from all parts of a line.
Candidate join_parts(std::span<const Hypotheses> parts, std::size_t rank, const Vocabulary& vocabulary) {
  Candidate joined;
  for (const Hypotheses& part : parts) {
    const Hypothesis& hypothesis = part.at(rank);
    if (!joined.text.empty()) joined.text += ' ';
    joined.text += vocabulary.decode(hypothesis.ids);
    joined.score += hypothesis.log_probability;
    joined.rank_score += hypothesis.rank_score / static_cast<double>(parts.size());
    joined.complete = joined.complete && hypothesis.complete;
  }
  return joined;
}

// Different pieces can spell the same text, which is then listed once.
std::vector<Candidate> distinct_candidates(std::span<const Hypotheses> parts, int n_best,
                                           const Vocabulary& vocabulary) {
  std::vector<Candidate> candidates = {join_parts(parts, 0, vocabulary)};
  if (parts.empty()) return candidates;
  const std::size_t ranks = std::ranges::min_element(parts, {}, std::ranges::size)->size();
  for (std::size_t rank = 1; rank < ranks && std::ssize(candidates) < n_best; ++rank) {
    Candidate candidate = join_parts(parts, rank, vocabulary);
    if (std::ranges::count(candidates, candidate.text, &Candidate::text) == 0) {
      candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

}  // namespace

TranslatorOptions translator_options(const ModelConfig& config, int threads) {
  return {.decoding = config.decoding, .longest_source = config.longest_source, .threads = threads};
}

Translator::Translator(const Model& model, Vocabularies vocabularies, const TranslatorOptions& options)
    : model_(model), vocabularies_(std::move(vocabularies)), options_(options), contexts_(options.threads) {}

std::vector<Translation> Translator::translate(std::span<const std::string> lines) {
  std::vector<Translation> translations(lines.size());
  Tokens parts;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    translations[line].parts = add_parts(lines[line], vocabularies_.source, options_.longest_source, parts);
  }
  const std::vector<Hypotheses> found = search(parts);
  std::span<const Hypotheses> rest = found;
  for (Translation& translation : translations) {
    translation.candidates =
        distinct_candidates(rest.first(translation.parts), options_.n_best, vocabularies_.target);
    rest = rest.subspan(translation.parts);
  }
  return translations;
}

std::vector<Hypotheses> Translator::search(const Tokens& sources) {
  const OneLine one_line(vocabularies_.target);
  const SearchOptions search_options = {.start_id = vocabularies_.target.start_id(),
                                        .end_id = vocabularies_.target.end_id(),
                                        .beam = options_.decoding.beam,
                                        .length_penalty = options_.decoding.length_penalty,
                                        .constraint = &one_line};
  std::vector<Hypotheses> found(sources.sentences.count());
  for_each_batch(sources.sentences, options_.batch_tokens, contexts_, [&](Context& ctx, const Batch& batch) {
    Tokens source;
    std::vector<int> limits;
    for (const int index : batch) {
      source.add(sources[index]);
      limits.push_back(options_.decoding.limit(sources.sentences.length(index) - 1));
    }
    std::vector<Hypotheses> results = beam_search(ctx, model_, source, limits, search_options);
    for (std::size_t place = 0; place < batch.size(); ++place)
      found[batch[place]] = std::move(results[place]);
  });
  return found;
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
  for_each_batch(sizes, options_.batch_tokens, contexts_, [&](Context& ctx, const Batch& batch) {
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
