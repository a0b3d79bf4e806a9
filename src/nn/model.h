// nn/ holds what a model is, whatever its architecture: Model and EncoderModel, their Parameters, and the
// Transformer's blocks. Start here. The architectures themselves are in models/.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "kernels/products/row_major_weight.h"
#include "nn/parameters.h"
#include "ops/output_layer.h"
#include "tolk/architecture.h"

namespace tolk {

// Weight tying. Which tables are shared: none, the target embedding and the output, all three, or the two
// embeddings.
enum class Tying { none, target, all, inputs };

struct ModelPlan {
  EncoderPlan encoder;
  DecoderPlan decoder;
  bool decoder_only = false;  // then `encoder` only looks the source up
  Tying tying = Tying::target;
  bool output_bias = false;
  float dropout = 0;
  std::string yaml;  // the keys that were read, defaults included; reading them again gives this plan
};

// Reads the `model` section of a recipe or of a stored model. The caller refuses unread keys.
ModelPlan read_model_plan(Section keys, const Architectures& architectures, bool shared_vocabulary);

// Sentence pairs for teacher forcing.
struct PairBatch {
  Tokens source;            // as the encoder reads it, EOS included
  Tokens target_input;      // BOS, then the target tokens
  std::vector<int> labels;  // the target tokens, then EOS

  // Both lists of ids end with EOS.
  void add(std::span<const int> source_ids, std::span<const int> target_ids, int bos_id);
};

// Encodes `source`. If the encoder and its embedding are frozen, the backward pass will stop at the result.
Encoded run_encoder(Context& ctx, const Encoder& encoder, const Parameters& parameters,
                    const Weight& embedding, const Tokens& source);

// An encoder, a decoder and the projection onto the vocabulary. Any number of threads may run a const
// Model, each with its own Context.
class Model {
 public:
  // The parameters start at zero: initialise or fill them, then pack them.
  Model(const ModelPlan& plan, int source_vocabulary, int target_vocabulary);

  Parameters& parameters() { return parameters_; }
  const Parameters& parameters() const { return parameters_; }
  int target_vocabulary() const { return output_.out(); }

  bool is_decoder_only() const { return decoder_only_; }

  // The longest source that it can read, special tokens included.
  int max_source_tokens() const { return max_source_tokens_; }

  // Encodes the source. The state holds arena memory, so it must end before the enclosing Scope.
  std::unique_ptr<DecoderState> start(Context& ctx, const Tokens& source) const;

  // [hidden.rows, vocabulary], not normalised. Ask for a block of rows at a time.
  Matrix logits(Context& ctx, Tensor hidden) const;

  // The output layer's rows for the ids of a shortlist. They last until the enclosing Scope ends.
  kernel::ChosenRows output_rows(Context& ctx, std::span<const int> ids) const;

  // The logits of a shortlist's tokens alone, with a column for each.
  Matrix logits(Context& ctx, Tensor hidden, kernel::ChosenRows shortlist) const;

  // The `count` greatest logits of each row.
  TopTokens top_tokens(Context& ctx, Tensor hidden, int count) const {
    return projected_top_tokens(ctx, hidden, output_, count);
  }

  // log p(label) for each label.
  std::span<float> log_probabilities(Context& ctx, const PairBatch& batch) const;

  // The loss under teacher forcing. A Recording's backward() then adds the gradient of scale ·
  // Loss::smoothed.
  Loss loss(Context& ctx, const PairBatch& batch, float smoothing, float scale) const;

 private:
  Parameters parameters_;
  int max_source_tokens_;
  bool decoder_only_;
  const Weight* source_embedding_;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Decoder> decoder_;
  Affine output_;
  mutable std::once_flag output_rows_made_;
  mutable std::optional<kernel::RowMajorWeight> output_rows_;  // made when a shortlist first needs it
};

}  // namespace tolk
