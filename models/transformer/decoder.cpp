// The Transformer's decoder. With an encoder, each layer attends to that. Without one, the same layers read
// the source first, and go on into the target.
#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "models/transformer/mixer_states.h"
#include "models/transformer/stack_embedding.h"
#include "ops/trace.h"

namespace tolk {
namespace {

enum class SourceView { causal, bidirectional, encoded };

struct DecoderLayer {
  std::unique_ptr<Mixer> self;
  std::optional<MultiHeadAttention> cross;
  FeedForward ffn;
  Residual around_self;
  std::optional<Residual> around_cross;
  Residual around_ffn;

  // A `source_dim` of 0 means that there is no encoder.
  DecoderLayer(const Builder& builder, const BlockShape& shape, const MixerPlan& mixer, int source_dim)
      : self(mixer(builder / "self")),
        cross(source_dim > 0 ? std::optional(MultiHeadAttention(builder / "cross", shape, source_dim))
                             : std::nullopt),
        ffn(builder / "ffn", shape),
        around_self(builder / "self", shape),
        around_cross(cross ? std::optional(Residual(builder / "cross", shape)) : std::nullopt),
        around_ffn(builder / "ffn", shape) {}
};

struct TransformerDecoder : Decoder {
  StackEmbedding embedding;
  std::vector<DecoderLayer> layers;
  SourceView source_view;
  std::optional<int> first_token;
  bool attends = false;  // whether any mixer does

  TransformerDecoder(const Builder& builder, const TransformerShape& shape, const Weight& words,
                     int source_dim, SourceView view)
      : embedding(builder, shape, words), source_view(view), first_token(shape.first_token) {
    for (int i = 0; i < shape.layers; ++i)
      attends |=
          layers.emplace_back(builder / "layer" / i, shape, shape.mixers[i], source_dim).self->attends();
  }

  std::unique_ptr<DecoderState> start(Context& ctx, const Encoded& source) const override;
};

class TransformerState : public DecoderState {
 public:
  TransformerState(Context& ctx, const TransformerDecoder& decoder, const Encoded& source)
      : decoder_(decoder),
        source_(source.sentences),
        sentence_of_(source_.count()),
        lengths_(source_.count()),
        states_(decoder.layers.size()) {
    std::iota(sentence_of_.begin(), sentence_of_.end(), 0);
    if (decoder.attends) cache_.emplace(ctx, static_cast<int>(decoder.layers.size()), source_.count());
    if (decoder.source_view != SourceView::encoded) read_source(ctx, source.states);
    for (const DecoderLayer& layer : decoder.layers) {
      if (layer.cross) source_memory_.push_back(layer.cross->keys_and_values(ctx, source.states));
    }
    if (decoder.first_token) read_first_token(ctx, *decoder.first_token);
  }

  Tensor advance(Context& ctx, const Tokens& tokens) final {
    const std::vector<int> positions = next_positions(tokens.sentences);
    const std::vector<int> sentences = pick(sentence_of_, tokens.sentences.owners());
    const Visible source = whole_sentences(ctx, source_, sentences);
    Sequence sequence = extend(ctx, tokens.sentences, positions, AttentionRole::decoder_self);
    sequence.bias = decoder_.embedding.position_bias(ctx, positions, sequence.visible);

    Tensor x = decoder_.embedding.input(ctx, tokens.ids, positions);
    for (int i = 0; i < std::ssize(decoder_.layers); ++i) {
      const DecoderLayer& layer = decoder_.layers[i];
      x = mix(ctx, i, x, sequence);
      if (layer.cross && layer.around_cross) {
        x = (*layer.around_cross)(ctx, x, [&](Tensor z) {
          return (*layer.cross)(ctx, layer.cross->queries(ctx, z), source_memory_[i], source,
                                {AttentionRole::cross, i});
        });
      }
      x = layer.around_ffn(ctx, x, [&](Tensor z) { return layer.ffn(ctx, z); });
      trace_layer_output(ctx, x);
    }
    if (ctx.attention_record && decoder_.source_view != SourceView::encoded)
      record_source_apart(*ctx.attention_record, source);
    if (ctx.attention_record && decoder_.first_token) unrecord_first_token(*ctx.attention_record, x.rows);
    return decoder_.embedding.output(ctx, x);
  }

  void select(std::span<const int> parents) override {
    check_indices("DecoderState::select", "hypothesis", parents, static_cast<int>(lengths_.size()));
    sentence_of_ = pick(sentence_of_, parents);
    lengths_ = pick(lengths_, parents);
    if (cache_) cache_->select(parents);
    for (MixerStates& states : states_) states.select(parents);
  }

 private:
  std::vector<int> next_positions(const Sentences& tokens) {
    check_count("DecoderState::advance", "sentences, one for each hypothesis", tokens.count(),
                lengths_.size());
    std::vector<int> positions = tokens.owners();
    for (int& position : positions) position = lengths_[position]++;
    return positions;
  }

  Sequence extend(Context& ctx, const Sentences& tokens, std::span<const int> positions, AttentionRole role) {
    if (!cache_) return {tokens, positions};
    return {tokens, positions, {}, cache_->extend(ctx, tokens).visible, {}, &*cache_, {role}};
  }

