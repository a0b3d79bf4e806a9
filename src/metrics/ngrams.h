#pragma once

#include <string_view>
#include <vector>

namespace tolk {

// The n-grams of one order, as a sorted multiset of views into their sentence.
using Ngrams = std::vector<std::u32string_view>;

// Orders 1 to `orders` of a string of characters or of word numbers.
std::vector<Ngrams> ngrams_by_order(std::u32string_view symbols, int orders);

// Each n-gram counts as often as it occurs on the side that has it less.
int count_shared(const Ngrams& a, const Ngrams& b);

// Each n-gram as often as it occurs on the side that has it more.
Ngrams unite(const Ngrams& a, const Ngrams& b);

}  // namespace tolk
