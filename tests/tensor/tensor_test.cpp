#include <gmock/gmock.h>

#include <cstdint>

#include "tensor/time_major.h"
#include "tensor/worker.h"

namespace tolk {
namespace {

using testing::ElementsAre;

TEST(Worker, UsesTheSameMemoryAgainAfterAScope) {
  Worker worker;
  worker.array<char>(3);
  auto allocate = [&] {
    const Worker::Scope scope(worker);
    return std::array{worker.scratch(5, 7).data, worker.array<float>(20'000'000).data(),
                      worker.scratch(1, 1).data};
  };
  const auto first = allocate();
  EXPECT_EQ(allocate(), first);
  for (const float* start : first) EXPECT_EQ(reinterpret_cast<std::uintptr_t>(start) % cache_line_bytes, 0);
}

TEST(TimeMajor, PutsTheLongestSentenceFirstInEachStep) {
  Sentences batch;
  for (const int length : {2, 3, 1}) batch.add(length);

  const TimeMajor forward(batch);
  EXPECT_THAT(forward.steps.owners(), ElementsAre(0, 0, 0, 1, 1, 2));
  EXPECT_THAT(forward.sentences, ElementsAre(1, 0, 2, 1, 0, 1));
  EXPECT_THAT(forward.tokens, ElementsAre(2, 0, 5, 3, 1, 4));
  EXPECT_THAT(forward.rows, ElementsAre(1, 4, 0, 3, 5, 2));
  EXPECT_THAT(forward.last_rows, ElementsAre(4, 5, 2));
  EXPECT_THAT(TimeMajor(batch, TimeMajor::Direction::backward).tokens, ElementsAre(4, 1, 5, 3, 0, 2));
}

}  // namespace
}  // namespace tolk
