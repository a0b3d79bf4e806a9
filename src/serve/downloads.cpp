#include "serve/downloads.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace tolk {

std::string Downloads::add(std::string bytes) {
  std::array<unsigned char, 16> random{};
  if (RAND_bytes(random.data(), random.size()) != 1)
    throw std::runtime_error("the system gives no random numbers");
  std::string name = fmt::format("{:02x}", fmt::join(random, ""));
  const std::scoped_lock lock(mutex_);
  bytes_ += bytes.size();
  entries_.push_back({name, std::move(bytes), std::chrono::steady_clock::now() + lifetime});
  drop_oldest();
  return name;
}

std::optional<std::string> Downloads::find(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  drop_oldest();
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return found == entries_.end() ? std::nullopt : std::optional(found->bytes);
}

void Downloads::drop_oldest() {
  const auto now = std::chrono::steady_clock::now();
  while (!entries_.empty()) {
    const bool is_full = entries_.size() > most_files || (entries_.size() > 1 && bytes_ > most_bytes);
    if (!is_full && entries_.front().expiry > now) return;
    bytes_ -= entries_.front().bytes.size();
    entries_.pop_front();
  }
}

}  // namespace tolk
