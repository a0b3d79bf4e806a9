#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "store/vocabulary_files.h"

namespace tolk {

inline constexpr const char* shortlist_file = "shortlist.safetensors";

// A lexical shortlist: the target pieces that the translation of a sentence is likely to need. The search
// computes the output layer for those alone.
struct Shortlist {
  std::vector<int> frequent;      // the target ids that every sentence gets, EOS among them
  int per_piece = 0;              // how many more each source piece brings
  std::vector<int> translations;  // those, for one source id after another. EOS fills unused places

  // The distinct target ids for a source's ids, ascending.
  std::vector<int> ids_for(std::span<const int> source) const;
};

void write_shortlist(const std::filesystem::path& file, const Shortlist& shortlist);

// It is an Error if the file is missing, damaged, newer than this tolk, or made for other vocabularies.
Shortlist read_shortlist(const std::filesystem::path& file, const Vocabularies& vocabularies);

}  // namespace tolk
