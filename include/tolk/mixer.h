// The interface of a mixer: the sublayer of a Transformer in which tokens exchange what they know, usually
// self-attention. Start here to write one: examples/embed/qrnn.cpp is whole.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "tolk/builder.h"
#include "tolk/key_value_cache.h"
#include "tolk/operators.h"
#include "tolk/section.h"

namespace tolk {

// The tokens that a mixer is given. An encoder gives it whole sentences. A decoder gives it the next tokens
// of each hypothesis: the whole target in training, and one token in search.
struct Sequence {
  const Sentences& sentences;
  std::span<const int> positions;  // of each token, counting those that came in earlier calls

  // For each sentence, the row of Mixed::states that the token before it left. It is empty in the first call.
  Tensor state;

  // These are set only for a mixer that attends().
  Visible visible;
  Tensor bias;                     // of relative positions, or empty
  KeyValueCache* cache = nullptr;  // null in an encoder
  AttentionPlace place;
};

struct Mixed {
  Tensor output;  // as wide as the input
  Tensor states;  // for each token, all that later ones need of it and of those before. It may be empty
};

class Mixer {
 public:
  virtual ~Mixer() = default;

  virtual Mixed mix(Context& ctx, Tensor x, const Sequence& sequence) const = 0;

  // Whether it looks at every earlier token. If no mixer does, each step of a decoder costs the same.
  virtual bool attends() const { return false; }
};

struct MixerShape {
  int dim = 0;
  bool causal = false;    // whether no token may depend on a later one, as in a decoder
  float output_gain = 1;  // for the initial weights of a last projection; it falls with the stack's depth
};

// A mixer as a recipe describes it: checked, and ready to be built once for each of its layers.
using MixerPlan = std::function<std::unique_ptr<Mixer>(const Builder& builder)>;

// A value of `mixer` in a recipe. `read` may read further keys of that encoder or decoder.
struct MixerKind {
  std::string name;
  std::function<MixerPlan(Section& keys, const MixerShape& shape)> read;
};

// Adds a mixer to those that recipes and stored models may name. Any thread may call it. A name that is taken
// is an error.
void register_mixer(MixerKind kind);

}  // namespace tolk
