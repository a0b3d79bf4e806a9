#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/tokenizer.h"

// metrics/ scores translations with BLEU, chrF and TER, a file for each, exactly as sacreBLEU does. Start
// with Metric, below. significance.h has confidence intervals and significance tests, and classification.h
// has accuracy and F1 for labels.
namespace tolk {

// A metric's sufficient statistics for one sentence. Their sum over any set of sentences scores that set.
struct Statistics {
  std::array<double, 24> counts{};  // chrF++ needs the most: three for each of eight orders

  Statistics& operator+=(const Statistics& other);
};

// One text for each reference translation, with a line for each sentence.
using References = std::span<const std::vector<std::string>>;

// A measure of translation quality whose results equal sacreBLEU's. Threads may share one.
class Metric {
 public:
  virtual ~Metric() = default;

  // The name as papers write it: "BLEU", "chrF", "chrF++" or "TER".
  virtual std::string_view name() const = 0;

  // All settings that bear on the score, in sacreBLEU's form.
  std::string signature(int reference_count) const;

  // The score in percent, from the summed statistics of some sentences.
  virtual double score(const Statistics& total) const = 0;

  // The score of one sentence, as sacreBLEU gives it with --sentence-level.
  virtual double sentence_score(const Statistics& sentence) const { return score(sentence); }

  // The statistics of each hypothesis. There must be at least one reference, each as long as `hypotheses`.
  std::vector<Statistics> statistics(const std::vector<std::string>& hypotheses, References references) const;

  double corpus_score(const std::vector<std::string>& hypotheses, References references) const;

 protected:
  explicit Metric(bool lowercase) : lowercase_(lowercase) {}

 private:
  virtual Statistics count(const std::u32string& hypothesis,
                           const std::vector<std::u32string>& references) const = 0;

  // The signature's fields between the case and the version.
  virtual std::string settings() const = 0;

  bool lowercase_;
};

std::unique_ptr<Metric> make_bleu(BleuTokenizer tokenizer, bool lowercase = false);
std::unique_ptr<Metric> make_chrf(bool lowercase = false);
std::unique_ptr<Metric> make_chrf_plus_plus(bool lowercase = false);

// For each text, its mean sentence-level chrF with each of the texts, itself included, as the reference. If
// they are a model's samples, that is the expected utility by which minimum Bayes risk (MBR) decoding ranks
// them.
std::vector<double> expected_chrf(std::span<const std::string> texts);

// TER always ignores case.
std::unique_ptr<Metric> make_ter();

}  // namespace tolk
