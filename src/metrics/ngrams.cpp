#include "metrics/ngrams.h"

#include <algorithm>
#include <iterator>

namespace tolk {

std::vector<Ngrams> ngrams_by_order(std::u32string_view symbols, int orders) {
  // The prefixes of sorted strings are sorted too, so one sort serves all orders.
  Ngrams longest(symbols.size());
  for (std::size_t start = 0; start < symbols.size(); ++start) longest[start] = symbols.substr(start, orders);
  std::ranges::sort(longest);

  std::vector<Ngrams> ngrams(orders);
  for (Ngrams& order : ngrams) order.reserve(symbols.size());
  for (const std::u32string_view ngram : longest) {
    for (std::size_t n = 1; n <= ngram.size(); ++n) ngrams[n - 1].push_back(ngram.substr(0, n));
  }
  return ngrams;
}

int count_shared(const Ngrams& a, const Ngrams& b) {
  Ngrams shared(a.size());
  return std::ranges::set_intersection(a, b, shared.begin()).out - shared.begin();
}

Ngrams unite(const Ngrams& a, const Ngrams& b) {
  Ngrams united;
  std::ranges::set_union(a, b, std::back_inserter(united));
  return united;
}

}  // namespace tolk
