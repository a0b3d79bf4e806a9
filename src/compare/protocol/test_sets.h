#pragma once

#include <span>
#include <string>
#include <vector>

#include "compare/protocol/lengths.h"
#include "compare/request.h"

// protocol/ settles what is compared and on what, and checks it before any work starts. Start with systems.h
// for the systems, and with this file for the test sets and other tools' translations of them.
namespace tolk {

// One system's translation of a test set, for each of its seeds.
using SeedOutputs = std::vector<std::vector<std::string>>;

struct TestSet {
  std::string name;
  std::vector<std::string> sources;
  std::vector<std::vector<std::string>> references;  // at least one
  std::vector<int> words;                            // the number of words in each source
  std::vector<LengthBucket> lengths;
};

// The test sets of --source and --reference. A file of pairs can serve as either, or as both at once.
std::vector<TestSet> read_test_sets(const CompareRequest& request, const ReadOptions& options);

// The test set that a system's recipe names. `pairs` is empty if there is none.
struct RecipeTestSet {
  std::string system;
  TextPairs pairs;
};

// The test set that all recipes agree on. It is an Error if they name none, or different ones.
TestSet common_test_set(std::span<const RecipeTestSet> sets, bool on_valid);

// Another tool's output.
struct OutsideSystem {
  std::string name;
  std::string origin;
  std::vector<std::vector<std::string>> translations;  // for each test set
};

// Reads the files of --system.
std::vector<OutsideSystem> read_outside_systems(const CompareRequest& request, ReadOptions options,
                                                std::span<const TestSet> tests);

}  // namespace tolk
