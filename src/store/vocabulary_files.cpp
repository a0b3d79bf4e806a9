#include "store/vocabulary_files.h"

#include "base/files.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

constexpr const char* shared_vocabulary_file = "vocabulary.spm";
constexpr const char* source_vocabulary_file = "source.spm";
constexpr const char* target_vocabulary_file = "target.spm";

Vocabulary read_vocabulary_file(const fs::path& path) { return {read_file(path), path.string()}; }

}  // namespace

void save_vocabularies(const fs::path& folder, const Vocabularies& vocabularies) {
  if (vocabularies.shared()) {
    write_file_atomically(folder / shared_vocabulary_file, vocabularies.source.bytes());
  } else {
    write_file_atomically(folder / source_vocabulary_file, vocabularies.source.bytes());
    write_file_atomically(folder / target_vocabulary_file, vocabularies.target.bytes());
  }
}

Vocabularies load_vocabularies(const fs::path& folder) {
  if (fs::exists(folder / source_vocabulary_file) || fs::exists(folder / target_vocabulary_file)) {
    return {read_vocabulary_file(folder / source_vocabulary_file),
            read_vocabulary_file(folder / target_vocabulary_file)};
  }
  const Vocabulary shared = read_vocabulary_file(folder / shared_vocabulary_file);
  return {shared, shared};
}

}  // namespace tolk
