#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/trace.h"
#include "search/search_record.h"
#include "store/model_folder.h"

// inspect/ shows what a model computes: attention/ draws its attention weights, and this folder shows how
// they and everything else come about. Start here: inspect() runs a model on a sentence or two with a Trace
// on its Context. inspection_output.h writes the result.
namespace tolk {

struct InspectionRequest {
  std::vector<std::string> texts;     // the sentence, and any that it is compared with
  std::optional<std::string> target;  // for the first text, a translation to follow in place of the model's
  std::optional<int> beam;
  std::optional<int> layer;  // these two count from 1, and keep only that layer or head
  std::optional<int> head;
};

// The source or the target. A target's ids are those that the decoder reads: BOS, then the translation.
struct InspectedSide {
  std::vector<int> ids;
  Trace trace;  // a head that the request leaves out is empty
};

// One step of the decoder along the translation that it follows.
struct ForcedStep {
  RivalToken written;
  std::vector<RivalToken> rivals;  // the likeliest tokens, best first
};

struct InspectedTranslation {
  SearchRecord search;
  int beam = 1;
  double length_penalty = 1;

  std::string text;    // what the decoder follows below: the search's best, or the given target
  bool given = false;  // whether it is the latter
  InspectedSide target;
  std::vector<ForcedStep> steps;  // one for each of its tokens, and for EOS
  std::vector<float> context;     // the context vector, which only a recurrent decoder has

  // The mean of −log p over the steps, in nats.
  double cross_entropy() const;
};

struct InspectedSentence {
  std::string text;
  InspectedSide source;
  std::optional<InspectedTranslation> translation;  // none for a model without a decoder
};

struct Inspection {
  std::string model;
  Vocabularies vocabularies;  // an encoder's one vocabulary is both
  std::vector<InspectedSentence> sentences;

  // How many numbers its vectors and scores hold.
  std::size_t number_count() const;
};

Inspection inspect(const StoredModel& stored, const InspectionRequest& request);
// For an encoder model such as BERT. A tab in a text separates the two sentences of a pair.
Inspection inspect(const StoredEncoder& stored, const InspectionRequest& request);

// The tokens of a finished hypothesis, without BOS and EOS.
std::vector<int> ids_of(const SearchRecord& search, const SearchRecord::Ending& ending);

}  // namespace tolk
