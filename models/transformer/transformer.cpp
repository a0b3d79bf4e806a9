// The Transformer of "Attention Is All You Need" (Vaswani et al. 2017).
#include <fmt/core.h>

#include <numeric>
#include <optional>

#include "nn/architecture.h"
#include "nn/key_value_cache.h"
#include "nn/transformer_blocks.h"
#include "ops/embedding.h"
#include "ops/rearrange.h"

namespace tolk {
namespace {

// What encoder and decoder both have around their layers.
class Ends {
 public:
  Ends(const Builder& builder, const BlockShape& shape, const Weight& embedding)
      : embedding_(embedding), dropout_(shape.dropout) {
    if (shape.norm == NormPlace::pre) final_norm_ = builder.norm("norm", shape.dim);
  }

  Tensor input(Context& ctx, std::span<const int> ids, std::span<const int> positions) const {
    const Tensor x = embed(ctx, embedding_, ids);
    add_sinusoids(ctx, x, positions);
    return dropout(ctx, x, dropout_);
  }

  Tensor output(Context& ctx, Tensor x) const { return final_norm_ ? layer_norm(ctx, x, *final_norm_) : x; }

 private:
  const Weight& embedding_;
  float dropout_;
  std::optional<Norm> final_norm_;
};

struct EncoderLayer {
  MultiHeadAttention self;
  FeedForward ffn;
  Residual around_self, around_ffn;

  EncoderLayer(const Builder& builder, const BlockShape& shape)
      : self(builder / "self", shape, shape.dim),
        ffn(builder / "ffn", shape),
        around_self(builder / "self", shape),
        around_ffn(builder / "ffn", shape) {}

  Tensor operator()(Context& ctx, Tensor x, Visible sentence) const {
    x = around_self(ctx, x, [&](Tensor z) { return self(ctx, z, self.keys_and_values(ctx, z), sentence); });
    return around_ffn(ctx, x, [&](Tensor z) { return ffn(ctx, z); });
  }
};

class TransformerEncoder : public Encoder {
 public:
  TransformerEncoder(const Builder& builder, const BlockShape& shape, const Weight& embedding)
      : ends_(builder, shape, embedding) {
    for (int i = 0; i < shape.layers; ++i) layers_.emplace_back(builder / "layer" / i, shape);
  }

  Encoded encode(Context& ctx, const Tokens& source) const override {
    const Sentences& sentences = source.sentences;
    std::vector<int> positions(sentences.rows());
    std::vector<int> end_marks(sentences.count());
    for (int s = 0; s < sentences.count(); ++s) {
      std::iota(positions.begin() + sentences.begin(s), positions.begin() + sentences.end(s), 0);
      end_marks[s] = sentences.end(s) - 1;
    }
    const Visible own_sentence = whole_sentences(ctx, sentences, sentences.owners());

    Tensor x = ends_.input(ctx, source.ids, positions);
    for (const EncoderLayer& layer : layers_) x = layer(ctx, x, own_sentence);
    x = ends_.output(ctx, x);
    return {.states = x, .sentences = sentences, .context = gather(ctx, x, end_marks)};
  }

 private:
  Ends ends_;
  std::vector<EncoderLayer> layers_;
};

struct DecoderLayer {
  MultiHeadAttention self, cross;
  FeedForward ffn;
  Residual around_self, around_cross, around_ffn;

  DecoderLayer(const Builder& builder, const BlockShape& shape, int source_dim)
      : self(builder / "self", shape, shape.dim),
        cross(builder / "cross", shape, source_dim),
        ffn(builder / "ffn", shape),
        around_self(builder / "self", shape),
        around_cross(builder / "cross", shape),
        around_ffn(builder / "ffn", shape) {}
};

class TransformerState : public DecoderState {
 public:
  TransformerState(Context& ctx, const Ends& ends, std::span<const DecoderLayer> layers,
                   const Encoded& source)
      : ends_(ends),
        layers_(layers),
        source_(source.sentences),
        sentence_of_(source_.count()),
        cache_(static_cast<int>(layers.size()), source_.count()) {
    std::iota(sentence_of_.begin(), sentence_of_.end(), 0);
    for (const DecoderLayer& layer : layers)
      source_memory_.push_back(layer.cross.keys_and_values(ctx, source.states));
  }

