#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace tolk {

// A failure that the user can mend. The message names the file and line, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A command line that makes no sense. The program exits with status 2 instead of 1.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace tolk
