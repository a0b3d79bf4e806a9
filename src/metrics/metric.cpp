#include "metrics/metric.h"

#include <fmt/core.h>

#include "metrics/text.h"

namespace tolk {

Statistics& Statistics::operator+=(const Statistics& other) {
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
  return *this;
}

std::string Metric::signature(int reference_count) const {
  // The version is that of the sacreBLEU whose results these equal.
  return fmt::format("nrefs:{}|case:{}|{}|version:2.6.0", reference_count, lowercase_ ? "lc" : "mixed",
                     settings());
}

std::vector<Statistics> Metric::statistics(const std::vector<std::string>& hypotheses,
                                           References references) const {
  std::vector<Statistics> sentences(hypotheses.size());
  std::vector<std::u32string> accepted(references.size());
  for (std::size_t line = 0; line < hypotheses.size(); ++line) {
    for (std::size_t r = 0; r < references.size(); ++r)
      accepted[r] = code_points(references[r].at(line), lowercase_);
    sentences[line] = count(code_points(hypotheses[line], lowercase_), accepted);
  }
  return sentences;
}

double Metric::corpus_score(const std::vector<std::string>& hypotheses, References references) const {
  Statistics total;
  for (const Statistics& sentence : statistics(hypotheses, references)) total += sentence;
  return score(total);
}

}  // namespace tolk
