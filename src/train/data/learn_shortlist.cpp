#include "train/data/learn_shortlist.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/progress.h"

namespace tolk {
namespace {

struct WeightedPiece {
  int id = 0;
  float weight = 0;
};

// Keeps the `count` heaviest pieces, in that order.
void keep_heaviest(std::vector<WeightedPiece>& pieces, std::size_t count) {
  const auto order = [](WeightedPiece piece) { return std::pair(-piece.weight, piece.id); };
  count = std::min(count, pieces.size());
  std::ranges::nth_element(pieces, pieces.begin() + count, {}, order);
  pieces.resize(count);
  std::ranges::sort(pieces, {}, order);
}

// The pairs that a shortlist is learned from, with the sources as an inverted index.
struct IndexedPairs {
  std::vector<std::vector<int>> pairs_with;  // for each source id, a pair's number for each time it occurs
  Tokens targets;
};

IndexedPairs index_pairs(const EncodedCorpus& corpus, const Vocabularies& vocabularies) {
  constexpr std::int64_t most_tokens = 20'000'000;  // of the targets; this bounds the time and the memory
  const std::int64_t all = corpus.targets().count();
  const std::int64_t taken = std::min(all, all * most_tokens / std::max(1, corpus.targets().rows()));
  IndexedPairs pairs = {.pairs_with = std::vector<std::vector<int>>(vocabularies.source.size())};
  const auto check = [](std::span<const int> ids, const Vocabulary& vocabulary) {
    if (std::ranges::any_of(ids, [&](int id) { return id < 0 || id >= vocabulary.size(); }))
      throw Error(
          "the cached ids of data.train are damaged. Delete their folder, which the log names, and resume.");
  };
  for (int pair = 0; pair < taken; ++pair) {
    const auto [source, target] = corpus[static_cast<int>(pair * all / taken)];
    check(source, vocabularies.source);
    check(target, vocabularies.target);
    for (const int id : source) pairs.pairs_with[id].push_back(pair);
    pairs.targets.add(target);
  }
  return pairs;
}

// IBM Model 1 (Brown et al. 1993): t(f | e), the probability that source piece e translates to target piece
// f. Expectation maximisation shares each target token out among the tokens of its source, in proportion to
// t, and takes the sums of those shares for the new t. EOS, which every source has, serves as the empty word.
//
// It works on one source piece at a time, whose t then fits an array, and needs no table of all pairs of
// pieces.
class TranslationTable {
 public:
  TranslationTable(const IndexedPairs& pairs, int target_vocabulary, std::size_t width)
      : pairs_(pairs),
        width_(width),
        rows_(pairs.pairs_with.size()),
        totals_(pairs.targets.ids.size()),
        dense_(target_vocabulary) {
    // At first all t are equal, so a token's total is the length of its source.
    for (const std::vector<int>& occurrences : pairs.pairs_with)
      for_target_tokens(occurrences, [&](int token, int /*id*/) { totals_[token] += 1; });
    constexpr int iterations = 5;
    for (int iteration = 0; iteration < iterations; ++iteration) {
      std::vector<float> next_totals(totals_.size());
      for (std::size_t source_id = 0; source_id < rows_.size(); ++source_id) {
        update_row(source_id, iteration == 0);
        add_to_totals(source_id, next_totals);
      }
      totals_ = std::move(next_totals);
    }
  }

  // The likeliest translations of a source piece, best first.
  std::span<const WeightedPiece> operator[](int source_id) const { return rows_[source_id]; }

 private:
  template <class Use>
  void for_target_tokens(std::span<const int> occurrences, const Use& use) const {
    const Tokens& targets = pairs_.targets;
    for (const int pair : occurrences) {
      for (int token = targets.sentences.begin(pair); token < targets.sentences.end(pair); ++token)
        use(token, targets.ids[token]);
    }
  }

  void update_row(std::size_t source_id, bool is_first) {
    constexpr float least_total = 1e-9F;  // all of a token's t may have been dropped
    met_.clear();
    for_target_tokens(pairs_.pairs_with[source_id], [&](int token, int id) {
      if (dense_[id] == 0) met_.push_back({id, 1});
      dense_[id] += 1 / std::max(totals_[token], least_total);
    });
    std::vector<WeightedPiece> row = is_first ? met_ : rows_[source_id];
    double sum = 0;
    for (WeightedPiece& piece : row) sum += piece.weight *= dense_[piece.id];
    for (WeightedPiece& piece : row) piece.weight = static_cast<float>(piece.weight / sum);
    for (const WeightedPiece piece : met_) dense_[piece.id] = 0;
    keep_heaviest(row, width_);
    rows_[source_id].assign(row.begin(), row.end());
  }

  void add_to_totals(std::size_t source_id, std::vector<float>& totals) {
    for (const WeightedPiece piece : rows_[source_id]) dense_[piece.id] = piece.weight;
    for_target_tokens(pairs_.pairs_with[source_id], [&](int token, int id) { totals[token] += dense_[id]; });
    for (const WeightedPiece piece : rows_[source_id]) dense_[piece.id] = 0;
  }

  const IndexedPairs& pairs_;
  std::size_t width_;  // how many translations a row keeps
  std::vector<std::vector<WeightedPiece>> rows_;
  std::vector<float> totals_;  // for each target token, the sum of t over its source's tokens
  std::vector<float> dense_;   // one value for each target id, all zero between uses
  std::vector<WeightedPiece> met_;
};

std::vector<int> commonest_pieces(const Tokens& targets, const Vocabulary& vocabulary, int count) {
  std::vector<int> occurrences(vocabulary.size());
  for (const int id : targets.ids) ++occurrences[id];
  std::vector<WeightedPiece> pieces;
  for (int id = 0; id < vocabulary.size(); ++id) {
    if (id != vocabulary.eos_id() && occurrences[id] > 0)
      pieces.push_back({id, static_cast<float>(occurrences[id])});
  }
  keep_heaviest(pieces, count);
  std::vector<int> ids = {vocabulary.eos_id()};
  for (const WeightedPiece piece : pieces) ids.push_back(piece.id);
  return ids;
}

}  // namespace

Shortlist learn_shortlist(const EncodedCorpus& corpus, const Vocabularies& vocabularies, int size) {
  const Heartbeat heartbeat("Learning the shortlist");
  const auto& [source, target] = vocabularies;
  const IndexedPairs pairs = index_pairs(corpus, vocabularies);
  // The first iteration ranks by little more than co-occurrence, so the table keeps far more than the list.
  const TranslationTable table(pairs, target.size(), std::max(1000, 4 * size));
  Shortlist shortlist = {.frequent = commonest_pieces(pairs.targets, target, size), .per_piece = size};
  std::vector<bool> is_frequent(target.size());
  for (const int id : shortlist.frequent) is_frequent[id] = true;
  for (int id = 0; id < source.size(); ++id) {
    std::vector<int> row;
    const std::optional<int> same = source.is_special(id) ? std::nullopt : target.find(source.piece(id));
    if (same) row.push_back(*same);
    for (const WeightedPiece piece : table[id]) {
      if (!is_frequent[piece.id] && piece.id != same) row.push_back(piece.id);
    }
    row.resize(size, target.eos_id());
    shortlist.translations.insert(shortlist.translations.end(), row.begin(), row.end());
  }
  return shortlist;
}

}  // namespace tolk
