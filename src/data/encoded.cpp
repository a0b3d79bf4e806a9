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
      std::vector<int> ids = vocabulary.encode(to_nfc(pairs[i].*side));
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

// Judges pairs by their lengths, and counts each reason.
class LengthFilter {
 public:
  explicit LengthFilter(const LengthLimits& limits) : limits_(limits) {}

  // The lengths have the end mark, and the source's has `opening` ids before its text.
  bool keeps(const TextPair& pair, int source, int target, int opening) {
    const int text = std::max(source - opening, 1);
    const double ratio = static_cast<double>(std::max(text, target)) / std::min(text, target);
    if (is_blank(pair.source) || is_blank(pair.target)) {
      ++empty_;
    } else if (std::max(source, target) - 1 > limits_.pieces) {
      ++too_long_;
    } else if (ratio > limits_.ratio.value_or(suspect_ratio)) {
      ++lopsided_;
      return !limits_.ratio;
    } else {
      return true;
    }
    return false;
  }

  void report(std::string_view name, std::size_t kept, std::size_t all) const {
    std::string dropped = fmt::format("{} with an empty side{} {} longer than {} pieces (data.max_length)",
                                      empty_, limits_.ratio ? "," : " and", too_long_, limits_.pieces);
    if (limits_.ratio) {
      dropped += fmt::format(" and {} with a length ratio above {} (data.max_length_ratio)", lopsided_,
                             *limits_.ratio);
    }
    if (kept == 0) {
      throw Error("{}: none of {} pairs is left after dropping {}. {}", name, all, dropped,
                  empty_ < all ? "Raise the limit, or split the text into sentences"
                               : "Look at the files with `tolk data`");
    }
    if (kept < all) log::info("{}: kept {} of {} pairs, and dropped {}", name, kept, all, dropped);
    if (!limits_.ratio && lopsided_ > 0) {
      log::info("{}: kept {} pairs with a length ratio above {}. Set data.max_length_ratio to leave them out",
                name, lopsided_, suspect_ratio);
    }
  }

 private:
  // Without a limit, pairs past this are only counted.
  static constexpr double suspect_ratio = 3;

  LengthLimits limits_;
  std::size_t empty_ = 0;
  std::size_t too_long_ = 0;
  std::size_t lopsided_ = 0;
};

// `kept` is sorted.
void shrink_mixture(Mixture& mixture, std::span<const int> kept) {
  int end = 0;
  for (CorpusShare& share : mixture) {
    end += share.examples;
    share.examples = static_cast<int>(std::ranges::lower_bound(kept, end) - kept.begin());
    kept = kept.subspan(share.examples);
  }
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

EncodedPairs encode_clean_pairs(const TextPairs& pairs, Mixture mixture, const Vocabulary& source,
                                const Vocabulary& target, const LengthLimits& limits, std::string_view name,
                                int threads) {
  const EncodedPairs all = encode_pairs(pairs, source, target, threads);
  warn_of_unknown_pieces(pairs, &TextPair::source, all.source, source, name);
  warn_of_unknown_pieces(pairs, &TextPair::target, all.target, target, name);
  LengthFilter filter(limits);
  std::vector<int> kept;
  for (int i = 0; i < all.size(); ++i) {
    if (filter.keeps(pairs[i], all.source.sentences.length(i), all.target.sentences.length(i),
                     static_cast<int>(source.opening().size()))) {
      kept.push_back(i);
    }
  }
  filter.report(name, kept.size(), pairs.size());
  shrink_mixture(mixture, kept);
  log_mixture(mixture, name);
  EncodedPairs clean = all.select(kept);
  clean.mixture = std::move(mixture);
  return clean;
}

}  // namespace tolk
