#include "models/transformer/stack_embedding.h"

namespace tolk {
namespace {

class TransformerEncoder : public Encoder {
 public:
  TransformerEncoder(const Builder& builder, const TransformerShape& shape, const Weight& embedding)
      : embedding_(builder, shape, embedding), layers_(builder, shape, shape.mixers) {}

  Encoded encode(Context& ctx, const Tokens& source) const override {
    const Sentences& sentences = source.sentences;
    const std::vector<int> positions = sentences.positions();
    const Visible own_sentence = whole_sentences(ctx, sentences, sentences.owners());
    std::vector<int> eos_rows(sentences.count());
    for (int s = 0; s < sentences.count(); ++s) eos_rows[s] = sentences.end(s) - 1;

    Tensor x = embedding_.input(ctx, source.ids, positions);
    x = layers_(
        ctx, x,
        {sentences, positions, {}, own_sentence, embedding_.position_bias(ctx, positions, own_sentence)});
    x = embedding_.output(ctx, x);
    return {.states = x, .sentences = sentences, .context = gather(ctx, x, eos_rows)};
  }

 private:
  StackEmbedding embedding_;
  EncoderLayers layers_;
};

}  // namespace

EncoderPlan read_transformer_encoder(Section& keys, float dropout) {
  const TransformerShape shape = read_transformer_shape(keys, dropout, false);
  EncoderPlan plan{.dim = shape.dim, .build = [=](const Builder& builder, const Weight& embedding) {
                     return std::make_unique<TransformerEncoder>(builder, shape, embedding);
                   }};
  if (shape.positions == Positions::learned) plan.max_tokens = shape.max_positions;
  return plan;
}

}  // namespace tolk
