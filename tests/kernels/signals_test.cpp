#include <gtest/gtest.h>
#include <sys/time.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "base/jobs.h"
#include "kernels/products/onednn/matmul.h"
#include "support/matrices.h"
#include "tensor/arena.h"

namespace tolk {
namespace {

thread_local std::intptr_t test_frame = 0;
std::atomic<int> handled = 0;
std::atomic<int> handled_off_the_stack = 0;

void note_where_the_handler_runs(int /*signal*/) {
  constexpr std::intptr_t stack_size = 8 << 20;
  const auto frame = reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
  if (test_frame == 0) return;  // a sleeping thread of an earlier test got the signal
  ++handled;
  if (std::abs(frame - test_frame) > stack_size) ++handled_off_the_stack;
}

TEST(Signals, OneThatComesDuringAProductIsHandledOnTheThreadsOwnStack) {
  Arena arena;
  const Matrix x = with_noise(arena.scratch(500, 128), Random(1));
  const Matrix dw = with_noise(arena.scratch(128, 128), Random(2));
  test_frame = reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));

  const auto before = std::signal(SIGALRM, note_where_the_handler_runs);
  const itimerval often = {.it_interval = {.tv_usec = 500}, .it_value = {.tv_usec = 500}};
  ASSERT_EQ(setitimer(ITIMER_REAL, &often, nullptr), 0);
  run_shares(1, [&](int /*worker*/) {
    while (handled < 200 && handled_off_the_stack == 0) kernel::onednn::add_transposed_matmul(dw, x, x);
  });
  const itimerval never = {};
  setitimer(ITIMER_REAL, &never, nullptr);
  std::signal(SIGALRM, before);

  EXPECT_EQ(handled_off_the_stack, 0);
}

}  // namespace
}  // namespace tolk
