#include "base/log.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <string>

#include "base/printable.h"

namespace tolk::log {
namespace {

std::mutex mutex;
std::string current_status;
std::function<void(std::string_view)> current_sink;
std::vector<std::function<bool(const std::string&)>> mutes;
thread_local std::vector<std::string>* transcript = nullptr;
constexpr std::string_view erase_line = "\r\x1b[K";

void write(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

// Cuts a status to the terminal's width, since one that wraps could not be erased again.
std::string_view fit_to_terminal(std::string_view text) {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return text;
  return text.substr(0, size.ws_col - 1);
}

bool is_muted(const std::string& text) {
  const std::scoped_lock lock(mutex);
  return std::ranges::any_of(mutes, [&](const auto& test) { return test(text); });
}

}  // namespace

bool on_terminal() {
  const std::scoped_lock lock(mutex);
  return !current_sink && isatty(STDERR_FILENO) == 1;
}

void redirect(std::function<void(std::string_view)> sink) {
  const std::scoped_lock lock(mutex);
  current_sink = std::move(sink);
}

void line(std::string_view text) {
  const std::string shown = printable_lines(text);
  const std::scoped_lock lock(mutex);
  if (current_sink) return current_sink(shown);
  write(fmt::format("{}{}\n{}", current_status.empty() ? "" : erase_line, shown, current_status));
}

void note(std::string text) {
  if (!is_muted(text)) line(text);
  if (transcript != nullptr) transcript->push_back(std::move(text));
}

Muted::Muted(std::function<bool(const std::string&)> test) {
  const std::scoped_lock lock(mutex);
  mutes.push_back(std::move(test));
}

Muted::~Muted() {
  const std::scoped_lock lock(mutex);
  mutes.pop_back();
}

Transcript::Transcript() : outer_(std::exchange(transcript, &lines_)) {}

Transcript::~Transcript() { transcript = outer_; }

void status(std::string_view text) {
  if (!on_terminal()) return;
  const std::scoped_lock lock(mutex);
  current_status = fit_to_terminal(printable(text));
  write(fmt::format("{}{}", erase_line, current_status));
}

}  // namespace tolk::log
