#pragma once

#include "models/rnn/stack.h"
#include "tolk/architecture.h"

namespace tolk {

enum class ContextKind { last, transform, mean, max };

// Reads `context`, and refuses `last` unless the encoder's state fits the decoder.
ContextKind read_context_kind(Section& keys, const StackShape& decoder, const EncoderPlan& encoder);

// Makes the context vector c, and from it the decoder's first state s₀ (Cho et al. 2014).
//   last       c = h_T                    s₀ = the encoder's last state, layer by layer
//   transform  c = tanh(V h_T + b)        s₀ = tanh(V' c + b')
//   mean, max  c = that of h₁ … h_T       s₀ = tanh(V' c + b')
class Bridge {
 public:
  Bridge(const Builder& builder, ContextKind kind, const StackShape& decoder, int source_dim);

  struct Start {
    Tensor context;  // [sentences, source_dim]
    Tensor state;    // [sentences, all layers' states side by side]
  };
  Start operator()(Context& ctx, const Encoded& source) const;

 private:
  Tensor context(Context& ctx, const Encoded& source) const;

  ContextKind kind_;
  Affine transform_, to_state_;
};

}  // namespace tolk
