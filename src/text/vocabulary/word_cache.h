#pragma once

#include <functional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tolk {

// Remembers the ids of words, for a tokeniser that cuts each word without regard to its neighbours. Most
// words of a text have come before, and looking one up takes a tenth of the time of cutting it. Threads may
// share one.
class WordCache {
 public:
  using Cut = std::function<std::vector<int>(std::string_view)>;

  // The same as cut(text), provided that cut("a b") is cut("a") followed by cut("b").
  std::vector<int> encode(std::string_view text, const Cut& cut) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library's name
  };

  mutable std::shared_mutex mutex_;
  mutable std::unordered_map<std::string, std::vector<int>, Hash, std::equal_to<>> known_;
};

}  // namespace tolk
