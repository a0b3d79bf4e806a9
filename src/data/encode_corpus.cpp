#include "data/encode_corpus.h"

#include <algorithm>
#include <climits>
#include <string>
#include <vector>

#include "base/counted.h"
#include "base/error.h"
#include "base/log.h"
#include "base/progress.h"
#include "data/encoded_pairs.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Counts the sentences with UNK, for a warning: a pretrained vocabulary may lack a whole script.
class UnknownCounter {
 public:
  explicit UnknownCounter(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  void note(const std::string& text, std::span<const int> ids) {
    if (std::ranges::count(ids, vocabulary_.unknown_id()) > 0 && count_++ == 0) first_ = text;
  }

  void report(std::string_view side, std::size_t all) const {
    if (count_ == 0) return;
    const std::vector<std::string> characters = vocabulary_.unknown_in(first_);
    log::warn(
        "data.train: {} of {} {} have text that the model's vocabulary lacks{}. It learns an unknown piece "
        "there. When fine-tuning, vocabulary.extend adds what is missing",
        count_, all, side, characters.empty() ? "" : fmt::format(", such as '{}'", characters.front()));
  }

 private:
  const Vocabulary& vocabulary_;
  std::size_t count_ = 0;
  std::string first_;
};

// Filters pairs by their lengths, and counts those dropped for each reason.
class LengthFilter {
 public:
  explicit LengthFilter(const LengthLimits& limits) : limits_(limits) {}

  // `source` and `target` are lengths in ids. Both include EOS, and the source's includes the prefix that
  // `vocabulary` adds.
  bool keeps(const TextPair& pair, int source, int target, const Vocabulary& vocabulary) {
    const int text = std::max(source - static_cast<int>(vocabulary.prefix_ids().size()), 1);
    const double ratio = static_cast<double>(std::max(text, target)) / std::min(text, target);
    if (is_blank(pair.source) || is_blank(pair.target)) {
      ++empty_;
    } else if (std::max(source, target) - 1 > limits_.pieces) {
      ++too_long_;
    } else if (ratio > limits_.ratio.value_or(suspect_ratio)) {
      ++past_ratio_;
      return !limits_.ratio;
    } else {
      return true;
    }
    return false;
  }

  void report(std::size_t kept, std::size_t all) const {
    std::string dropped = fmt::format("{} with an empty side{} {} longer than {} pieces (data.max_length)",
                                      empty_, limits_.ratio ? "," : " and", too_long_, limits_.pieces);
    if (limits_.ratio) {
      dropped += fmt::format(" and {} with a length ratio above {} (data.max_length_ratio)", past_ratio_,
                             *limits_.ratio);
    }
    if (kept == 0) {
      throw Error("data.train: none of {} pairs is left after dropping {}. {}", all, dropped,
                  empty_ < all ? "Raise the limit, or split the text into sentences"
                               : "Look at the files with `tolk data`");
    }
    if (kept < all) log::info("data.train: kept {} of {} pairs, and dropped {}", kept, all, dropped);
    if (!limits_.ratio && past_ratio_ > 0) {
      log::info(
          "data.train: kept {} with a length ratio above {}. Set data.max_length_ratio to leave them "
          "out",
          counted(past_ratio_, "pair"), suspect_ratio);
    }
  }

 private:
  // If data.max_length_ratio is not set, pairs above this ratio are counted but kept.
  static constexpr double suspect_ratio = 3;

