// A stack of recurrent layers that writes the target. It knows the source through a context vector alone
// (Sutskever et al. 2014; Cho et al. 2014), or also attends to it (Bahdanau et al. 2015; Luong et al. 2015).
#include <cmath>
#include <numeric>

#include "kernels/elementwise.h"
#include "models/rnn/bridge.h"
#include "models/rnn/rnn.h"
#include "ops/attention.h"
#include "ops/trace.h"
#include "tensor/time_major.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

enum class AttentionKind { none, additive, multiplicative };

struct DecoderShape : StackShape {
  ContextKind context = ContextKind::last;
  bool feed_context = false;
  AttentionKind attention = AttentionKind::none;
  int source_dim = 0;

  // The first layer reads the last token, the context vector if that is fed, and what attention feeds back.
  int input_width() const {
    const int word = dim + (feed_context ? source_dim : 0);
    if (attention == AttentionKind::none) return word;
    return word + (attention == AttentionKind::additive ? source_dim : dim);
  }
};

struct RecurrentDecoder : Decoder {
  DecoderShape shape;
  const Weight& embedding;
  Bridge bridge;
  std::vector<RecurrentWeights> layers;
  Affine keys, query, combine;
  const Weight* scorer = nullptr;

  RecurrentDecoder(const Builder& builder, const DecoderShape& shape, const Weight& embedding)
      : shape(shape),
        embedding(embedding),
        bridge(builder / "bridge", shape.context, shape, shape.source_dim) {
    const int dim = shape.dim;
    for (int i = 0; i < shape.layers; ++i) {
      layers.push_back(
          recurrent_layer(builder / "layer" / i, *shape.cell, i == 0 ? shape.input_width() : dim, dim));
    }
    if (shape.attention == AttentionKind::none) return;
    const Builder attention = builder / "attention";
    keys = attention.without_bias("keys", shape.source_dim, dim);
    combine = attention.affine("combine", dim + shape.source_dim, dim);
    if (shape.attention != AttentionKind::additive) return;
    query = attention.affine("query", dim, dim);
    scorer = &attention.weight("scorer", 1, dim, {.deviation = 1 / std::sqrt(static_cast<float>(dim))});
  }

  std::unique_ptr<DecoderState> start(Context& ctx, const Encoded& source) const override;
};

class RecurrentState : public DecoderState {
 public:
  RecurrentState(Context& ctx, const RecurrentDecoder& decoder, const Encoded& source)
      : decoder_(decoder), shape_(decoder.shape), source_(source), sentence_of_(source.sentences.count()) {
    std::iota(sentence_of_.begin(), sentence_of_.end(), 0);
    rows_of_memory_ = sentence_of_;
    const Bridge::Start start = decoder.bridge(ctx, source);
    context_ = start.context;
    memory_ = start.state;
    if (shape_.attention == AttentionKind::none) return;

    keys_ = linear(ctx, source.states, decoder.keys);
    const Tensor top = start.state.slice_cols((shape_.layers - 1) * shape_.layer_state(), shape_.dim);
    const Tensor carry = shape_.attention == AttentionKind::additive ? top : ctx.zeros(top.rows, top.cols);
    memory_ = concat(ctx, {start.state, carry});
  }

  Tensor advance(Context& ctx, const Tokens& tokens) override {
    const TimeMajor order(tokens.sentences);
    const std::vector<int> sentences = pick(sentence_of_, order.sentences);
    const std::span<const int> longest_first = std::span(order.sentences).first(tokens.sentences.count());
    const Tensor memory = gather(ctx, memory_, pick(rows_of_memory_, longest_first));

    Tensor x = embed(ctx, decoder_.embedding, pick(tokens.ids, order.tokens));
    trace_stage(ctx, "word", x);
    if (shape_.feed_context) x = concat(ctx, {x, gather(ctx, context_, sentences)});
    x = drop(ctx, x);

    Stack stack;
    for (int i = 0; i < shape_.layers; ++i) {
      const int width = shape_.layer_state();
      trace_layer(ctx, i);
      stack.emplace_back(ctx, decoder_.layers[i], x.rows, memory.slice_cols(i * width, width));
    }

    Steps steps;
    if (shape_.attention == AttentionKind::none) {
      steps = without_attention(ctx, stack, x, order.steps);
    } else {
      const Tensor carry = memory.slice_cols(memory.cols - shape_.dim, shape_.dim);
      const Visible source = whole_sentences(ctx, source_.sentences, sentences);
      steps = shape_.attention == AttentionKind::additive
                  ? bahdanau(ctx, stack, x, order.steps, carry, source)
                  : luong(ctx, stack, x, order.steps, carry, source);
    }
    trace_stage(ctx, "output", steps.outputs);
    if (!ctx.training()) keep_state(ctx, stack, steps.carried, order.last_rows);
    return gather(ctx, drop(ctx, steps.outputs), order.rows);
  }

  void select(std::span<const int> parents) override {
    sentence_of_ = pick(sentence_of_, parents);
    rows_of_memory_ = pick(rows_of_memory_, parents);
  }

