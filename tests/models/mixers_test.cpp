// Each mixer against a plain loop over its equations, and rotary grouped attention against transformers'.
#include "models/transformer/mixers/mixers.h"

#include <cmath>
#include <numeric>

#include "models/architectures.h"
#include "models/pairings.h"
#include "nn/transformer_blocks.h"
#include "store/safetensors.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/instruction_sets.h"
#include "support/matrices.h"

namespace tolk {
namespace {

using Values = std::vector<double>;
using Rows = std::vector<Values>;

constexpr int mixer_dim = 22;  // no multiple of a vector, and neither is its half

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

class Mixers : public UnderEachInstructionSet {
 protected:
  using Equations = std::function<Rows(const Rows& x, bool causal)>;

  void expect_equal_to(const std::string& name, const Equations& equations, const char* yaml = "{}") {
    Sentences sentences;
    for (const int length : {2, 5, 1, 4}) sentences.add(length);
    const std::vector<MixerKind> kinds = mixer_kinds();
    for (const bool causal : {true, false}) {
      parameters_.emplace();
      Section keys = Section::parse(yaml, "keys");
      const auto mixer = std::ranges::find(kinds, name, &MixerKind::name)
                             ->read(keys, {mixer_dim, causal})(Builder(*parameters_));
      parameters_->allocate();
      for (const Weight& weight : parameters_->weights()) {
        for (std::size_t i = 0; i < weight.size(); ++i)
          weight.values.data[i] = 0.3F * Random(weight.offset).normal(i);
      }
      Context ctx;
      const Tensor x{with_noise(ctx.scratch(sentences.rows(), mixer_dim), Random(7))};
      const Tensor y = mixer->mix(ctx, x, {sentences, sentences.positions()}).output;
      for (int s = 0; s < sentences.count(); ++s) {
        Rows words;
        for (int row = sentences.begin(s); row < sentences.end(s); ++row)
          words.emplace_back(x[row], x[row] + x.cols);
        const Rows expected = equations(words, causal);
        EXPECT_TRUE(equals(
            y.slice_rows(sentences.begin(s), sentences.length(s)),
            [&](int i, int j) { return expected[i][j]; }, 1e-4))
            << name << (causal ? ", causal" : ", both ways");
      }
    }
  }

  Values affine(const std::string& name, const Values& x) const {
    const Matrix w = parameters_->find(name + ".weight")->values;
    Values y = parameters_->find(name + ".bias") ? vector(name + ".bias") : Values(w.rows);
    for (int i = 0; i < w.rows; ++i) y[i] = std::inner_product(x.begin(), x.end(), w[i], y[i]);
    return y;
  }

  Values vector(const std::string& name) const {
    const std::span<const float> row = parameters_->find(name)->values.row(0);
    return {row.begin(), row.end()};
  }

  Rows projected(Rows h) const {
    for (Values& row : h) row = affine("out", row);
    return h;
  }

  // c = step(token, column, c′) from zero. In an encoder, the second half of the columns runs backwards.
  static Rows recur(int tokens, bool causal, const std::function<double(int, int, double)>& step) {
    Rows c(tokens, Values(mixer_dim));
    for (int j = 0; j < mixer_dim; ++j) {
      double state = 0;
      for (int i = 0; i < tokens; ++i) {
        const int t = causal || j < mixer_dim / 2 ? i : tokens - 1 - i;
        c[t][j] = state = step(t, j, state);
      }
    }
    return c;
  }

  // step(the prefix of the weights' names, x, h, c) replaces h and c by the next ones.
  using Step = std::function<void(const std::string&, const Values&, Values&, Values&)>;

  void expect_cell_equal_to(const std::string& name, const Step& step) {
    expect_equal_to(name, [&](const Rows& x, bool causal) {
      Rows both(x.size());
      for (int direction = 0; direction < (causal ? 1 : 2); ++direction) {
        Values h(causal ? mixer_dim : mixer_dim / 2);
        Values c = h;
        for (std::size_t i = 0; i < x.size(); ++i) {
          const std::size_t t = direction == 0 ? i : x.size() - 1 - i;
          step(direction == 0 ? "forward." : "backward.", x[t], h, c);
          both[t].insert(both[t].end(), h.begin(), h.end());
        }
      }
      return projected(both);
    });
  }

