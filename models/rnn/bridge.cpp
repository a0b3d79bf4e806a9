#include "models/rnn/bridge.h"

#include <fmt/core.h>

#include "tolk/operators.h"

namespace tolk {

ContextKind read_context_kind(Section& keys, const StackShape& decoder, const EncoderPlan& encoder) {
  const bool recurrent = !encoder.last_state.empty();
  const bool fits = encoder.last_state == decoder.describe();
  ContextKind usual = recurrent ? ContextKind::transform : ContextKind::mean;
  if (fits) usual = ContextKind::last;

  const ContextKind kind = keys.choice("context", {"last", "transform", "mean", "max"}, usual);
  if (kind == ContextKind::last && !fits) {
    keys.refuse(
        "context",
        fmt::format("{} is last, which copies the encoder's state into the decoder, but the encoder has {} "
                    "and the decoder has {}. Set it to transform, mean or max, or give model.encoder the "
                    "decoder's type, cell, layers and dim",
                    keys.name("context"), recurrent ? encoder.last_state : "no recurrent state",
                    decoder.describe()));
  }
  return kind;
}

Bridge::Bridge(const Builder& builder, ContextKind kind, const StackShape& decoder, int source_dim)
    : kind_(kind) {
  if (kind == ContextKind::transform) transform_ = builder.affine("transform", source_dim, source_dim);
  if (kind != ContextKind::last)
    to_state_ = builder.affine("to_state", source_dim, decoder.layers * decoder.layer_state());
}

Bridge::Start Bridge::operator()(Context& ctx, const Encoded& source) const {
  const Tensor c = context(ctx, source);
  return {c, kind_ == ContextKind::last ? source.last_state : linear(ctx, c, to_state_, Activation::tanh)};
}

Tensor Bridge::context(Context& ctx, const Encoded& source) const {
  if (kind_ == ContextKind::transform) return linear(ctx, source.context, transform_, Activation::tanh);
  if (kind_ == ContextKind::mean) return mean_pool(ctx, source.states, source.sentences);
  if (kind_ == ContextKind::max) return max_pool(ctx, source.states, source.sentences);
  return source.context;
}

}  // namespace tolk
