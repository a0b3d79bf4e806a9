// The interface that an architecture implements. Start here to write one: examples/embed/gated.cpp is whole.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tolk/builder.h"
#include "tolk/operators.h"
#include "tolk/section.h"
#include "tolk/tokens.h"

namespace tolk {

// All that a decoder may know of the source.
struct Encoded {
  Tensor states;  // [tokens, dim]
  Sentences sentences;
  Tensor context;     // [sentences, dim]: the top layer's output once it has read the whole sentence
  Tensor last_state;  // a recurrent encoder's state at that point, all layers side by side; else empty
};

class Encoder {
 public:
  virtual ~Encoder() = default;

  // No sentence may be empty.
  virtual Encoded encode(Context& ctx, const Tokens& source) const = 0;
};

// A decoder's state for a set of hypotheses, at first one empty hypothesis for each source sentence.
// In search, only the tensors made in Decoder::start() outlive a step. Whatever advance() or select() keeps
// for the next step must be copied to memory that the state owns, such as a KeyValueCache.
class DecoderState {
 public:
  virtual ~DecoderState() = default;

  // Appends one sentence of `tokens`, none of them empty, to each hypothesis, and returns a hidden vector
  // for each token. Search passes one token each; training passes the whole target, in a single call.
  virtual Tensor advance(Context& ctx, const Tokens& tokens) = 0;

  // From now on, hypothesis i continues the one that was parents[i]. Any may be dropped or repeated.
  virtual void select(std::span<const int> parents) = 0;

  // The context vector that it started from, a row for each source sentence. Not every decoder has one.
  virtual Tensor context() const { return {}; }
};

class Decoder {
 public:
  virtual ~Decoder() = default;

  // The state refers to this decoder and to the tensors of `source`, which must outlive it.
  virtual std::unique_ptr<DecoderState> start(Context& ctx, const Encoded& source) const = 0;
};

// The sizes that a recipe may ask for: far above what a CPU can train, and low enough to catch a typo.
inline constexpr Range layer_range{1, 128};
inline constexpr Range width_range{1, 16384};

// An encoder as a recipe describes it: checked, and ready to be built.
struct EncoderPlan {
  int dim = 0;
  std::string last_state;  // describes Encoded::last_state; equal descriptions mean an equal layout
  int max_tokens = std::numeric_limits<int>::max();  // in a sentence, special tokens included
  Activation activation = Activation::gelu;          // this and norm_epsilon are for the masked-word head
  float norm_epsilon = 1e-12F;
  std::function<std::unique_ptr<Encoder>(const Builder& builder, const Weight& embedding)> build;
};

struct DecoderPlan {
  int dim = 0;
  std::function<std::unique_ptr<Decoder>(const Builder& builder, const Weight& embedding)> build;
};

// A value of `type` in a recipe's encoder or decoder. If it lacks a side, that reader is null.
//
// With `encoder: none`, the encoder's plan has the dim 0, and Encoded::states are the source's rows of the
// embedding. Such a recipe is refused unless read_decoder() then reads the key `source`.
struct Architecture {
  std::string name;
  std::function<EncoderPlan(Section& keys, float dropout)> read_encoder;
  std::function<DecoderPlan(Section& keys, float dropout, const EncoderPlan& encoder)> read_decoder;
};

// The first in the list is the default type.
using Architectures = std::vector<Architecture>;

// Adds an architecture to those that tolk/tolk.h trains and loads. Any thread may call it. A name that is
// taken is an error.
void register_architecture(Architecture architecture);

}  // namespace tolk