  Tensor advance(Context& ctx, const Tokens& tokens) override {
    const KeyValueCache::NewTokens next = cache_.extend(ctx, tokens.sentences);
    const Visible source = whole_sentences(ctx, source_, pick(sentence_of_, tokens.sentences.owners()));

    Tensor x = ends_.input(ctx, tokens.ids, next.positions);
    for (int i = 0; i < std::ssize(layers_); ++i) {
      const DecoderLayer& layer = layers_[i];
      x = layer.around_self(ctx, x, [&](Tensor z) {
        return layer.self(ctx, z, cache_.append(ctx, i, layer.self.keys_and_values(ctx, z)), next.visible);
      });
      x = layer.around_cross(ctx, x,
                             [&](Tensor z) { return layer.cross(ctx, z, source_memory_[i], source); });
      x = layer.around_ffn(ctx, x, [&](Tensor z) { return layer.ffn(ctx, z); });
    }
    return ends_.output(ctx, x);
  }

  void select(std::span<const int> parents) override {
    sentence_of_ = pick(sentence_of_, parents);
    cache_.select(parents);
  }

 private:
  const Ends& ends_;
  std::span<const DecoderLayer> layers_;
  Sentences source_;
  std::vector<Tensor> source_memory_;  // each layer's keys and values, shared by a sentence's hypotheses
  std::vector<int> sentence_of_;       // for each hypothesis
  KeyValueCache cache_;
};

class TransformerDecoder : public Decoder {
 public:
  TransformerDecoder(const Builder& builder, const BlockShape& shape, const Weight& embedding, int source_dim)
      : ends_(builder, shape, embedding) {
    for (int i = 0; i < shape.layers; ++i) layers_.emplace_back(builder / "layer" / i, shape, source_dim);
  }

  std::unique_ptr<DecoderState> start(Context& ctx, const Encoded& source) const override {
    return std::make_unique<TransformerState>(ctx, ends_, layers_, source);
  }

 private:
  Ends ends_;
  std::vector<DecoderLayer> layers_;
};

BlockShape read_block_shape(Section& keys, float dropout) {
  BlockShape shape{.dropout = dropout};
  shape.layers = keys.integer("layers", shape.layers, layer_range);
  shape.dim = keys.integer("dim", shape.dim, width_range);
  shape.ffn = keys.integer("ffn", 2 * shape.dim, {1, 4 * width_range.max});
  shape.heads = keys.integer("heads", shape.heads, {1, width_range.max});
  shape.norm = keys.choice("norm", {"pre", "post"}, shape.norm);
  if (shape.dim % shape.heads != 0) {
    keys.refuse(
        keys.has("heads") ? "heads" : "dim",
        fmt::format("{} is {}, which cannot be split evenly among {} = {}. Make dim a multiple of heads",
                    keys.name("dim"), shape.dim, keys.name("heads"), shape.heads));
  }
  return shape;
}

EncoderPlan read_transformer_encoder(Section& keys, float dropout) {
  const BlockShape shape = read_block_shape(keys, dropout);
  return {.dim = shape.dim, .build = [=](const Builder& builder, const Weight& embedding) {
            return std::make_unique<TransformerEncoder>(builder, shape, embedding);
          }};
}

DecoderPlan read_transformer_decoder(Section& keys, float dropout, const EncoderPlan& encoder) {
  const BlockShape shape = read_block_shape(keys, dropout);
  return {.dim = shape.dim,
          .build = [=, source_dim = encoder.dim](const Builder& builder, const Weight& embedding) {
            return std::make_unique<TransformerDecoder>(builder, shape, embedding, source_dim);
          }};
}

}  // namespace

Architecture transformer_architecture() {
  return {"transformer", read_transformer_encoder, read_transformer_decoder};
}

}  // namespace tolk
