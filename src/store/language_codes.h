#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/model_config.h"
#include "store/vocabulary_files.h"

namespace tolk {

// M2M-100 and NLLB-200 translate between any two of their languages. The encoder reads the source language's
// code first, such as __de__ or deu_Latn, and the decoder starts from the target's. This class maps those
// codes to language tags and back.
class LanguageCodes {
 public:
  explicit LanguageCodes(const Vocabulary& vocabulary);

  // The code that fits a tag such as "de" or "zh-TW" best. A code itself is taken as it is.
  std::optional<std::string> find(std::string_view language) const;
  // The same, or an Error that lists the languages. `name` is the flag or key that gave this one.
  std::string require(std::string_view language, std::string_view name) const;

  // The shortest name by which find() gives this code: "de" for deu_Latn, and "zh-Hant" for zho_Hant.
  std::string language_of(std::string_view code) const;

  // The task with these two codes, either of which may be empty.
  LanguageTask task(const std::string& source_code, const std::string& target_code) const;

  std::vector<std::string> codes() const;

 private:
  struct Entry {
    std::string code;
    std::string tag;  // normal, with the script if the code has one
  };
  std::vector<Entry> entries_;
};

// The vocabularies with the task's prefix before each source, and its target prefix as the decoder's BOS.
Vocabularies in_direction(const Vocabularies& vocabularies, const LanguageTask& task);

// Refuses vocabularies that have language codes, unless in_direction() has given both sides one.
void check_languages_chosen(const Vocabularies& vocabularies);

}  // namespace tolk
