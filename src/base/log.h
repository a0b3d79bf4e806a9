#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

// Progress and warnings, on standard error. Safe to call from any thread.
namespace tolk::log {

bool on_terminal();

void line(std::string_view text);

// Shows `text` below all other lines, in place of the last status. Only a terminal shows it.
void status(std::string_view text);

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  line(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  line("warning: " + fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tolk::log
