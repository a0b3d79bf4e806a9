#include "base/progress.h"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/log.h"
#include "tolk/interrupt.h"

namespace tolk {
namespace {

constexpr double seconds_between_bars = 0.2;
constexpr double seconds_between_lines = 20;
constexpr int bar_width = 12;

void show_time_until(const std::stop_token& stop, const std::string& label, double quiet_seconds) {
  const Stopwatch watch;
  std::mutex unshared;
  std::unique_lock lock(unshared);
  std::condition_variable_any stopped;
  const auto stops_within = [&](double seconds) {
    return stopped.wait_for(lock, stop, std::chrono::duration<double>(seconds),
                            [&] { return stop.stop_requested(); });
  };
  if (stops_within(quiet_seconds)) return;
  const bool on_terminal = log::on_terminal();
  const auto show = on_terminal ? log::status : log::line;
  do {
    show(fmt::format("{}: {} so far", label, clock_time(watch.seconds())));
  } while (!stops_within(on_terminal ? 1 : seconds_between_lines));
  log::status("");
}

}  // namespace

std::string clock_time(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

Progress::Progress(std::string label, double done)
    : label_(std::move(label)), done_at_start_(done), on_terminal_(log::on_terminal()) {}

Progress::~Progress() {
  if (shown_at_ > 0) log::status("");
}

void Progress::show(double done, std::string_view details) {
  InterruptCheck::poll();
  const double now = watch_.seconds();
  if (now - shown_at_ < (on_terminal_ ? seconds_between_bars : seconds_between_lines)) return;
  shown_at_ = now;

  done = std::clamp(done, 0.0, 1.0);
  std::string text = fmt::format("{}%", static_cast<int>(100 * done));
  if (done > done_at_start_) text += ", " + clock_time(now * (1 - done) / (done - done_at_start_)) + " left";
  if (!details.empty()) text += fmt::format(", {}", details);

  if (on_terminal_) {
    const std::string filled(static_cast<std::size_t>(done * bar_width), '#');
    log::status(fmt::format("{} [{:.<{}}] {}", label_, filled, bar_width, text));
  } else {
    log::line(fmt::format("{}: {}", label_, text));
  }
}

Heartbeat::Heartbeat(std::string label, double quiet_seconds)
    : thread_(show_time_until, std::move(label), quiet_seconds) {}

}  // namespace tolk
