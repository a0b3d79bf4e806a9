#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/pairs.h"
#include "ops/context.h"
#include "search/beam_search.h"
#include "store/model_folder.h"
#include "translate/alignment.h"
#include "translate/parts.h"
#include "translate/reading.h"

namespace tolk {

struct TranslatorOptions {
  Decoding decoding;
  int longest_source = 256;  // in pieces, with the opening; a longer sentence is translated in parts
  int n_best = 1;            // at most decoding.beam
  int batch_tokens = 512;    // source tokens in one thread's batch
  int threads = 1;
  bool split_sentences = false;
  Languages languages;  // for finding and joining sentences; either may be empty
  bool tokens = false;  // whether to fill these two fields of a Translation, which takes a second pass
  bool alignment = false;
  bool protect = false;  // whether placeholders, tags and the like are made to survive
  std::shared_ptr<const Glossary> glossary;
};

// What `tolk translate` does without flags: translator_options(stored.config, threads).
TranslatorOptions translator_options(const ModelConfig& config, int threads);

struct Candidate {
  std::string text;       // valid UTF-8 with no line break, and blank only if the source is
  double score = 0;       // the log-probability of its pieces and end mark, in nats
  double rank_score = 0;  // the same with the length penalty
  bool complete = true;   // false if a limit stopped it
  bool has_gap = false;   // whether the model wrote the unknown piece, which decodes to nothing
};

struct ChosenToken {
  int id = 0;
  std::string piece;
  double probability = 0;
};

struct Translation {
  std::vector<Candidate> candidates;    // 1 to n_best, with different texts, best first
  int parts = 1;                        // how many the model read; none if it is blank
  bool too_long = false;                // whether that meant cutting inside a sentence
  std::vector<std::string> unreadable;  // what the source's vocabulary has no pieces for
  std::vector<std::string> unplaced;    // items that the search could not write, and were put in afterwards
  bool untranslated = false;            // whether a part was left as it is, since nothing else kept its items

  // Of the best candidate, as the model read and wrote it.
  std::vector<ChosenToken> tokens;  // with the end mark of each part
  WordAlignment alignment;

  const Candidate& best() const { return candidates.front(); }
};

// Text in, text out. White space around a source is ignored. It logs nothing: what a user should be warned
// of is in each Translation.
class Translator {
 public:
  // The models must be packed and outlive this. Their weights may change between calls. An alignment comes
  // from the first, and needs one that attends_to_source().
  Translator(Ensemble ensemble, Vocabularies vocabularies, const TranslatorOptions& options);

  // One for each line, in order. Lines are batched by length, so a call with many is faster.
  std::vector<Translation> translate(std::span<const std::string> lines);

  // For each pair, log p(target | source) in nats, end mark included. Nothing is cut or left out.
  std::vector<double> score(TextPairs pairs);

 private:
  struct Job;

  std::vector<CutLine> cut_lines(std::span<const std::string> lines);
  void attempt_all(std::span<Job* const> jobs, Attempt attempt);
  bool prepare(Job& job, Attempt attempt) const;
  void translate_batch(Context& ctx, std::span<Job* const> jobs, const SearchOptions& search,
                       Attempt attempt) const;
  void accept(Context& ctx, Job& job, std::vector<Hypothesis> found) const;
  void explain(Context& ctx, Job& job, std::span<const int> ids) const;
  Candidate join(std::span<const Job> jobs, std::size_t rank) const;
  void assemble(std::span<const Job> jobs, Translation& translation) const;

  Ensemble ensemble_;
  Vocabularies vocabularies_;
  TranslatorOptions options_;
  std::vector<LineCutter> cutters_;  // both have one for each thread
  std::vector<Context> contexts_;
};

}  // namespace tolk