  LengthLimits limits_;
  std::size_t empty_ = 0;
  std::size_t too_long_ = 0;
  std::size_t past_ratio_ = 0;
};

std::string_view bytes_of(std::span<const int> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

// How many pairs of each corpus were kept, and last the number of corpora.
std::vector<int> kept_per_corpus(const PairSpool& text, const std::vector<bool>& kept) {
  std::vector<int> table;
  auto first = kept.begin();
  for (const std::size_t size : text.corpus_sizes()) {
    const auto last = first + static_cast<std::ptrdiff_t>(size);
    table.push_back(static_cast<int>(std::count(first, last, true)));
    first = last;
  }
  table.push_back(static_cast<int>(table.size()));
  return table;
}

// Hands over the pairs of one corpus about 4 MiB at a time, which is enough to encode on all threads.
void for_each_block(const PairSpool& text,
                    const std::function<void(const TextPairs&, std::size_t corpus)>& visit) {
  constexpr std::size_t block_bytes = 4 << 20;
  std::vector<std::size_t> left = text.corpus_sizes();
  std::size_t corpus = 0;
  TextPairs block;
  std::size_t bytes = 0;
  text.for_each([&](const TextPair& pair) {
    while (left[corpus] == 0) ++corpus;
    block.push_back(pair);
    bytes += sizeof pair + pair.source.size() + pair.target.size();
    if (--left[corpus] > 0 && bytes < block_bytes) return;
    visit(block, corpus);
    block.clear();
    bytes = 0;
  });
}

}  // namespace

void encode_corpus(const PairSpool& text, const CorpusEncoding& encoding, const ByteSink& write) {
  Progress progress("Encoding");
  LengthFilter filter(encoding.limits);
  UnknownCounter unknown_sources(encoding.source);
  UnknownCounter unknown_targets(encoding.target);
  std::vector<bool> kept;
  std::vector<int> lengths;
  std::int64_t source_pieces = 0;
  std::int64_t target_pieces = 0;
  for_each_block(text, [&](const TextPairs& block, std::size_t corpus) {
    if (!kept.empty()) progress.show(static_cast<double>(kept.size()) / static_cast<double>(text.size()));
    const Vocabulary& prefixed =
        encoding.corpus_sources.empty() ? encoding.source : encoding.corpus_sources[corpus];
    const EncodedPairs encoded = encode_pairs(block, prefixed, encoding.target, encoding.threads);
    std::string bytes;
    for (int pair = 0; pair < encoded.size(); ++pair) {
      const int source = encoded.source.sentences.length(pair);
      const int target = encoded.target.sentences.length(pair);
      unknown_sources.note(block[pair].source, encoded.source[pair]);
      unknown_targets.note(block[pair].target, encoded.target[pair]);
      kept.push_back(filter.keeps(block[pair], source, target, prefixed));
      if (!kept.back()) continue;
      bytes.append(bytes_of(encoded.source[pair])).append(bytes_of(encoded.target[pair]));
      lengths.insert(lengths.end(), {source, target});
      source_pieces += source;
      target_pieces += target;
    }
    if (std::max(source_pieces, target_pieces) > INT_MAX)
      throw Error("one side of data.train has more than {} pieces. Train on a part of it", INT_MAX);
    write(bytes);
  });
  unknown_sources.report("sources", text.size());
  unknown_targets.report("targets", text.size());
  filter.report(lengths.size() / 2, text.size());
  write(bytes_of(lengths));
  write(bytes_of(kept_per_corpus(text, kept)));
}

EncodedCorpus encode_corpus(const PairSpool& text, const CorpusEncoding& encoding) {
  std::string bytes;
  encode_corpus(text, encoding, [&](std::string_view more) { bytes += more; });
  return EncodedCorpus(std::move(bytes));
}

std::size_t drop_beyond_limits(TextPairs& pairs, const CorpusEncoding& encoding) {
  const EncodedPairs encoded = encode_pairs(pairs, encoding.source, encoding.target, encoding.threads);
  LengthFilter filter(encoding.limits);
  TextPairs kept;
  for (int pair = 0; pair < encoded.size(); ++pair) {
    if (filter.keeps(pairs[pair], encoded.source.sentences.length(pair),
                     encoded.target.sentences.length(pair), encoding.source))
      kept.push_back(std::move(pairs[pair]));
  }
  pairs = std::move(kept);
  return encoded.size() - pairs.size();
}

}  // namespace tolk