  Tensor mix(Context& ctx, int index, Tensor x, Sequence sequence) {
    const DecoderLayer& layer = decoder_.layers[index];
    trace_layer(ctx, index);
    return layer.around_self(ctx, x, [&](Tensor z) {
      sequence.place.layer = index;
      sequence.state = states_[index].get(ctx);
      const Mixed mixed = layer.self->mix(ctx, z, sequence);
      states_[index].keep(ctx, mixed.states, sequence.sentences);
      return mixed.output;
    });
  }

  // The target needs only what the mixers keep of the source, so the last feed-forward network is left out.
  void read_source(Context& ctx, Tensor words) {
    const std::vector<int> positions = next_positions(source_);
    Sequence sequence = extend(ctx, source_, positions, AttentionRole::encoder_self);
    if (decoder_.source_view == SourceView::bidirectional)
      sequence.visible = whole_sentences(ctx, source_, source_.owners());
    sequence.bias = decoder_.embedding.position_bias(ctx, positions, sequence.visible);

    Tensor x = decoder_.embedding.input(ctx, words, positions);
    for (int i = 0; i < std::ssize(decoder_.layers); ++i) {
      const DecoderLayer& layer = decoder_.layers[i];
      x = mix(ctx, i, x, sequence);
      const bool last = &layer == &decoder_.layers.back();
      if (!last) x = layer.around_ffn(ctx, x, [&](Tensor z) { return layer.ffn(ctx, z); });
      trace_layer_output(ctx, x, last ? ", mixer only" : "");
    }
  }

  // M2M-100 reads EOS, and then the target language's code, which serves as BOS. Nothing is predicted from
  // the first, so to the callers it is no step.
  void read_first_token(Context& ctx, int id) {
    Tokens first;
    for (int sentence = 0; sentence < source_.count(); ++sentence) first.add(std::span(&id, 1));
    AttentionRecord* const record = std::exchange(ctx.attention_record, nullptr);
    advance(ctx, first);
    ctx.attention_record = record;
  }

  // Takes that token's key out of the last rows of self-attention, so that a map has a column for each step.
  static void unrecord_first_token(AttentionRecord& record, int rows) {
    for (const int layer : layers_of(record, AttentionRole::decoder_self)) {
      for (auto& head : record[{AttentionRole::decoder_self, layer}]) {
        for (std::vector<float>& row : std::span(head).last(rows)) row.erase(row.begin());
      }
    }
  }

  // Without an encoder, one softmax spans source and target. Its part on the source is recorded as
  // cross-attention, which attention maps and word alignment look for.
  static void record_source_apart(AttentionRecord& record, Visible source) {
    for (const int layer : layers_of(record, AttentionRole::decoder_self)) {
      AttentionWeights& self = record[{AttentionRole::decoder_self, layer}];
      AttentionWeights& cross = record[{AttentionRole::cross, layer}];
      cross.resize(self.size());
      for (std::size_t head = 0; head < self.size(); ++head) {
        auto row = self[head].end() - std::ssize(source);
        for (const std::span<const int> keys : source) {
          cross[head].emplace_back(row->begin(), row->begin() + std::ssize(keys));
          row->erase(row->begin(), row->begin() + std::ssize(keys));
          ++row;
        }
      }
    }
  }

  const TransformerDecoder& decoder_;
  Sentences source_;
  std::vector<Tensor> source_memory_;  // each layer's keys and values, shared by a sentence's hypotheses
  std::vector<int> sentence_of_;       // for each hypothesis
  std::vector<int> lengths_;           // the tokens that each has read
  std::vector<MixerStates> states_;    // for each layer
  std::optional<KeyValueCache> cache_;
};

std::unique_ptr<DecoderState> TransformerDecoder::start(Context& ctx, const Encoded& source) const {
  return std::make_unique<TransformerState>(ctx, *this, source);
}

SourceView read_source_view(Section& keys, TransformerShape& shape) {
  const SourceView view = keys.choice("source", {"causal", "bidirectional"}, SourceView::causal);
  if (view == SourceView::bidirectional && !shape.has_attention) {
    keys.refuse("source",
                fmt::format("{} is bidirectional, but only attention can look ahead, and no layer has it. "
                            "Set it to causal",
                            keys.name("source")));
  }
  shape.buckets.both_sides = view == SourceView::bidirectional;
  return view;
}

}  // namespace

DecoderPlan read_transformer_decoder(Section& keys, float dropout, const EncoderPlan& encoder) {
  TransformerShape shape = read_transformer_shape(keys, dropout, true);
  if (encoder.dim > 0 && keys.has("source"))
    keys.refuse("source", fmt::format("{} is only for `encoder: none`. Remove it", keys.name("source")));
  const SourceView view = encoder.dim == 0 ? read_source_view(keys, shape) : SourceView::encoded;
  // A post-norm Transformer can be exported as a Marian model, whose decoder reads BOS as zeros. It is the
  // token at position 0, which without an encoder no target has.
  shape.zero_start = keys.flag("zero_start", shape.norm == NormPlace::post && encoder.dim > 0);
  if (encoder.dim > 0 && keys.has("first_token"))
    shape.first_token = keys.integer("first_token", 0, {.min = 0});
  shape.scale_output = keys.flag("scale_output", shape.scale_output);
  return {.dim = shape.dim,
          .build = [=, source_dim = encoder.dim](const Builder& builder, const Weight& embedding) {
            return std::make_unique<TransformerDecoder>(builder, shape, embedding, source_dim, view);
          }};
}

}  // namespace tolk
