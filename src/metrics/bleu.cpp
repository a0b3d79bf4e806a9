#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "metrics/metric.h"
#include "metrics/text.h"

namespace tolk {
namespace {

// Papineni et al. (2002): the geometric mean of clipped n-gram precisions, times a brevity penalty.
class Bleu final : public Metric {
 public:
  Bleu(BleuTokenizer tokenizer, bool lowercase) : Metric(lowercase), tokenizer_(tokenizer) {}

  std::string_view name() const override { return "BLEU"; }

  double score(const Statistics& total) const override { return score_up_to(orders, total); }

  // A sentence of under four words would score 0, so only the orders that it has count.
  double sentence_score(const Statistics& sentence) const override {
    return score_up_to(static_cast<int>(std::clamp<double>(sentence.counts[totals], 1, orders)), sentence);
  }

 private:
  static constexpr int orders = 4;

  static double score_up_to(int order, const Statistics& total) {
    const auto& counts = total.counts;
    if (counts[matches] == 0 || counts[totals + order - 1] == 0) return 0;
    double log_precisions = 0;
    double smoothed = 1;  // exponential smoothing: the k-th order without a match counts 1 / 2^k matches
    for (int n = 0; n < order; ++n) {
      const bool matched = counts[matches + n] > 0;
      if (!matched) smoothed /= 2;
      log_precisions += std::log((matched ? counts[matches + n] : smoothed) / counts[totals + n]);
    }
    const double log_brevity = std::min(0.0, 1 - counts[reference_length] / counts[totals]);
    return 100 * std::exp(log_brevity + log_precisions / order);
  }

  // Offsets into Statistics::counts. Matches and totals have one for each order.
  static constexpr int matches = 0;
  static constexpr int totals = orders;
  static constexpr int reference_length = 2 * orders;

  Statistics count(const std::u32string& hypothesis,
                   const std::vector<std::u32string>& references) const override {
    WordIds word_ids;
    const std::u32string words = word_ids(tokenize(hypothesis, tokenizer_));
    std::vector<std::u32string> accepted = references;
    for (std::u32string& reference : accepted) reference = word_ids(tokenize(reference, tokenizer_));

    std::vector<Ngrams> allowed(orders);
    for (const std::u32string& reference : accepted) {
      const std::vector<Ngrams> ngrams = ngrams_by_order(reference, orders);
      for (int n = 0; n < orders; ++n) allowed[n] = unite(allowed[n], ngrams[n]);
    }

    Statistics sentence;
    const std::vector<Ngrams> found = ngrams_by_order(words, orders);
    for (int n = 0; n < orders; ++n) {
      sentence.counts[matches + n] = count_shared(found[n], allowed[n]);
      sentence.counts[totals + n] = found[n].size();
    }
    const auto closest_then_shortest = [&](const std::u32string& reference) {
      return std::pair(std::abs(std::ssize(reference) - std::ssize(words)), reference.size());
    };
    sentence.counts[reference_length] = std::ranges::min_element(accepted, {}, closest_then_shortest)->size();
    return sentence;
  }

  std::string settings() const override {
    return fmt::format("eff:no|tok:{}|smooth:exp", name_of(tokenizer_));
  }

  BleuTokenizer tokenizer_;
};

}  // namespace

std::unique_ptr<Metric> make_bleu(BleuTokenizer tokenizer, bool lowercase) {
  return std::make_unique<Bleu>(tokenizer, lowercase);
}

}  // namespace tolk