  Tensor context() const override {
    return shape_.context == ContextKind::last ? source_.last_state : context_;
  }

 private:
  using Stack = std::vector<Recurrence>;

  struct Steps {
    Tensor outputs;
    Tensor carried;  // what each step hands to the next one's attention
  };

  Tensor drop(Context& ctx, Tensor x) const { return dropout(ctx, x, shape_.dropout); }

  // No step needs the top layer's last output, so each layer can read the whole batch at once.
  Steps without_attention(Context& ctx, Stack& stack, Tensor x, const Sentences& steps) const {
    for (Recurrence& layer : stack) x = layer.run(ctx, &layer == &stack.front() ? x : drop(ctx, x), steps);
    return {x};
  }

  Tensor step(Context& ctx, Stack& stack, Tensor x) const {
    for (Recurrence& layer : stack) x = layer.step(ctx, &layer == &stack.front() ? x : drop(ctx, x));
    return x;
  }

  // a = Σ softmax(v · tanh(W s' + U h_j)) h_j      s = Cell([y; a], s')      out = tanh(W_c [s; a])
  Steps bahdanau(Context& ctx, Stack& stack, Tensor x, const Sentences& steps, Tensor s,
                 Visible source) const {
    StepwiseLinear query(ctx, decoder_.query, x.rows);
    StepwiseLinear combine(ctx, decoder_.combine, x.rows);
    for (int t = 0; t < steps.count(); ++t) {
      const Tensor y = x.slice_rows(steps.begin(t), steps.length(t));
      const Visible words = source.subspan(steps.begin(t), y.rows);
      const Tensor scores =
          additive_scores(ctx, query(ctx, s.slice_rows(0, y.rows)), keys_, *decoder_.scorer, words);
      const Tensor a = attention(ctx, {}, {}, source_.states, words, {.bias = scores});
      s = step(ctx, stack, concat(ctx, {y, a}));
      combine(ctx, drop(ctx, concat(ctx, {s, a})), Activation::tanh);
    }
    return {combine.outputs(), stack.back().outputs()};
  }

  // s = Cell([y; out'], s')      a = Σ softmax(s · W h_j) h_j      out = tanh(W_c [s; a])
  Steps luong(Context& ctx, Stack& stack, Tensor x, const Sentences& steps, Tensor out,
              Visible source) const {
    StepwiseLinear combine(ctx, decoder_.combine, x.rows);
    for (int t = 0; t < steps.count(); ++t) {
      const Tensor y = x.slice_rows(steps.begin(t), steps.length(t));
      const Tensor s = step(ctx, stack, concat(ctx, {y, drop(ctx, out.slice_rows(0, y.rows))}));
      const Tensor a = attention(ctx, s, keys_, source_.states, source.subspan(steps.begin(t), y.rows),
                                 {.scale = 1 / std::sqrt(static_cast<float>(shape_.dim))});
      out = combine(ctx, drop(ctx, concat(ctx, {s, a})), Activation::tanh);
    }
    return {combine.outputs(), combine.outputs()};
  }

  // Moves each hypothesis' last state out of the arena, which search rewinds after every step.
  void keep_state(Context& ctx, const Stack& stack, Tensor carried, std::span<const int> last_rows) {
    std::vector<Tensor> parts;
    for (const Recurrence& layer : stack) parts.push_back(gather(ctx, layer.states(), last_rows));
    if (!carried.empty()) parts.push_back(gather(ctx, carried, last_rows));
    const Tensor last = concat(ctx, parts);

    kept_.resize(static_cast<std::size_t>(last.rows) * last.cols);
    memory_ = {Matrix::dense(kept_.data(), last.rows, last.cols)};
    kernel::copy(memory_, last);
    rows_of_memory_.resize(last.rows);
    std::iota(rows_of_memory_.begin(), rows_of_memory_.end(), 0);
  }

  const RecurrentDecoder& decoder_;
  const DecoderShape& shape_;
  Encoded source_;
  Tensor context_, keys_;

  Tensor memory_;  // all layers' states side by side, then what attention carries
  Buffer kept_;
  std::vector<int> sentence_of_, rows_of_memory_;  // for each hypothesis
};

std::unique_ptr<DecoderState> RecurrentDecoder::start(Context& ctx, const Encoded& source) const {
  return std::make_unique<RecurrentState>(ctx, *this, source);
}

}  // namespace

DecoderPlan read_rnn_decoder(Section& keys, float dropout, const EncoderPlan& encoder) {
  DecoderShape shape{read_stack_shape(keys, dropout)};
  shape.context = read_context_kind(keys, shape, encoder);
  shape.feed_context = keys.flag("feed_context", false);
  shape.attention = keys.choice("attention", {"none", "additive", "multiplicative"}, shape.attention);
  shape.source_dim = encoder.dim;
  return {.dim = shape.dim, .build = [=](const Builder& builder, const Weight& embedding) {
            return std::make_unique<RecurrentDecoder>(builder, shape, embedding);
          }};
}

}  // namespace tolk
