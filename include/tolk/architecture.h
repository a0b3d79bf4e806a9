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
  Tensor last_state;  // a recurrent encoder's memory at that point, all layers side by side; else empty
};

class Encoder {
 public:
  virtual ~Encoder() = default;

  // No sentence may be empty.
  virtual Encoded encode(Context& ctx, const Tokens& source) const = 0;
};

// A decoder part-way through some hypotheses. It starts with an empty one for each source sentence.
// Outside training, what advance() and select() keep is in memory of its own, since only the
// tensors made in Decoder::start() outlast a step of the search.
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

// The sizes that a recipe may ask for: far above what a CPU can train, and low enough to catch a slip.
inline constexpr Range layer_range{1, 128};
inline constexpr Range width_range{1, 16384};

// An encoder as a recipe describes it: checked, and ready to be built.
struct EncoderPlan {
  int dim = 0;
  std::string last_state;  // what Encoded::last_state holds, in words; equal words mean an equal layout
  int max_tokens = std::numeric_limits<int>::max();  // in a sentence, marks included
  Activation activation = Activation::gelu;  // these two are for a head that predicts words from its states
  float norm_epsilon = 1e-12F;
  std::function<std::unique_ptr<Encoder>(const Builder& builder, const Weight& embedding)> build;
};

struct DecoderPlan {
  int dim = 0;
  std::function<std::unique_ptr<Decoder>(const Builder& builder, const Weight& embedding)> build;
};

// A value of `type` in a recipe's encoder or decoder. A side that it does not offer is null.
struct Architecture {
  std::string name;
  std::function<EncoderPlan(Section& keys, float dropout)> read_encoder;
  std::function<DecoderPlan(Section& keys, float dropout, const EncoderPlan& encoder)> read_decoder;
};

// The first is the default.
using Architectures = std::vector<Architecture>;

// Adds one to those that tolk/tolk.h trains and loads. Any thread may call it. A name that is taken is an
// error.
void register_architecture(Architecture architecture);

}  // namespace tolk
