// What this CPU can do at most on N threads, as JSON: operations a second in fp32, bf16 (0 without
// AVX512_BF16) and int8, with all factors in registers, and bytes a second read from memory.
#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <functional>
#include <vector>

#include "base/jobs.h"
#include "kernels/products/weight_form.h"
#include "tensor/memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tools/bench/limits.cpp"
#include <hwy/foreach_target.h>

#include "kernels/products/int8-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

constexpr int chains = 12;  // of dependent steps: enough to keep all units busy
constexpr int steps = 4'000'000;

// Hides a vector from the optimiser, without an instruction.
HWY_INLINE void conceal(auto& vector) {
#if HWY_TARGET == HWY_SCALAR
  asm volatile("" : "+r"(vector.raw));
#elif HWY_ARCH_X86
  asm volatile("" : "+v"(vector.raw));
#else
  asm volatile("" : "+w"(vector.raw));
#endif
}

template <class Tag, class Step>
HWY_INLINE void run_chains(Tag tag, const Step& step) {
  std::array<hn::Vec<Tag>, chains> sums;
#pragma GCC unroll 12
  for (auto& sum : sums) sum = hn::Zero(tag);
  auto factor = hn::Zero(tag);
  for (int i = 0; i < steps; ++i) {
#pragma GCC unroll 12
    for (auto& sum : sums) {
      conceal(factor);
      auto next = step(sum, factor);
      conceal(next);
      sum = next;
    }
  }
}

// Each returns how much it has done.
double multiply_fp32() {
  run_chains(floats, [](Vector sum, Vector x) HWY_ATTR { return hn::MulAdd(x, x, sum); });
  return 2.0 * lanes * chains * steps;
}

// Highway 1.0 has no name for the instruction of AVX512_BF16.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
double multiply_bf16() {
  run_chains(floats, [](Vector sum, Vector x) HWY_ATTR {
    asm("vdpbf16ps %1, %1, %0" : "+v"(sum.raw) : "v"(x.raw));
    return sum;
  });
  return 4.0 * lanes * chains * steps;
}
#else
double multiply_bf16() { return 0; }
#endif

double multiply_int8() {
  if (has_vnni()) {
    run_chains(ints, [](Ints sum, Ints x) HWY_ATTR { return add_quad_products(sum, x, x); });
  } else {
    run_chains(ints, [](Ints sum, Ints x) HWY_ATTR { return add_products(sum, x, x); });
  }
  return 8.0 * lanes * chains * steps;
}

// Several streams at once keep more requests in flight than one does.
double read_memory(const Pages& pages) {
  constexpr std::size_t streams = 4;
  const std::size_t length = pages.size() / streams;
  for (std::size_t place = 0; place < length; place += sizeof(Vector)) {
#pragma GCC unroll 4
    for (std::size_t stream = 0; stream < streams; ++stream) {
      Vector read = hn::Load(floats, reinterpret_cast<const float*>(pages.data() + stream * length + place));
      conceal(read);
    }
  }
  return static_cast<double>(pages.size());
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tolk::kernel {

HWY_EXPORT(multiply_fp32);
HWY_EXPORT(multiply_bf16);
HWY_EXPORT(multiply_int8);
HWY_EXPORT(read_memory);

double best_rate(int threads, const std::function<double(int worker)>& work) {
  double best = 0;
  for (int round = 0; round < 30; ++round) {
    std::vector<double> done(threads);
    const auto start = std::chrono::steady_clock::now();
    run_shares(threads, [&](int worker) { done[worker] = work(worker); });
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::max(best, threads * done.front() / taken.count());
  }
  return best;
}

void print_limits(int threads) {
  std::vector<Pages> memory;
  for (int worker = 0; worker < threads; ++worker) {
    const Pages& pages = memory.emplace_back(std::size_t{256} << 20);
    pages.prefer_huge();
    std::fill_n(pages.data(), pages.size(), std::byte{1});
  }
  fmt::print(
      "{{\"fp32\": {}, \"bf16\": {}, \"int8\": {}, \"bandwidth\": {}}}\n",
      best_rate(threads, [](int) { return HWY_DYNAMIC_DISPATCH(multiply_fp32)(); }),
      best_rate(threads, [](int) { return has_bf16() ? HWY_DYNAMIC_DISPATCH(multiply_bf16)() : 0; }),
      best_rate(threads, [](int) { return HWY_DYNAMIC_DISPATCH(multiply_int8)(); }),
      best_rate(threads, [&](int worker) { return HWY_DYNAMIC_DISPATCH(read_memory)(memory[worker]); }));
}

}  // namespace tolk::kernel

int main(int argc, char** argv) { tolk::kernel::print_limits(argc > 1 ? std::atoi(argv[1]) : 1); }
#endif
