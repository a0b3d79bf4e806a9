#pragma once

#include <vector>

#include "base/section.h"
#include "data/corpus.h"

namespace tolk {

// Pairs that are kept out of training: those of `corpora`, or some taken from the training pairs, or none.
struct HeldSet {
  std::vector<Corpus> corpora;
  int hold_out = 0;
  bool automatic = false;  // hold out as many as the training pairs can spare

  bool none() const { return corpora.empty() && hold_out == 0 && !automatic; }
};

struct DataRecipe {
  ReadOptions read;
  int max_length = 256;  // in pieces, on either side of a training pair
  std::vector<Corpus> train;
  HeldSet valid;
  HeldSet test;
};

DataRecipe read_data_recipe(Section keys);

// The ways to write a corpus. Each has keys of its own.
enum class CorpusForm { unknown, parallel_files, pair_file, generated, held_out };

CorpusForm corpus_form(const Section& keys);

}  // namespace tolk
