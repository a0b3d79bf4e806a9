#include "base/log.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>
#include <string>

namespace tolk::log {
namespace {

std::mutex mutex;
std::string current_status;
constexpr std::string_view erase_line = "\r\x1b[K";

void write(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

// A status that wraps could not be erased again.
std::string_view fit_to_terminal(std::string_view text) {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return text;
  return text.substr(0, size.ws_col - 1);
}

}  // namespace

bool on_terminal() { return isatty(STDERR_FILENO) == 1; }

void line(std::string_view text) {
  const std::scoped_lock lock(mutex);
  write(fmt::format("{}{}\n{}", current_status.empty() ? "" : erase_line, text, current_status));
}

void status(std::string_view text) {
  if (!on_terminal()) return;
  const std::scoped_lock lock(mutex);
  current_status = fit_to_terminal(text);
  write(fmt::format("{}{}", erase_line, current_status));
}

}  // namespace tolk::log
