#pragma once

#include <optional>
#include <vector>

#include "data/corpus.h"
#include "data/repeats.h"
#include "recipe/task_kind.h"
#include "tolk/section.h"

namespace tolk {

// Examples that are kept out of training: those of `corpora`, or some taken from training, or none.
template <class Source>
struct Held {
  std::vector<Source> corpora;
  int hold_out = 0;
  bool automatic = false;  // hold out as many as training can spare

  bool none() const { return corpora.empty() && hold_out == 0 && !automatic; }
};

using HeldSet = Held<Corpus>;

// Plain text, for pretraining.
struct DocumentSets {
  std::vector<DataFile> train;
  Held<DataFile> valid;
  Held<DataFile> test;
};

struct DataRecipe {
  ReadOptions read;
  std::string prefix;  // before every source
  // The pieces on either side of a training pair, or all tokens of a lone encoder's text.
  int max_length = 256;
  std::optional<double> max_length_ratio;
  RepeatRules repeats;
  std::vector<Corpus> train;
  std::vector<double> weights;  // one for each of those
  HeldSet valid;
  HeldSet test;
  DocumentSets documents;  // in place of those three
};

// What the model says about its data.
struct DataDefaults {
  Languages languages;
  std::string prefix;
  int max_tokens = 0;  // that its encoder can read
};

DataRecipe read_data_recipe(Section keys, TaskKind task, const DataDefaults& defaults);

// The ways to write a corpus. Each has keys of its own.
enum class CorpusForm { unknown, parallel_files, pair_file, generated, held_out };

CorpusForm corpus_form(const Section& keys);

}  // namespace tolk
