#include "metrics/named_metrics.h"

#include "base/log.h"

namespace tolk {
namespace {

void warn_of_unspaced_text(const std::vector<std::string>& reference, BleuTokenizer tokenizer) {
  if (tokenizer == BleuTokenizer::zh || tokenizer == BleuTokenizer::character) return;
  const BleuTokenizer usual = usual_bleu_tokenizer_of_text(reference);
  if (usual == BleuTokenizer::v13a) return;
  log::warn(
      "the reference is in a script without spaces, which {} does not cut into words; "
      "--tokenize {} is the usual choice for its BLEU",
      name_of(tokenizer), name_of(usual));
}

}  // namespace

std::unique_ptr<Metric> make_metric(MetricKind kind, BleuTokenizer tokenizer, bool lowercase,
                                    const std::vector<std::string>& reference) {
  if (kind == MetricKind::chrf) return make_chrf(lowercase);
  if (kind == MetricKind::chrf_plus_plus) return make_chrf_plus_plus(lowercase);
  if (kind == MetricKind::ter) return make_ter();
  warn_of_unspaced_text(reference, tokenizer);
  return make_bleu(tokenizer, lowercase);
}

}  // namespace tolk
