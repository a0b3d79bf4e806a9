#pragma once

#include <compare>
#include <initializer_list>
#include <span>

#include "tolk/tensor.h"
#include "tolk/tokens.h"

// What an architecture is made of. Each operator runs at once, and in training also records its backward
// pass. A tensor has a row for each token of the batch, with no padding. Shapes that do not fit, and indices
// out of range, throw an exception that names the operator.
namespace tolk {

class Context;  // one thread's memory for tensors, and its tape
struct Weight;  // a learned matrix, which a Builder declares

// --- Embeddings

inline constexpr int no_row = -1;  // an id that stands for a zero vector

// y[i] = scale · table[ids[i]]
Tensor look_up(Context& ctx, const Weight& table, std::span<const int> ids, float scale = 1);

// y[i] = √dim · table[ids[i]]. The factor lets a table that is small enough to make logits give inputs of
// unit size (Vaswani et al. 2017, section 3.4).
Tensor embed(Context& ctx, const Weight& table, std::span<const int> ids);

// Adds to each row, in place, sin(position / 10000^(2i / dim)) for i < dim / 2, and then the cosines.
void add_sinusoids(Context& ctx, Tensor x, std::span<const int> positions);

// Rotary positions (Su et al. 2021), as Llama has them. In each head, the values i and i + head_dim / 2 are a
// point in the plane, which is turned by the angle position / 10000^(2i / head_dim).
Tensor rotate(Context& ctx, Tensor x, int head_dim, std::span<const int> positions);

// --- Layers

struct Affine {
  const Weight* weight = nullptr;  // [out, in]
  const Weight* bias = nullptr;    // [1, out], or none

  int in() const;
  int out() const;
};

enum class Activation { none, relu, tanh, gelu, gelu_tanh, swish };

// y = activation(x Wᵀ + b)    x: [tokens, in]    y: [tokens, out]
Tensor linear(Context& ctx, Tensor x, Affine affine, Activation activation = Activation::none);

struct Norm {
  const Weight* gain = nullptr;
  const Weight* bias = nullptr;
  float epsilon = 1e-5F;
};

// y = gain ⊙ (x − mean) / √(variance + ε) + bias, for each row. With no bias it is the RMS norm of Zhang
// and Sennrich (2019): y = gain ⊙ x / √(mean(x²) + ε)
Tensor layer_norm(Context& ctx, Tensor x, Norm norm);

// In training, zeroes each element with probability `rate` and scales the others to keep the mean.
Tensor dropout(Context& ctx, Tensor x, float rate);

// y = residual + dropout(x)
Tensor add_dropout(Context& ctx, Tensor residual, Tensor x, float rate);

// --- Element by element

Tensor add(Context& ctx, Tensor a, Tensor b);
Tensor multiply(Context& ctx, Tensor a, Tensor b);
Tensor multiply(Context& ctx, Tensor x, float factor);
Tensor activate(Context& ctx, Tensor x, Activation activation);

// The gated linear unit (Dauphin et al. 2017): y = a ⊙ σ(b), where a and b are the halves of x.
Tensor glu(Context& ctx, Tensor x);

// --- Rows and columns

// y[i] = x[rows[i]]
Tensor gather(Context& ctx, Tensor x, std::span<const int> rows);

// The parts side by side.
Tensor concat(Context& ctx, std::span<const Tensor> parts);
inline Tensor concat(Context& ctx, std::initializer_list<Tensor> parts) {
  return concat(ctx, std::span(parts));
}

// These turn [tokens, dim] into [sentences, dim], column by column.
Tensor mean_pool(Context& ctx, Tensor x, const Sentences& sentences);
Tensor max_pool(Context& ctx, Tensor x, const Sentences& sentences);

// --- Along a sentence

struct ScanOptions {
  // Whether σ(gate) is the share of the old state, as in an SRU, or that of the new value, as in a minGRU.
  enum class Gate { forget, update } gate = Gate::forget;
  bool backwards = false;  // from each sentence's last token to its first
  Tensor initial;          // c before each sentence, or empty for zeros
};

// c = f ⊙ c′ + (1 − f) ⊙ value for each token, with f = σ(gate), or 1 − σ(gate) for an update gate.
Tensor gated_scan(Context& ctx, Tensor gates, Tensor values, const Sentences& sentences,
                  const ScanOptions& options = {});

// y[i] = [x[i − before]; …; x[i + after]], so that linear() on y is a convolution. Outside a sentence there
// are zeros, or ahead of it its row of `past`: `before` earlier rows, side by side.
Tensor windows(Context& ctx, Tensor x, const Sentences& sentences, int before, int after, Tensor past = {});

// --- Attention

// For each query, the rows of the keys that it may look at. This one list stands for padding masks, the
// causal mask and a cache that search has reordered. It must live in the Context's memory, as those of
// whole_sentences() and KeyValueCache do.
using Visible = std::span<const std::span<const int>>;

// Query i sees all of sentence sentence_of[i].
Visible whole_sentences(Context& ctx, const Sentences& keys, std::span<const int> sentence_of);

enum class AttentionRole { encoder_self, decoder_self, cross };

// Identifies one attention layer of a model.
struct AttentionPlace {
  AttentionRole role = AttentionRole::cross;
  int layer = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it means the 0 in the code that the compiler writes
  std::strong_ordering operator<=>(const AttentionPlace&) const = default;
};

struct AttentionOptions {
  int heads = 1;
  float scale = 1;
  Tensor bias;           // added to the scores: row (query · heads + head), a column for each visible key
  AttentionPlace place;  // under which attention maps and word alignment find its weights
};

// softmax(scale · q kᵀ + bias) v for each head, side by side. With empty q and k, the bias alone decides. If
// k and v have fewer heads than q, consecutive heads of q share one: grouped queries (Ainslie et al. 2023).
Tensor attention(Context& ctx, Tensor q, Tensor k, Tensor v, Visible visible,
                 const AttentionOptions& options);

// The same with dropout on the softmax.
Tensor attention(Context& ctx, Tensor q, Tensor k, Tensor v, Visible visible, const AttentionOptions& options,
                 float dropout_rate);

}  // namespace tolk
