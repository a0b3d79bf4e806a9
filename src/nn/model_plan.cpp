#include <fmt/core.h>

#include "base/yaml.h"
#include "nn/encoder_model.h"
#include "nn/model.h"

namespace tolk {
namespace {

// The reader of the architecture that `type` names. `side` selects the encoders or the decoders.
template <class Reader>
const Reader& reader_for(Section& keys, const Architectures& architectures, Reader Architecture::*side) {
  std::vector<std::string_view> names;
  std::vector<const Reader*> readers;
  for (const Architecture& architecture : architectures) {
    if (!(architecture.*side)) continue;
    names.emplace_back(architecture.name);
    readers.push_back(&(architecture.*side));
  }
  return *readers[keys.choice("type", names, 0)];
}

// A decoder-only model reads the source's word vectors itself.
class NoEncoder : public Encoder {
 public:
  explicit NoEncoder(const Weight& embedding) : embedding_(embedding) {}

  Encoded encode(Context& ctx, const Tokens& source) const override {
    return {look_up(ctx, embedding_, source.ids), source.sentences};
  }

 private:
  const Weight& embedding_;
};

ModelPlan read_up_to_decoder(Section& keys, const Architectures& architectures) {
  ModelPlan plan;
  plan.dropout = static_cast<float>(keys.number("dropout", 0.1, {0, 0.9}));
  plan.decoder_only = keys.is_word("encoder", "none", false);
  if (plan.decoder_only) {
    plan.encoder.build = [](const Builder& /*builder*/, const Weight& embedding) {
      return std::make_unique<NoEncoder>(embedding);
    };
    return plan;
  }
  Section encoder = keys.section("encoder");
  if (encoder.is_word("type", "none", false))
    encoder.refuse("type",
                   fmt::format("to leave the encoder out, set {} itself to none", keys.name("encoder")));
  plan.encoder = reader_for(encoder, architectures, &Architecture::read_encoder)(encoder, plan.dropout);
  return plan;
}

Tying read_tying(Section& keys, const ModelPlan& plan, bool shared_vocabulary) {
  const bool same_width = plan.encoder.dim == plan.decoder.dim;
  const Tying tying = keys.choice("tie_embeddings", {"none", "target", "all", "inputs"},
                                  shared_vocabulary && same_width ? Tying::all : Tying::target);
  if (tying != Tying::all && tying != Tying::inputs) return tying;
  const char* word = tying == Tying::all ? "all" : "inputs";
  if (!shared_vocabulary) {
    keys.refuse("tie_embeddings",
                fmt::format("{} is {}, but each language has its own vocabulary. Set it to target, or set "
                            "vocabulary.shared to true",
                            keys.name("tie_embeddings"), word));
  }
  if (!same_width) {
    keys.refuse("tie_embeddings",
                fmt::format("{} is {}, but {} is {} and {} is {}. Set it to target, or make the widths equal",
                            keys.name("tie_embeddings"), word, keys.name("encoder.dim"), plan.encoder.dim,
                            keys.name("decoder.dim"), plan.decoder.dim));
  }
  return tying;
}

}  // namespace

ModelPlan read_encoder_model_plan(Section keys, const Architectures& architectures) {
  ModelPlan plan = read_up_to_decoder(keys, architectures);
  if (plan.decoder_only) {
    keys.refuse("encoder", fmt::format("{} is none, but only translation can do without one. Remove the key",
                                       keys.name("encoder")));
  }
  plan.yaml = keys.resolved();
  return plan;
}

ModelPlan read_model_plan(Section keys, const Architectures& architectures, bool shared_vocabulary) {
  ModelPlan plan = read_up_to_decoder(keys, architectures);
  Section decoder = keys.section("decoder");
  plan.decoder =
      reader_for(decoder, architectures, &Architecture::read_decoder)(decoder, plan.dropout, plan.encoder);
  if (plan.decoder_only) {
    const yaml::Node read = decoder.resolved_tree();
    if (read.find("source") == nullptr) {
      keys.refuse("encoder",
                  fmt::format("{} is none, but this type of decoder needs one. Set {} to transformer",
                              keys.name("encoder"), decoder.name("type")));
    }
    plan.encoder.dim = plan.decoder.dim;
    // Source and target share learned positions, so each gets half.
    if (read.text_at("positions") == "learned")
      plan.encoder.max_tokens = read.integer_at("max_positions") / 2;
  }
  plan.tying = read_tying(keys, plan, shared_vocabulary);
  plan.output_bias = keys.flag("output_bias", false);
  plan.yaml = keys.resolved();
  return plan;
}

}  // namespace tolk
