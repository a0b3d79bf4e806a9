#include "models/architectures.h"
#include "models/pairings.h"
#include "support/errors.h"

namespace tolk {
namespace {

std::size_t parameters_of(const std::string& pairing) {
  return Model(plan_of(pairing), 8000, 8000).parameters().count();
}

// The counts that PyTorch gives for nn.Transformer, and for nn.LSTM less its second bias.
TEST(ModelPlan, TheUsualShapesHaveTheUsualSizes) {
  EXPECT_EQ(parameters_of("{}"), 2'349'568);
  EXPECT_EQ(parameters_of("{encoder: {type: rnn}, decoder: {type: rnn}}"), 4'153'344 - 4 * 1024);
}

TEST(ModelPlan, EachUntiedTableAddsItsSize) {
  const std::size_t all = parameters_of("{tie_embeddings: all}");
  EXPECT_EQ(parameters_of("{tie_embeddings: target}"), all + 8000 * 128);
  EXPECT_EQ(parameters_of("{tie_embeddings: none}"), all + 2 * 8000 * 128);
}

TEST(ModelPlan, TheContextIsTheLastStateOnlyWhereThatFits) {
  EXPECT_TRUE(mentions(plan_of("{encoder: {type: rnn, bidirectional: true}, decoder: {type: rnn}}").yaml,
                       {"context: last"}));
  EXPECT_TRUE(mentions(plan_of("{encoder: {type: rnn, layers: 1}, decoder: {type: rnn}}").yaml,
                       {"context: transform"}));
  EXPECT_TRUE(mentions(plan_of("{decoder: {type: rnn}}").yaml, {"context: mean", "tie_embeddings: target"}));
}

TEST(ModelPlan, APairingThatCannotWorkIsRefusedWithTheKeysToChange) {
  EXPECT_ERROR(plan_of("{decoder: {type: rnn, context: last}}"), "decoder.context", "no recurrent state",
               "transform");
  EXPECT_ERROR(plan_of("{encoder: {type: rnn, cell: gru, dim: 64}, decoder: {type: rnn, context: last}}"),
               "decoder.context", "2 gru layers of width 64", "2 lstm layers of width 256");
  EXPECT_ERROR(plan_of("{encoder: {type: rnn, bidirectional: true, dim: 7}}"), "encoder.dim", "7",
               "bidirectional");
  EXPECT_ERROR(plan_of("{encoder: {dim: 100, heads: 8}}"), "encoder.dim", "100", "encoder.heads", "8");
  EXPECT_ERROR(plan_of("{decoder: {layers: 0}}"), "decoder.layers", "0");
  EXPECT_ERROR(plan_of("{encoder: {dim: 64}, tie_embeddings: all}"), "tie_embeddings", "encoder.dim",
               "decoder.dim");
  EXPECT_ERROR(read_model_plan(Section::parse("{tie_embeddings: all}", "recipe"), architectures(), false),
               "vocabulary.shared");
}

TEST(Weights, NeedOneNameEach) {
  Parameters parameters;
  const Builder builder(parameters);
  builder.affine("mix", 2, 2);
  EXPECT_ERROR(builder.affine("mix", 2, 2), "mix.weight", "twice");
  EXPECT_ERROR(builder.values("mix.wieght"), "mix.wieght");
}

}  // namespace
}  // namespace tolk
