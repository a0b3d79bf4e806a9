#include "text/vocabulary/word_cache.h"

#include <algorithm>
#include <mutex>

namespace tolk {

std::vector<int> WordCache::encode(std::string_view text, const Cut& cut) const {
  // These bound the memory at a few megabytes. The common words of a text come early, and so find room.
  constexpr std::size_t most_words = 30'000;
  constexpr std::size_t longest_word = 40;
  // A space that no word follows is a piece by itself.
  if (text.starts_with(' ') || text.ends_with(' ') || text.find("  ") < text.size()) return cut(text);

  std::vector<int> ids;
  std::vector<std::pair<std::string, std::vector<int>>> learned;
  {
    const std::shared_lock reading(mutex_);
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
      end = std::min(text.find(' ', begin), text.size());
      const std::string_view word = text.substr(begin, end - begin);
      if (const auto entry = known_.find(word); entry != known_.end()) {
        ids.insert(ids.end(), entry->second.begin(), entry->second.end());
        continue;
      }
      std::vector<int> pieces = cut(word);
      ids.insert(ids.end(), pieces.begin(), pieces.end());
      if (word.size() <= longest_word && known_.size() + learned.size() < most_words)
        learned.emplace_back(word, std::move(pieces));
    }
  }
  if (learned.empty()) return ids;
  // The words may as well be learned another time, so no thread waits for the others to finish reading.
  if (const std::unique_lock writing(mutex_, std::try_to_lock); writing)
    known_.insert(std::make_move_iterator(learned.begin()), std::make_move_iterator(learned.end()));
  return ids;
}

}  // namespace tolk
