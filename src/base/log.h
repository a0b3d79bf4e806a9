#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Progress and warnings, on standard error. Safe to call from any thread. Control characters are shown as
// symbols, so a message may quote any file name, key or text as it is.
namespace tolk::log {

bool on_terminal();

// Sends each line to `sink` in place of standard error, one at a time. An empty function undoes that.
void redirect(std::function<void(std::string_view line)> sink);

void line(std::string_view text);

// Logs a line, and adds it to this thread's Transcript if there is one.
void note(std::string text);

// Records what this thread logs with note(), info() and warn(), so that a cache can replay those messages.
class Transcript {
 public:
  Transcript();
  ~Transcript();
  Transcript(const Transcript&) = delete;
  Transcript& operator=(const Transcript&) = delete;

  const std::vector<std::string>& lines() const { return lines_; }

 private:
  std::vector<std::string> lines_;
  std::vector<std::string>* outer_;
};

// Keeps note(), info() and warn() from showing the lines that pass `test`, for as long as this lives. One may
// live within another.
class Muted {
 public:
  explicit Muted(std::function<bool(const std::string& line)> test = [](const std::string&) { return true; });
  ~Muted();
  Muted(const Muted&) = delete;
  Muted& operator=(const Muted&) = delete;
};

// Replaces the status line, such as a progress bar, that stays below the log. Only a terminal shows it.
void status(std::string_view text);

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  note(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  note("warning: " + fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tolk::log
