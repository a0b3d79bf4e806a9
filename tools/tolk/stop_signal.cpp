#include "stop_signal.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <utility>

namespace tolk {
namespace {

std::atomic<std::time_t> first_signal_time = 0;

// A later signal ends the program at once. One that comes right away is only a copy: `timeout` sends two.
void note_stop_signal(int signal) {
  const std::time_t now = std::time(nullptr);
  std::time_t first = 0;
  if (first_signal_time.compare_exchange_strong(first, now) || now - first < 2) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

bool stop_signal_came(int /*updates*/) {
  static bool listening = false;
  if (!std::exchange(listening, true)) {
    std::signal(SIGINT, note_stop_signal);
    std::signal(SIGTERM, note_stop_signal);
  }
  return first_signal_time != 0;
}

}  // namespace tolk
