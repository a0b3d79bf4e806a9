#include "data/encoded.h"

#include <algorithm>
#include <climits>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/threads.h"
#include "text/unicode.h"

namespace tolk {
namespace {

void add_sentence(Tokens& tokens, std::span<const int> ids) {
  if (tokens.ids.size() + ids.size() > INT_MAX) {
    throw Error("one side of the corpus has more than {} pieces. Train on a part of it", INT_MAX);
  }
  tokens.add(ids);
}

Tokens encode_side(const TextPairs& pairs, std::string TextPair::*side, const Vocabulary& vocabulary,
                   int threads) {
  std::vector<Tokens> slices(threads);
  run_workers(threads, [&](int worker) {
    Tokens slice;
    for (std::size_t i = pairs.size() * worker / threads; i < pairs.size() * (worker + 1) / threads; ++i) {
      std::vector<int> ids = vocabulary.encode(pairs[i].*side);
      if (side == &TextPair::source) {
        ids = vocabulary.marked(ids);
      } else {
        ids.push_back(vocabulary.end_id());
      }
      add_sentence(slice, ids);
    }
    slices[worker] = std::move(slice);
  });
  Tokens all;
  for (const Tokens& slice : slices) {
    for (int i = 0; i < slice.sentences.count(); ++i) add_sentence(all, slice[i]);
  }
  return all;
}

// A pretrained vocabulary may lack a whole script, and training would go on as if nothing were amiss.
void warn_of_unknown_pieces(const TextPairs& pairs, std::string TextPair::*side, const Tokens& tokens,
                            const Vocabulary& vocabulary, std::string_view name) {
  int count = 0;
  int first = 0;
  for (int i = 0; i < tokens.sentences.count(); ++i) {
    if (std::ranges::count(tokens[i], vocabulary.unknown_id()) > 0 && count++ == 0) first = i;
  }
  if (count == 0) return;
  const std::vector<std::string> characters = vocabulary.unknown_in(pairs[first].*side);
  log::warn("{}: {} of {} {} have text that the model's vocabulary lacks{}. It learns an unknown piece there",
            name, count, pairs.size(), side == &TextPair::source ? "sources" : "targets",
            characters.empty() ? "" : fmt::format(", such as '{}'", characters.front()));
}

}  // namespace

EncodedPairs EncodedPairs::select(std::span<const int> indices) const {
  EncodedPairs selected;
  for (const int index : indices) {
    selected.source.add(source[index]);
    selected.target.add(target[index]);
  }
  return selected;
}

EncodedPairs encode_pairs(const TextPairs& pairs, const Vocabulary& source, const Vocabulary& target,
                          int threads) {
  return {encode_side(pairs, &TextPair::source, source, threads),
          encode_side(pairs, &TextPair::target, target, threads)};
}

EncodedPairs encode_clean_pairs(const TextPairs& pairs, const Vocabulary& source, const Vocabulary& target,
                                int max_length, std::string_view name, int threads) {
  const EncodedPairs all = encode_pairs(pairs, source, target, threads);
  warn_of_unknown_pieces(pairs, &TextPair::source, all.source, source, name);
  warn_of_unknown_pieces(pairs, &TextPair::target, all.target, target, name);
  std::vector<int> kept;
  int empty = 0;
  int too_long = 0;
  for (int i = 0; i < all.size(); ++i) {
    const int pieces = std::max(all.source.sentences.length(i), all.target.sentences.length(i)) - 1;
    if (is_blank(pairs[i].source) || is_blank(pairs[i].target)) {
      ++empty;
    } else if (pieces > max_length) {
      ++too_long;
    } else {
      kept.push_back(i);
    }
  }
  const std::string dropped = fmt::format(
      "{} with an empty side and {} longer than {} pieces (data.max_length)", empty, too_long, max_length);
  if (kept.empty()) {
    throw Error("{}: none of {} pairs is left after dropping {}. {}", name, all.size(), dropped,
                too_long > 0 ? "Raise that limit, or split the text into sentences"
                             : "Look at the files with `tolk data`");
  }
  if (std::ssize(kept) < all.size())
    log::info("{}: kept {} of {} pairs, and dropped {}", name, kept.size(), all.size(), dropped);
  return all.select(kept);
}

}  // namespace tolk
