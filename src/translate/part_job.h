#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>
#include "search/beam_search.h"
#include "translate/restore/decode_hypothesis.h"
#include "translate/restore/inflection.h"
#include "translate/restore/item_matches.h"
#include "translate/segmenter.h"

namespace tolk {

// What all jobs of a Translator share.
struct JobSettings {
  Ensemble ensemble;
  Vocabularies vocabularies;
  TranslatorOptions options;
};

// Translates one part of a segment, in this sequence of attempts:
// 1. The usual search, with readable placeholders. Its best hypothesis that has every item is taken. If a
//    shortlist leaves none that has, the job starts again without the shortlist.
// 2. If none has, a search with stand-ins for all placeholders. If that scores too low, one with them hidden.
// 3. If placeholders that must keep their order changed places, the part is cut between them and starts
//    again.
// 4. Items that are still missing are put in by word alignment, which is flagged. Glossary terms replace
//    their aligned words, and the words around them are inflected again.
// The Translator runs the searches, so that it can batch those of many jobs.
class PartJob {
 public:
  // A hypothesis of the search, decoded and checked for the source's items. It ends as `candidate`.
  struct CheckedHypothesis {
    Hypothesis hypothesis;
    DecodedHypothesis decoded;
    ItemMatches matches;
    bool is_copy = false;  // whether the model gave its source back, or nearly so
    Words words;
    int missing_terms = 0;  // those that found no words to replace
    Candidate candidate;
    std::unique_ptr<InflectionConstraint> inflection;  // set if a term replaced words
  };

  // `settings` and `prepared` must outlive this.
  PartJob(const JobSettings& settings, const PreparedSegment& prepared, Part part)
      : settings_(&settings), prepared_(&prepared), part_(part) {}

  // Steps 1 and 2. If start_attempt() returns true, the caller searches on next_source(), and hands the
  // hypotheses to choose_among().
  bool start_attempt(Masking masking, Segmenter& segmenter);
  const std::vector<int>& next_source() const { return next_.ids; }
  int length_limit() const;
  void choose_among(std::vector<Hypothesis> found, bool shortlisted);  // in the search's order of preference

  // For after step 1: forgets the hypotheses unless one has every item, and returns whether it did.
  bool discard_if_lacking();

  // Steps 3 and 4. Between repair() and finish(), the caller searches on source() once for each hypothesis
  // that has an inflection constraint.
  void repair(Context& ctx, Segmenter& segmenter);
  const std::vector<int>& source() const { return best_.ids; }
  std::vector<CheckedHypothesis>& hypotheses() { return hypotheses_; }
  void finish(Context& ctx, Segmenter& segmenter);

  // The results. A job with replacements has no candidates: those smaller parts must be translated instead.
  bool is_finished() const { return finished_; }
  const std::optional<std::vector<Part>>& replacements() const { return replacements_; }
  const Flags& flags() const { return flags_; }  // those that the replacements inherit
  Part part() const { return part_; }
  std::optional<std::size_t> line() const { return prepared_->line; }
  const Candidate& candidate(std::size_t rank) const;  // the last one, if there are fewer
  const std::vector<CheckedHypothesis>& hypotheses() const { return hypotheses_; }
  const std::vector<ChosenToken>& tokens() const { return tokens_; }
  const WordAlignment& alignment() const { return alignment_; }

 private:
  struct Attempt {
    MaskedSource masked;
    std::vector<int> ids;  // with the prefix and EOS; none if the model has nothing to read
    int prefix_length = 0;
    bool shortlisted = false;
  };

  CheckedHypothesis check(Hypothesis hypothesis) const;
  int faults(const CheckedHypothesis& checked) const;
  bool needs_restoring() const;
  bool cut_again(Segmenter& segmenter);
  void copy_source();
  void repair_hypothesis(Context& ctx, CheckedHypothesis& checked) const;
  void add_flags(CheckedHypothesis& checked) const;
  void add_tokens_and_alignment(Context& ctx, std::span<const int> ids);

  const JobSettings* settings_;
  const PreparedSegment* prepared_;
  Part part_;
  Attempt next_;
  Attempt best_;
  std::vector<CheckedHypothesis> hypotheses_;  // found for best_
  bool finished_ = false;
  std::optional<std::vector<Part>> replacements_;
  Flags flags_;
  std::vector<ChosenToken> tokens_;
  WordAlignment alignment_;
};

// Joins a segment's finished jobs, and the text between them, into its translation.
Translation assemble(const PreparedSegment& prepared, std::span<const PartJob> jobs,
                     const TranslatorOptions& options);

}  // namespace tolk
