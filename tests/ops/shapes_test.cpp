// Mistakes that an architecture can make with the installed operators.
#include "ops/operators.h"
#include "support/errors.h"
#include "tolk/key_value_cache.h"
#include "tolk/operators.h"

namespace tolk {
namespace {

using Ints = std::vector<int>;

class Shapes : public Operators {
 protected:
  Tensor zeros(int rows, int cols) { return context.zeros(rows, cols); }

  const Sentences sentences = sentences_of({1, 2});
};
INSTANTIATE_TEST_SUITE_P(, Shapes, testing::Values(0));  // whichever instruction set is best

TEST_P(Shapes, Embeddings) {
  const Weight& table = builder.table("table", 5, 4);
  fill();
  EXPECT_EQ(embed(context, table, Ints{0, 4, no_row}).rows, 3);
  EXPECT_ERROR(embed(context, table, Ints{0, 5}), "look_up", "token id 5 among 5");
  EXPECT_ERROR(look_up(context, table, Ints{-2}), "look_up", "token id -2");
  EXPECT_ERROR(add_sinusoids(context, zeros(3, 4), Ints{0, 1}), "add_sinusoids", "needs 3 positions",
               "has 2");
}

TEST_P(Shapes, Layers) {
  const Affine up = builder.affine("up", 4, 6);
  const Norm norm = builder.norm("norm", 4, 1e-5F);
  EXPECT_ERROR(builder.affine("none", 4, 0), "none.weight", "[0, 4]");
  fill();
  EXPECT_ERROR(linear(context, zeros(3, 5), up), "linear", "x is [3, 5]", "up.weight is [6, 4]");
  EXPECT_ERROR(linear(context, zeros(3, 4), {up.weight, norm.bias}), "linear", "norm.bias is [1, 4]",
               "[3, 6]");
  EXPECT_ERROR(linear(context, zeros(3, 4), {}), "linear", "weight");
  EXPECT_ERROR(layer_norm(context, zeros(3, 6), norm), "layer_norm", "norm.gain is [1, 4]", "[3, 6]");
  EXPECT_ERROR(layer_norm(context, zeros(3, 4), {norm.gain, up.bias}), "layer_norm", "up.bias is [1, 6]");
  EXPECT_ERROR(layer_norm(context, zeros(3, 4), {}), "layer_norm", "gain");
}

TEST_P(Shapes, ElementByElement) {
  EXPECT_ERROR(add(context, zeros(2, 4), zeros(3, 4)), "add:", "[2, 4]", "[3, 4]");
  EXPECT_ERROR(multiply(context, zeros(3, 5), zeros(3, 4)), "multiply", "[3, 5]", "[3, 4]");
  EXPECT_ERROR(add_dropout(context, zeros(3, 1), zeros(3, 4), 0.1F), "add_dropout", "[3, 1]", "[3, 4]");
}

TEST_P(Shapes, AlongASentence) {
  EXPECT_ERROR(glu(context, zeros(3, 5)), "glu", "even", "[3, 5]");
  EXPECT_ERROR(rotate(context, zeros(2, 6), 3, Ints{0, 1}), "rotate", "even");
  EXPECT_ERROR(rotate(context, zeros(2, 6), 2, Ints{0}), "rotate", "needs 2 positions");
  EXPECT_ERROR(gated_scan(context, zeros(3, 4), zeros(3, 5), sentences), "gated_scan", "[3, 5]");
  EXPECT_ERROR(gated_scan(context, zeros(2, 4), zeros(2, 4), sentences), "gated_scan", "needs 3 rows");
  EXPECT_ERROR(gated_scan(context, zeros(3, 4), zeros(3, 4), sentences, {.initial = zeros(1, 4)}),
               "gated_scan", "[1, 4]");
  EXPECT_ERROR(windows(context, zeros(3, 4), sentences, -1, 0), "windows", "negative");
  EXPECT_ERROR(windows(context, zeros(3, 4), sentences, 2, 0, zeros(2, 4)), "windows", "[2, 4]");
}

TEST_P(Shapes, RowsAndColumns) {
  EXPECT_ERROR(gather(context, zeros(3, 4), Ints{2, 3}), "gather", "row 3 among 3");
  EXPECT_ERROR(gather(context, zeros(3, 4), Ints{no_row}), "gather", "row -1");
  EXPECT_ERROR(concat(context, {zeros(3, 4), zeros(2, 1)}), "concat", "[3, 4]", "[2, 1]");
  EXPECT_ERROR(concat(context, std::vector<Tensor>()), "concat", "parts");
  EXPECT_ERROR(mean_pool(context, zeros(2, 4), sentences), "mean_pool", "needs 3 rows", "has 2");
  EXPECT_ERROR(max_pool(context, zeros(4, 4), sentences), "max_pool", "needs 3 rows", "has 4");
  EXPECT_ERROR(max_pool(context, zeros(3, 4), sentences_of({3, 0})), "max_pool", "empty");
  EXPECT_ERROR(zeros(3, 4).slice_rows(2, 2), "slice_rows", "2 rows from 2", "[3, 4]");
  EXPECT_ERROR(zeros(3, 4).slice_cols(-1, 2), "slice_cols", "from -1", "[3, 4]");
}

TEST_P(Shapes, Attention) {
  const Visible visible = whole_sentences(context, sentences, sentences.owners());
  const Tensor x = zeros(3, 4);
  EXPECT_ERROR(whole_sentences(context, sentences, Ints{2}), "whole_sentences", "sentence 2 among 2");
  EXPECT_ERROR(attention(context, x, zeros(3, 6), x, visible, {}), "attention", "q is [3, 4]", "k is [3, 6]");
  EXPECT_ERROR(attention(context, x, zeros(2, 4), x, visible, {}), "as many rows", "k is [2, 4]");
  EXPECT_ERROR(attention(context, zeros(2, 4), x, x, visible, {}), "needs 2 lists", "has 3");
  EXPECT_ERROR(attention(context, x, zeros(2, 4), zeros(2, 4), visible, {}), "key 2 among 2");
  EXPECT_ERROR(attention(context, x, x, x, visible, {.heads = 3}), "heads");
  EXPECT_ERROR(attention(context, x, x, x, visible, {.heads = 0}), "heads");
  EXPECT_ERROR(attention(context, x, x, x, visible, {.heads = 2, .bias = zeros(3, 2)}), "the bias is [3, 2]");
  EXPECT_ERROR(attention(context, x, x, x, visible, {.bias = zeros(3, 1)}), "the bias is [3, 1]");
  EXPECT_ERROR(attention(context, {}, {}, x, visible, {}), "needed if there is no q");
  const Visible nothing = whole_sentences(context, sentences_of({0}), Ints{0, 0, 0});
  EXPECT_ERROR(attention(context, x, x, x, nothing, {}), "keys for each query");
}

TEST_P(Shapes, TheCache) {
  KeyValueCache cache(context, 1, 2);
  EXPECT_ERROR(cache.extend(context, sentences_of({1})), "extend", "needs 2 sentences");
  const Visible causal = cache.extend(context, sentences).visible;
  EXPECT_ERROR(attention(context, zeros(3, 4), zeros(2, 4), zeros(2, 4), causal, {}), "key 2 among 2");
  EXPECT_ERROR(cache.append(context, 1, zeros(3, 4)), "append", "layer 1 among 1");
  EXPECT_ERROR(cache.append(context, 0, zeros(4, 4)), "append", "needs 3 rows", "has 4");
  EXPECT_ERROR(cache.select(Ints{0, 2}), "select", "hypothesis 2 among 2");
}

TEST_P(Shapes, ATensorFromOutsideTheRecording) {
  const Tensor outside = zeros(3, 4);
  Context::Recording recording(context, {}, Random(1));
  multiply(context, outside, 2);
  EXPECT_ERROR(recording.backward(), "backward pass", "[3, 4]");
}

// Builder::weight() does not prepare a matrix for products, so this one multiplies as plain values.
TEST_P(Shapes, AnyWeightThatFitsServesInAProduct) {
  const Weight& x = declare(3, 5);
  const Affine affine{&declare(7, 5)};
  fill();
  auto op = [&](Context& ctx) { return linear(ctx, as_input(ctx, x), affine); };
  EXPECT_TRUE(equals(op(context), [&](int i, int j) { return plain_affine(affine, x.values[i], j); }));
  EXPECT_TRUE(has_right_gradients(op));
}

}  // namespace
}  // namespace tolk
