#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tolk {

// How to translate. A field is the flag of `tolk translate` that has its name, and messages name that flag.
// What is not set keeps the model's own setting. A file is read again once it has changed.
//
// Programs initialise the fields in this order, so add new ones at the end.
struct TranslationSettings {
  std::optional<int> beam;
  std::optional<double> length_penalty;
  std::optional<int> max_length;
  std::optional<bool> split_sentences;
  bool protect = true;

  std::optional<std::string> to;  // the target language's code; it chooses the prefix
  std::optional<std::string> prefix;
  int n_best = 1;
  bool tokens = false;
  bool alignment = false;

  std::vector<std::string> keep;                           // regular expressions for further placeholders
  std::filesystem::path glossary;                          // a file of terms
  std::vector<std::pair<std::string, std::string>> terms;  // source and target terms, in place of that file
  std::string encoding;                                    // of the files that are read; empty is UTF-8
  std::optional<int> batch_tokens;

  bool shortlist = true;   // whether the model's shortlist is used, if it has one
  bool sample = false;     // draws n_best samples in place of beam search
  std::optional<int> mbr;  // draws this many samples, and takes those with the best expected chrF
  // These five need `sample` or `mbr`.
  std::optional<double> temperature;
  std::optional<int> top_k;
  std::optional<double> top_p;
  std::optional<double> epsilon;
  std::optional<int> seed;

  // Files of approved translations, which are used before the model is asked.
  std::vector<std::filesystem::path> memory;

  std::optional<std::string> from;  // the source language's code, which M2M-100 and NLLB-200 must be told

  std::optional<int> no_repeat_ngram;

  bool operator==(const TranslationSettings&) const = default;
};

}  // namespace tolk
