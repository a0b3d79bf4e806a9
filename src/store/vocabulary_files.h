#pragma once

#include <filesystem>
#include <vector>

#include "text/vocabulary/vocabulary.h"

// A folder holds one vocabulary, named `vocabulary`, or two, named `source` and `target`. tolk's own pieces
// are NAME.spm, WordPieces are NAME.json, and imported pieces are both. A prefix is not stored here.
namespace tolk {

inline constexpr int vocabulary_format = 2;

struct Vocabularies {
  Vocabulary source;
  Vocabulary target;

  // Whether one table of embeddings can serve both sides.
  bool shared() const { return source.has_same_ids(target); }
};

// Every file name that a vocabulary can have in a folder.
std::vector<std::filesystem::path> vocabulary_file_names();

// The folder must exist. Any vocabularies that it had are replaced.
void save_vocabularies(const std::filesystem::path& folder, const Vocabularies& vocabularies);
Vocabularies load_vocabularies(const std::filesystem::path& folder);

// The only vocabulary of an encoder model, which load_vocabularies() would give for both sides.
Vocabulary load_vocabulary(const std::filesystem::path& folder);

// The SHA-256 of the vocabulary's files.
std::string vocabulary_hash(const Vocabulary& vocabulary);

}  // namespace tolk
