#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/pairs.h"
#include "search/sampling.h"
#include "store/model_config.h"
#include "text/markup/span.h"
#include "translate/alignment/alignment.h"
#include "translate/flags.h"
#include "translate/protect/glossary.h"

// What a Translator is asked for, and what it gives.
namespace tolk {

struct TranslatorOptions {
  Decoding decoding;
  int longest_source = 256;  // in pieces, with the prefix; a longer sentence is translated in parts
  int n_best = 1;            // at most hypotheses()
  int batch_tokens = 512;    // source tokens in one thread's batch
  int threads = 1;
  SplitSentences split_sentences = SplitSentences::never;
  Languages languages;  // either may be empty
  bool tokens = false;  // this and the next fill their fields of a Translation, by forced decoding
  bool alignment = false;
  bool protect = false;  // whether placeholders, tags and the like are found in the text, and made to survive
  bool reads_placeholders = false;  // as in ModelConfig
  std::shared_ptr<const Glossary> glossary;
  std::vector<std::string> keep;      // the user's own patterns for placeholders
  bool knows_target_language = true;  // false flags every translation
  std::vector<LanguageTask> tasks;    // as in ModelConfig; a line's tag that none of them has is flagged

  // Replaces beam search. Without `mbr`, the candidates are n_best samples in the order of their draws.
  std::optional<Sampling> sampling;
  int mbr = 0;  // for minimum Bayes risk decoding: how many samples to rank by their expected chrF
  std::uint64_t seed = 1;
  std::shared_ptr<const Shortlist> shortlist;  // sampling and ensembles ignore it

  // How many hypotheses the search finds for a sentence, at most.
  int hypotheses() const { return !sampling ? decoding.beam : mbr > 0 ? mbr : n_best; }
};

// What `tolk translate` does without flags: translator_options(stored.config, threads).
TranslatorOptions translator_options(const ModelConfig& config, int threads);

struct Candidate {
  std::string text;       // valid UTF-8, and blank only if the source is
  double score = 0;       // the log-probability of its pieces and EOS, in nats
  double rank_score = 0;  // the same with the length penalty
  bool complete = true;   // false if a limit stopped it
  double mean_score = 0;  // the log-probability per piece of its least likely sentence
  Flags flags;
  Segment spans;  // the same text, with its codes
};

struct ChosenToken {
  int id = 0;
  std::string piece;
  double probability = 0;
};

struct Translation {
  std::vector<Candidate> candidates;  // 1 to n_best, best first. Only samples can have equal texts
  int parts = 1;                      // how many the model read; 0 for a blank source

  // Of the best candidate, as the model read and wrote it.
  std::vector<ChosenToken> tokens;  // with the EOS of each part
  WordAlignment alignment;

  const Candidate& best() const { return candidates.front(); }
};

}  // namespace tolk
