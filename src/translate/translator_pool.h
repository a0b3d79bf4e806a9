#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

#include "translate/loaded_model.h"
#include "translate/memory/memory.h"

namespace tolk {

// The files that these settings name.
std::vector<std::filesystem::path> files_of(const TranslationSettings& settings);

// Lends a model's Translators to calls that each bring their own settings. Making one reads the glossary,
// compiles patterns and touches new scratch memory, which can take longer than translating a sentence, so the
// last few are kept. Any number of threads may use a pool at once.
class TranslatorPool {
 public:
  explicit TranslatorPool(LoadedModel model) : model_(std::move(model)) {}

  const LoadedModel& model() const { return model_; }

  // The Memory holds the files of settings.memory.
  using Work = std::function<void(Translator&, const Memory&)>;
  void use(const TranslationSettings& settings, InputKind kind, const Work& work) const;

 private:
  struct Key {
    TranslationSettings settings;
    InputKind kind;
    std::vector<std::pair<std::filesystem::file_time_type, std::uintmax_t>> files;  // their times and sizes

    bool operator==(const Key&) const = default;
  };

  struct Entry {
    Key key;
    Translator translator;
    Memory memory;
  };

  LoadedModel model_;
  mutable std::mutex mutex_;
  mutable std::list<Entry> idle_;  // the last one used comes first
};

}  // namespace tolk
