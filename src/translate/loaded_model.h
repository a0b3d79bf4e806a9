#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "tolk/settings.h"
#include "translate/translator.h"

namespace tolk {

// Refuses settings that no model could follow. It is cheap, so call it before loading one.
void check_settings(const TranslationSettings& settings);

// A copy of `model` that shares its weights, with the prefix and languages that the settings ask for.
StoredModel with_direction(StoredModel model, const TranslationSettings& settings);

// A document's texts are split into sentences by default, even by a model that was trained on paragraphs.
enum class InputKind { lines, document };

// One model or an ensemble, as a user names it. The command line, the server and libtolk all make their
// Translators here. Any number of threads may use it at once.
class LoadedModel {
 public:
  // Each path is a model folder or a run. An ensemble's members must have the same vocabularies.
  LoadedModel(std::span<const std::filesystem::path> paths, const Architectures& architectures,
              const InferenceOptions& inference);

  const StoredModel& front() const { return members_.front(); }
  int threads() const { return threads_; }

  // This must outlive the Translator.
  Translator translator(const TranslationSettings& settings, InputKind kind = InputKind::lines) const;

 private:
  StoredModel common_direction(const TranslationSettings& settings) const;

  std::vector<std::filesystem::path> paths_;
  std::vector<StoredModel> members_;
  int threads_;
};

}  // namespace tolk
