#pragma once

#include <map>
#include <optional>
#include <span>

#include "compare/protocol/systems.h"

namespace tolk {

// The data that the systems' recipes name. Data that several share is read once, and only its hash, size and
// held sets are kept.
class TrainingData {
 public:
  // Data that is unreadable or has changed is an Error for a system that is trained here. For an existing run
  // it is a warning, and the comparison goes on without that run's data.
  // With `on_valid`, no test set is read.
  TrainingData(std::span<const ComparedSystem> systems, bool on_valid);

  // What reading the data has logged, which each training would log again.
  const std::vector<std::string>& notices() const { return notices_; }
  bool has_validation_set(const ComparedSystem& system) const;

  std::optional<DataFacts> facts(const ComparedSystem& system) const;

  // The test set of the system's recipe, or with `on_valid` its validation set. Empty if there is none.
  TextPairs test_pairs(const ComparedSystem& system) const;

 private:
  struct Summary {
    DataFacts facts;
    TextPairs test;
    bool has_validation_set = false;
  };

  const Summary* find(const ComparedSystem& system) const;

  bool on_valid_;
  std::vector<std::string> notices_;
  std::map<std::string, Summary> summaries_;  // by the recipe's data keys
};

}  // namespace tolk