 private:
  std::optional<Parameters> parameters_;
};
UNDER_EACH_INSTRUCTION_SET(Mixers);

TEST_P(Mixers, Ssru) {
  expect_equal_to("ssru", [&](const Rows& x, bool causal) {
    Rows c = recur(static_cast<int>(x.size()), causal, [&](int t, int j, double before) {
      const double f = logistic(affine("forget", x[t])[j]);
      return f * before + (1 - f) * affine("value", x[t])[j];
    });
    for (Values& row : c) {
      for (double& value : row) value = std::max(0.0, value);
    }
    return c;
  });
}

TEST_P(Mixers, MinGru) {
  expect_equal_to("mingru", [&](const Rows& x, bool causal) {
    return projected(recur(static_cast<int>(x.size()), causal, [&](int t, int j, double before) {
      const Values both = affine("input", x[t]);
      const double z = logistic(both[j]);
      return (1 - z) * before + z * both[mixer_dim + j];
    }));
  });
}

TEST_P(Mixers, Conv) {
  const auto equations = [&](const Rows& x, bool causal) {
    Rows y;
    for (int t = 0; t < std::ssize(x); ++t) {
      Values window;
      const int first = causal ? t - 4 : t - 2;
      for (int i = first; i < first + 5; ++i) {
        const Values word = i >= 0 && i < std::ssize(x) ? x[i] : Values(mixer_dim);
        window.insert(window.end(), word.begin(), word.end());
      }
      Values& row = y.emplace_back(affine("conv", window));
      for (int j = 0; j < mixer_dim; ++j) row[j] *= logistic(row[mixer_dim + j]);
    }
    return y;
  };
  expect_equal_to("conv", equations, "{kernel: 5}");
}

TEST_P(Mixers, Lstm) {
  expect_cell_equal_to("lstm", [&](const std::string& side, const Values& x, Values& h, Values& c) {
    const Values from_x = affine(side + "input", x);
    const Values from_h = affine(side + "recurrent", h);
    for (std::size_t j = 0; j < h.size(); ++j) {
      const auto gate = [&](int part) { return from_x[part * h.size() + j] + from_h[part * h.size() + j]; };
      c[j] = logistic(gate(1)) * c[j] + logistic(gate(0)) * std::tanh(gate(2));
      h[j] = logistic(gate(3)) * std::tanh(c[j]);
    }
  });
}

TEST_P(Mixers, Gru) {
  expect_cell_equal_to("gru", [&](const std::string& side, const Values& x, Values& h, Values& /*c*/) {
    const Values from_x = affine(side + "input", x);
    const Values from_h = affine(side + "recurrent", h);
    for (std::size_t j = 0, n = h.size(); j < n; ++j) {
      const double r = logistic(from_x[j] + from_h[j]);
      const double z = logistic(from_x[n + j] + from_h[n + j]);
      h[j] = (1 - z) * std::tanh(from_x[2 * n + j] + r * from_h[2 * n + j]) + z * h[j];
    }
  });
}

TEST_P(Mixers, Sru) {
  expect_cell_equal_to("sru", [&](const std::string& side, const Values& x, Values& h, Values& c) {
    const Values u = affine(side + "input", x);
    const Values v = vector(side + "peepholes");
    const Values b = vector(side + "biases");
    for (std::size_t j = 0, n = h.size(); j < n; ++j) {
      const double f = logistic(u[n + j] + v[j] * c[j] + b[j]);
      const double r = logistic(u[2 * n + j] + v[n + j] * c[j] + b[n + j]);
      c[j] = f * c[j] + (1 - f) * u[j];
      h[j] = r * c[j] + (1 - r) * (n == x.size() ? x[j] : u[3 * n + j]);
    }
  });
}

// The sample comes from tools/bench/record_torch_cells.py.
TEST_P(Mixers, RotaryGroupedAttentionEqualsLlamas) {
  Parameters parameters;
  const Builder builder(parameters);
  const auto mixer = self_attention(
      {.dim = 24, .heads = 4, .kv_heads = 2, .head_dim = 6, .rotary = true, .biases = false})(builder);
  parameters.allocate();
  Context ctx;
  const Tensor x = ctx.alloc(7, 24);
  const Matrix y = ctx.alloc(7, 24);
  const Matrix key_value = builder.values("key_value.weight");
  const std::vector<NamedMatrix> tensors = {{"x", x},
                                            {"y", y},
                                            {"q_proj.weight", builder.values("query.weight")},
                                            {"k_proj.weight", key_value.slice_rows(0, 12)},
                                            {"v_proj.weight", key_value.slice_rows(12, 12)},
                                            {"o_proj.weight", builder.values("out.weight")}};
  SafetensorsReader(source_path("tests/samples/cells/llama.safetensors")).read(tensors);

  Sentences sentence;
  sentence.add(x.rows);
  KeyValueCache cache(ctx, 1, 1);
  const KeyValueCache::NewTokens tokens = cache.extend(ctx, sentence);
  EXPECT_TRUE(equals(mixer->mix(ctx, x, {sentence, tokens.positions, {}, tokens.visible}).output, y));
}

TEST(AttentionDropout, DropsSomeWeightsAndKeepsTheirMean) {
  constexpr int keys = 2000;
  Context ctx;
  const Context::Recording recording(ctx, {}, Random(1));
  Sentences sentence;
  sentence.add(keys);
  const Tensor v = ctx.zeros(keys, keys);
  for (int i = 0; i < keys; ++i) v[i][i] = 1;
  const Visible all = whole_sentences(ctx, sentence, std::vector{0});
  const std::span<float> weights =
      attention(ctx, ctx.zeros(1, 4), ctx.zeros(keys, 4), v, all, {}, 0.25F).row(0);
  EXPECT_NEAR(std::ranges::count(weights, 0.0F), keys / 4.0, 60);
  EXPECT_NEAR(std::reduce(weights.begin(), weights.end()), 1, 0.04);
}

// The weights with which the first source token attends, in the first layer.
std::vector<float> first_tokens_attention(const std::string& source_view) {
  Model model(plan_of("{encoder: none, decoder: {layers: 1, dim: 8, source: " + source_view + "}}"), 5, 5);
  model.parameters().initialise(Random(1));
  PairBatch batch;
  batch.add(std::vector{3, 4, 2}, std::vector{0, 2}, 1);
  Context ctx;
  AttentionRecord record;
  ctx.attention_record = &record;
  model.log_probabilities(ctx, batch);

  const std::vector<float>& on_source = record.at({AttentionRole::cross, 0})[0][1];
  const std::vector<float>& on_target = record.at({AttentionRole::decoder_self, 0})[0][1];
  EXPECT_EQ(std::pair(on_source.size(), on_target.size()), std::pair(3UL, 2UL));
  EXPECT_NEAR(std::reduce(on_source.begin(), on_source.end()) + on_target[0] + on_target[1], 1, 1e-5);
  return record.at({AttentionRole::encoder_self, 0})[0][0];
}

TEST(DecoderOnly, SeesTheSourceCausallyOrWhole) {
  EXPECT_EQ(first_tokens_attention("causal").size(), 1);
  EXPECT_EQ(first_tokens_attention("bidirectional").size(), 3);
}

TEST(MixerKeys, AListGivesEachLayerItsOwn) {
  const Model model(plan_of("{decoder: {mixer: [ssru, attention, conv]}}"), 5, 5);
  for (const char* name : {"0.self.forget.weight", "1.self.query.weight", "2.self.conv.weight"})
    EXPECT_NE(model.parameters().find(std::string("decoder.layer.") + name), nullptr) << name;
  EXPECT_EQ(model.parameters().find("decoder.layer.3.ffn.up.weight"), nullptr);
}

TEST(MixerKeys, ASourceGetsHalfOfTheLearnedPositionsOfADecoderOnlyModel) {
  EXPECT_EQ(plan_of("{encoder: none, decoder: {positions: learned, max_positions: 20}}").encoder.max_tokens,
            10);
}

TEST(MixerKeys, ThoseOfAnotherChoiceMayStay) {
  Section keys =
      Section::parse("{encoder: none, decoder: {kernel: 5, max_positions: 9, zero_start: false}}", "keys");
  EXPECT_GT(read_model_plan(keys, architectures(), true).encoder.max_tokens, 9);
  EXPECT_NO_THROW(keys.refuse_unread());
}

TEST(MixerKeys, ThoseThatCannotWorkAreRefused) {
  EXPECT_ERROR(plan_of("{decoder: {mixer: mamba}}"), "decoder.mixer", "mingru");
  EXPECT_ERROR(plan_of("{decoder: {mixer: [conv, mamba]}}"), "decoder.mixer", "mingru");
  EXPECT_ERROR(plan_of("{decoder: {mixer: []}}"), "decoder.mixer", "each layer");
  EXPECT_ERROR(plan_of("{decoder: {mixer: [conv, gru], layers: 3}}"), "decoder.layers", "Set that to 2");
  EXPECT_ERROR(plan_of("{encoder: {mixer: ssru, dim: 9, heads: 3}}"), "encoder.dim", "even");
  EXPECT_ERROR(plan_of("{encoder: {kv_heads: 3}}"), "encoder.kv_heads", "divisor");
  EXPECT_ERROR(plan_of("{encoder: {positions: rope, dim: 12}}"), "rope", "encoder.head_dim");
  EXPECT_ERROR(plan_of("{encoder: {positions: rope, mixer: conv}}"), "encoder.positions", "no layer");
  EXPECT_ERROR(plan_of("{encoder: none, decoder: {type: rnn}}"), "encoder is none", "transformer");
  EXPECT_ERROR(plan_of("{encoder: none, decoder: {mixer: gru, source: bidirectional}}"), "decoder.source",
               "causal");
  EXPECT_ERROR(plan_of("{decoder: {source: causal}}"), "decoder.source", "encoder: none");
  EXPECT_ERROR(plan_of("{encoder: {type: none}}"), "encoder itself to none");
  EXPECT_ERROR(register_mixer(conv_mixer()), "conv", "already");
}

}  // namespace
}  // namespace tolk
