#include "translate/alignment/forced.h"

#include <cmath>

namespace tolk {
namespace {

// The Context is used again, so it must not keep the record's address when the model throws.
class AttentionListener {
 public:
  AttentionListener(Context& ctx, AttentionRecord* record) : ctx_(ctx) { ctx.attention_record = record; }
  ~AttentionListener() { ctx_.attention_record = nullptr; }
  AttentionListener(const AttentionListener&) = delete;
  AttentionListener& operator=(const AttentionListener&) = delete;

 private:
  Context& ctx_;
};

}  // namespace

std::vector<double> force_translation(Context& ctx, const Ensemble& model,
                                      const Vocabulary& target_vocabulary, std::span<const int> source,
                                      std::span<const int> target, AttentionRecord* record) {
  std::vector<int> labels(target.begin(), target.end());
  labels.push_back(target_vocabulary.eos_id());
  PairBatch pair;
  pair.add(source, labels, target_vocabulary.bos_id());

  const Arena::Scope scope(ctx);
  const AttentionListener listener(ctx, record);
  std::vector<double> probabilities;
  for (const double nats : model.log_probabilities(ctx, pair)) probabilities.push_back(std::exp(nats));
  return probabilities;
}

bool attends_to_source(const Model& model, const Vocabularies& vocabularies) {
  Context ctx;
  AttentionRecord record;
  force_translation(ctx, model, vocabularies.target, vocabularies.source.with_special_tokens({}), {},
                    &record);
  return !layers_of(record, AttentionRole::cross).empty();
}

}  // namespace tolk
