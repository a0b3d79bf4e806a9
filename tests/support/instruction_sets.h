#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <string>
#include <vector>

namespace tolk {

// Runs a test with the kernels held to one instruction set.
class UnderEachInstructionSet : public testing::TestWithParam<std::int64_t> {
 public:
  static std::vector<std::int64_t> of_this_cpu() {
    std::vector<std::int64_t> sets;
    for (std::int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1)
      sets.push_back(left & -left);
    return sets;
  }

 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace tolk

#define UNDER_EACH_INSTRUCTION_SET(Suite)                                       \
  INSTANTIATE_TEST_SUITE_P(                                                     \
      , Suite, testing::ValuesIn(tolk::UnderEachInstructionSet::of_this_cpu()), \
      [](const auto& set) { return hwy::TargetName(set.param) + std::to_string(set.index); })
