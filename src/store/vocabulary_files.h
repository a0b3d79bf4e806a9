#pragma once

#include <filesystem>

#include "text/vocabulary.h"

namespace tolk {

struct Vocabularies {
  Vocabulary source;
  Vocabulary target;

  bool shared() const { return source.bytes() == target.bytes(); }
};

// The vocabularies' files alone, in a folder that exists.
void save_vocabularies(const std::filesystem::path& folder, const Vocabularies& vocabularies);
Vocabularies load_vocabularies(const std::filesystem::path& folder);

}  // namespace tolk
