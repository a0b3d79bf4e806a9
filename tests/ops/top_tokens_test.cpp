#include <numeric>
#include <thread>

#include "base/jobs.h"
#include "ops/operators.h"
#include "ops/output_layer.h"

namespace tolk {
namespace {

class Projection : public Operators {
 protected:
  // Runs `work` with so many threads ready to help. A new thread does not know yet if the machine is busy.
  static void with_helpers(int helpers, const std::function<void()>& work) {
    std::thread([&] {
      run_jobs(helpers + 1, 1, [&](int /*worker*/, std::size_t /*job*/) { work(); });
    }).join();
  }
};
UNDER_EACH_INSTRUCTION_SET(Projection);

TEST_P(Projection, TopTokensEqualASortOfAllLogitsHoweverManyThreadsHelp) {
  constexpr int words = 1301;
  const Weight& hidden = declare(51, 9);
  const Affine output = declare_affine(9, words);
  fill();
  // Equal logits in different parts of the vocabulary.
  for (const int word : {7, 600, 1300}) {
    std::ranges::fill(output.weight->values.row(word), 0.0F);
    output.bias->values[0][word] = 4;
  }
  parameters.pack(Parameters::Use::inference);
  const Matrix logits = linear(context, {hidden.values}, output);
  ASSERT_TRUE(equals(logits, [&](int i, int j) { return plain_affine(output, hidden.values[i], j); }));

  for (const int helpers : {0, 2}) {
    TopTokens top;
    Matrix shared;
    with_helpers(helpers, [&] {
      EXPECT_EQ(output.weight->forward->parts(hidden.rows()), helpers + 1);
      top = projected_top_tokens(context, hidden.values, output, 6);
      shared = linear(context, {hidden.values}, output);
    });
    EXPECT_TRUE(equals(shared, logits, 0));
    for (int i = 0; i < logits.rows; ++i) {
      std::vector<int> order(words);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, std::greater(), [&](int word) { return logits[i][word]; });
      for (int k = 0; k < top.count; ++k) {
        ASSERT_EQ(std::pair(top[i][k].index, top[i][k].value), std::pair(order[k], logits[i][order[k]]));
      }
      double total = 0;
      for (const double logit : logits.row(i)) total += std::exp(logit);
      ASSERT_NEAR(top.normalisers[i], std::log(total), 1e-5);
    }
  }
}

}  // namespace
}  // namespace tolk
