#include "data/subword_dropout.h"

namespace tolk {

SubwordDropout::SubwordDropout(const Vocabulary& vocabulary, float rate)
    : rate_(rate), halves_(vocabulary.size()) {
  const auto is_text = [&](int id) { return !vocabulary.is_special(id) && !vocabulary.byte(id); };
  for (int id = 0; id < vocabulary.size(); ++id) {
    const std::string_view piece = vocabulary.piece(id);
    for (std::size_t cut = 1; is_text(id) && cut < piece.size(); ++cut) {
      const std::optional<int> left = vocabulary.find(piece.substr(0, cut));
      const std::optional<int> right = vocabulary.find(piece.substr(cut));
      if (left && right && is_text(*left) && is_text(*right) && !vocabulary.starts_word(*right)) {
        halves_[id].push_back({*left, *right});
      }
    }
  }
}

std::vector<int> SubwordDropout::operator()(std::span<const int> ids, Random random) const {
  std::vector<int> result;
  for (std::size_t i = 0; i < ids.size(); ++i) append(ids[i], random.fork(i), result);
  return result;
}

void SubwordDropout::append(int id, Random random, std::vector<int>& ids) const {
  const auto& choices = halves_[id];
  if (choices.empty() || random.uniform(0) >= rate_) {
    ids.push_back(id);
    return;
  }
  const auto [left, right] = choices[random.below(choices.size(), 1)];
  append(left, random.fork(2), ids);
  append(right, random.fork(3), ids);
}

}  // namespace tolk
