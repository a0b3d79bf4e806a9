#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace tolk {

// Holds translated files in memory for their clients to fetch, since LibreTranslate's API answers an upload
// with a URL. Threads may share one.
class Downloads {
 public:
  static constexpr std::chrono::minutes lifetime{30};
  static constexpr std::size_t most_files = 1000;
  static constexpr std::size_t most_bytes = 64 << 20;

  // Returns a name that cannot be guessed. Beyond the limits, the oldest files go.
  std::string add(std::string bytes);
  std::optional<std::string> find(std::string_view name);

 private:
  struct Entry {
    std::string name;
    std::string bytes;
    std::chrono::steady_clock::time_point expiry;
  };

  void drop_oldest();

  std::mutex mutex_;
  std::deque<Entry> entries_;  // the oldest first
  std::size_t bytes_ = 0;
};

}  // namespace tolk
