#pragma once

#include <optional>
#include <vector>

#include "data/corpus.h"
#include "data/duplicates.h"
#include "store/model_config.h"
#include "tolk/section.h"

namespace tolk {

// A recipe's `task`. `pretrain` and `classify` train an encoder with no decoder.
enum class TaskKind { translate, pretrain, classify };

// A validation or test set: its own `corpora`, examples held out of the training set, or none.
template <class Source>
struct EvaluationSet {
  std::vector<Source> corpora;
  std::vector<int> directions;  // for each corpus, an index into DataRecipe::directions
  int hold_out = 0;             // how many to take from the training set
  bool automatic = false;       // hold out as many as training can spare

  bool none() const { return corpora.empty() && hold_out == 0 && !automatic; }
};

// Plain text, for pretraining.
struct DocumentSets {
  std::vector<DataFile> train;
  EvaluationSet<DataFile> valid;
  EvaluationSet<DataFile> test;
};

// The model that writes the missing side of a MonolingualFile. What is not set keeps the model's own setting.
struct Teacher {
  std::filesystem::path model;
  Architectures architectures;  // those that the recipe was loaded with
  std::optional<int> beam;
  std::optional<Precision> precision;
  bool protect = true;
};

// What a recipe says of a training corpus, besides where its text is.
struct CorpusRole {
  int direction = 0;    // an index into DataRecipe::directions
  double weight = 1;    // how often an epoch has its pairs, before the directions are balanced
  bool tagged = false;  // whether its sources are marked as back-translations
  std::optional<Teacher> teacher;

  bool has_teacher() const { return teacher.has_value(); }
  bool is_synthetic() const { return tagged || teacher; }
};

// A recipe's `data` section.
struct DataRecipe {
  ReadOptions read;                          // its languages are those of the first direction
  std::vector<Languages> directions = {{}};  // the first is the model's default
  double temperature = 1;  // a direction's share of an epoch goes with its size to the power 1 / this
  std::string prefix;      // before every source
  // The most pieces on either side of a training pair. For an encoder-only model, the most tokens in a text.
  int max_length = 256;
  std::optional<double> max_length_ratio;
  DeduplicationRules repeats;
  std::vector<Corpus> train;
  std::vector<CorpusRole> roles;  // one for each corpus of `train`
  EvaluationSet<Corpus> valid;
  EvaluationSet<Corpus> test;
  DocumentSets documents;  // pretraining uses these in place of train, valid and test
};

// `inherited` is the config of the model that is fine-tuned, if any. `max_tokens` is the most that the
// encoder can read.
DataRecipe read_data_recipe(Section keys, TaskKind task, const ModelConfig& inherited, int max_tokens,
                            const Architectures& architectures);

// The ways to write a corpus. Each has keys of its own.
enum class CorpusForm { unknown, parallel_files, pair_file, monolingual, generated, held_out };

CorpusForm corpus_form(const Section& keys);

// Reads the key `protect` of a `decoding` section, or of a corpus with a teacher.
bool read_protect(Section keys, bool fallback);

}  // namespace tolk
