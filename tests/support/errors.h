#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace tolk {

// Whether `text` holds every one of `parts`.
testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& parts);

// Whether `action` throws a tolk::Error whose message holds every one of `parts`.
testing::AssertionResult throws_error(const std::function<void()>& action,
                                      const std::vector<std::string>& parts);

}  // namespace tolk

// EXPECT_ERROR(read_pairs(path), "train.en", "line 7")
#define EXPECT_ERROR(expression, ...) \
  EXPECT_TRUE(tolk::throws_error([&] { static_cast<void>(expression); }, {__VA_ARGS__}))
