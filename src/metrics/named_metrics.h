#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/metric.h"

// The metrics as a user asks for them, for `tolk evaluate` and the library.
namespace tolk {

enum class MetricKind { bleu, chrf, chrf_plus_plus, ter };
inline const std::vector<std::string_view> metric_keys = {"bleu", "chrf", "chrf++", "ter"};  // in that order

// It warns if BLEU's tokenizer does not suit the script of `reference`.
std::unique_ptr<Metric> make_metric(MetricKind kind, BleuTokenizer tokenizer, bool lowercase,
                                    const std::vector<std::string>& reference);

}  // namespace tolk
