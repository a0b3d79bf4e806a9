#include "train/changes.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"

namespace tolk {
namespace {

// What the weights, the place in the data and the best score depend on. The corpora are not among them:
// their text is compared, whatever the files are called.
bool is_fixed(const std::string& key) {
  constexpr std::array fixed = {"task",
                                "data.language",
                                "data.prefix",
                                "data.max_length",
                                "data.duplicates",
                                "data.overlap",
                                "vocabulary.",
                                "model.",
                                "training.batch_tokens",
                                "training.optimizer",
                                "training.averaging",
                                "training.freeze",
                                "training.validation_beam",
                                "training.bleu_tokenizer",
                                "training.best_by",
                                "training.seed"};
  if (key.starts_with("data.train") && key.ends_with(".weight")) return true;
  return std::ranges::any_of(fixed, [&](const char* start) { return key.starts_with(start); });
}

}  // namespace

std::vector<std::string> allowed_changes(const Recipe& before, const Recipe& now,
                                         const std::filesystem::path& folder) {
  struct Values {
    std::string before = "not given";
    std::string now = "not given";
  };
  std::map<std::string, Values> keys;
  for (const auto& [key, value] : Section::parse(before.yaml, "recipe").flattened()) keys[key].before = value;
  for (const auto& [key, value] : Section::parse(now.yaml, "recipe").flattened()) keys[key].now = value;

  std::vector<std::string> changes;
  std::string refused;
  for (const auto& [key, values] : keys) {
    if (values.before == values.now) continue;
    changes.push_back(fmt::format("{} was {} and is now {}", key, values.before, values.now));
    if (is_fixed(key)) refused += "\n  " + changes.back();
  }
  if (!refused.empty()) {
    throw Error("{} holds another run:{}\nChoose another --out, or go back to that run's values.",
                folder.string(), refused);
  }
  return changes;
}

}  // namespace tolk
