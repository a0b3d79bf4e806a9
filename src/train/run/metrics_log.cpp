#include "train/run/metrics_log.h"

#include <fcntl.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace tolk {

MetricsLog::MetricsLog(const std::filesystem::path& path, std::int64_t bytes)
    : file_(path, O_WRONLY | O_CREAT | O_APPEND),
      bytes_(std::min<std::int64_t>(bytes, static_cast<std::int64_t>(std::filesystem::file_size(path)))) {
  std::filesystem::resize_file(path, bytes_);
}

void MetricsLog::add(const nlohmann::ordered_json& event) {
  const std::string line = event.dump() + "\n";
  try {
    file_.write(line);
  } catch (const Error&) {
    // Removes half a line, which would not be valid JSON.
    std::error_code ignored;
    std::filesystem::resize_file(file_.name(), bytes_, ignored);
    throw;
  }
  bytes_ += static_cast<std::int64_t>(line.size());
  if (listener_) listener_(std::string_view(line).substr(0, line.size() - 1));
}

std::int64_t MetricsLog::sync() {
  file_.sync();
  return bytes_;
}

bool MetricsLog::has_ended(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return false;
  const std::string text = read_file(path);
  const std::size_t start = text.rfind(R"({"event":"end")");
  return start != std::string::npos && text.find('\n', start) == text.size() - 1;
}

}  // namespace tolk
