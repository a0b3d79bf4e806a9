#pragma once

#include "tensor/arena.h"
#include "tolk/operators.h"

namespace tolk::kernel {

// The arrays of an attention. The backward pass takes their gradients in the same form.
struct AttentionArrays {
  Matrix q;  // [queries, heads · key size]; with none, the scores are the bias alone
  Matrix k;  // [keys, heads / group · key size]
  Matrix v;
  Matrix bias;  // optional, [queries · heads, most keys visible]
  Matrix out;   // [queries, heads · value size]
};

struct AttentionShape {
  Visible visible;  // every query must see at least one key
  int heads = 1;
  float scale = 1;
  int group = 1;  // how many consecutive heads share their keys and values
  Matrix kept;    // dropout's factor on each weight, laid out like them, or empty
  // If given, these get copies of scale · q kᵀ and of the softmax's input, laid out like the weights.
  Matrix scaled, scores;
  bool paired = false;  // whether k and v are one matrix of pair_keys_and_values()
};

// The columns that `weights` needs for so many visible keys.
int attention_weight_cols(int keys);

// out = softmax(scale · q kᵀ + bias) v, for each head. Row (query · heads + head) of `weights` receives the
// softmax. If that is not wanted, `weights` has its columns but no rows.
void attention(Arena& arena, AttentionArrays values, AttentionShape shape, Matrix weights);
void attention_backward(Arena& arena, AttentionArrays values, AttentionShape shape, Matrix weights,
                        AttentionArrays gradients);

// Rounds each key and its value to 16 bits, and keeps both in one float. That float reads as the key, and its
// lower half is the value in bf16.
void pair_keys_and_values(Matrix pairs, Matrix k, Matrix v);

struct AdditiveArrays {
  Matrix q;
  Matrix k;
  float* v = nullptr;
  Matrix scores;  // [queries, most keys visible]
};

// scores[i][j] = v · tanh(q[i] + k[visible[i][j]])
void additive_scores(AdditiveArrays values, Visible visible);
void additive_scores_backward(AdditiveArrays values, Visible visible, AdditiveArrays gradients);

}  // namespace tolk::kernel
