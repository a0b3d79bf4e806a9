#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "base/files.h"

namespace tolk {

// Writes metrics.jsonl: an object on each line, whose first key is `event`. NaN and infinity become null.
class MetricsLog {
 public:
  // Truncates the file to `bytes`, since the updates after the checkpoint will be made and logged again.
  MetricsLog(const std::filesystem::path& path, std::int64_t bytes);

  // The listener gets each line that is added from now on, without its line end. It may be empty.
  using Listener = std::function<void(std::string_view json)>;
  void listen(Listener listener) { listener_ = std::move(listener); }

  void add(const nlohmann::ordered_json& event);

  // Returns the length of the file, once all of it is on the disk.
  std::int64_t sync();

  // Whether the last line of the file is a whole "end" event.
  static bool has_ended(const std::filesystem::path& path);

 private:
  File file_;
  std::int64_t bytes_;
  Listener listener_;
};

}  // namespace tolk
