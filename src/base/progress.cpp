#include "base/progress.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/log.h"

namespace tolk {
namespace {

constexpr double seconds_between_bars = 0.2;
constexpr double seconds_between_lines = 20;
constexpr int bar_width = 12;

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

}  // namespace tolk
