// The encoder of "BERT: Pre-training of Deep Bidirectional Transformers" (Devlin et al. 2019). Its heads are
// in nn/encoder_model.h, where any encoder can have them.
#include <algorithm>

#include "base/error.h"
#include "models/bert/initialisation.h"
#include "nn/transformer_blocks.h"
#include "ops/trace.h"
#include "tolk/architecture.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

struct BertShape : BlockShape {
  int max_positions = 512;
  int segments = 2;
};

class BertEncoder : public Encoder {
 public:
  BertEncoder(const Builder& builder, const BertShape& shape, const Weight& words)
      : words_(words),
        positions_(builder.weight("positions", shape.max_positions, shape.dim, {})),
        segments_(builder.table("segments", shape.segments, shape.dim)),
        norm_(block_norm(builder, shape)),
        layers_(builder, shape, std::vector(shape.layers, self_attention(shape))),
        dropout_(shape.dropout) {
    initialise_bert(builder, shape, words);
  }

  // x = Dropout(LN(word + position + segment)), and the context vector is the state of [CLS].
  Encoded encode(Context& ctx, const Tokens& source) const override {
    const Sentences& sentences = source.sentences;
    const std::vector<int> positions = sentences.positions();
    std::vector<int> segments = source.segments;
    segments.resize(source.ids.size());
    check_fit(positions, segments);

    const Tensor word = look_up(ctx, words_, source.ids);
    const Tensor segment = look_up(ctx, segments_, segments);
    const Tensor position = look_up(ctx, positions_, positions);
    Tensor x = add(ctx, add(ctx, word, segment), position);
    x = dropout(ctx, layer_norm(ctx, x, norm_), dropout_);
    trace_stage(ctx, "word", word);
    trace_stage(ctx, "position", position);
    trace_stage(ctx, "segment", segment);
    trace_stage(ctx, "input", x);
    x = layers_(ctx, x, {sentences, positions, {}, whole_sentences(ctx, sentences, sentences.owners())});
    return {.states = x, .sentences = sentences, .context = gather(ctx, x, sentences.first_rows())};
  }

 private:
  void check_fit(std::span<const int> positions, std::span<const int> segments) const {
    if (const int tokens = std::ranges::max(positions) + 1; tokens > positions_.rows()) {
      throw Error("a text has {} tokens, but the model has {} positions. Shorten or split it.", tokens,
                  positions_.rows());
    }
    if (std::ranges::max(segments) >= segments_.rows()) {
      throw Error("the model has a single segment, so it cannot read a pair. Give it one text at a time.");
    }
  }

  const Weight& words_;
  const Weight& positions_;
  const Weight& segments_;
  Norm norm_;
  EncoderLayers layers_;
  float dropout_;
};

EncoderPlan read_bert_encoder(Section& keys, float dropout) {
  BertShape shape{read_block_shape(keys, dropout,
                                   {.widening = 4, .activation = Activation::gelu, .norm_epsilon = 1e-12})};
  shape.norm = NormPlace::post;
  shape.max_positions = keys.integer("max_positions", shape.max_positions, {8, 100'000});
  shape.segments = keys.integer("segments", shape.segments, {1, 100});
  return {.dim = shape.dim,
          .max_tokens = shape.max_positions,
          .activation = shape.activation,
          .norm_epsilon = shape.norm_epsilon,
          .build = [=](const Builder& builder, const Weight& embedding) {
            return std::make_unique<BertEncoder>(builder, shape, embedding);
          }};
}

}  // namespace

Architecture bert_architecture() { return {.name = "bert", .read_encoder = read_bert_encoder}; }

}  // namespace tolk
