// The instructions of AVX512_BF16, which Highway lacks. A pair is two bf16 values in a float's place, the
// first in the low half. Highway includes this file once for each instruction set.
#if defined(TOLK_BF16_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TOLK_BF16_INL_H
#undef TOLK_BF16_INL_H
#else
#define TOLK_BF16_INL_H
#endif

#include <cstdint>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

// Highway gives a better instruction set a lower number.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

inline bool has_bf16_instructions() { return __builtin_cpu_supports("avx512bf16"); }

// Assembly, because the intrinsics could not be inlined into code that is compiled for plain AVX-512.
HWY_INLINE Vector add_pair_products(Vector a, Vector b, Vector sum) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
}

// Two vectors' worth of values, rounded, with each beside its neighbour.
HWY_INLINE Vector pair_neighbours(Vector first, Vector second) {
  Vector pairs;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(pairs.raw) : "v"(first.raw), "v"(second.raw));
  return pairs;
}

// Each lane of `low`, rounded, beside the same lane of `high`.
HWY_INLINE Vector pair_lanes(Vector low, Vector high) {
  const __m512i lane = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m512i order =
      _mm512_add_epi32(_mm512_mullo_epi32(lane, _mm512_set1_epi32(0x10001)), _mm512_set1_epi32(lanes << 16));
  const __m512i halves = _mm512_castps_si512(pair_neighbours(low, high).raw);
  return {_mm512_castsi512_ps(_mm512_permutexvar_epi16(order, halves))};
}

// The first `count` of these floats, and zeros.
HWY_INLINE Vector load_first(const float* values, int count) {
  return {_mm512_maskz_loadu_ps((1U << std::clamp(count, 0, lanes)) - 1, values)};
}

#else

static_assert(!HWY_ARCH_X86 || lanes < 16, "every kind of AVX-512 needs the definitions above");
inline bool has_bf16_instructions() { return false; }

// Every instruction set needs definitions, but make_form() keeps these from being reached.
HWY_INLINE Vector add_pair_products(Vector /*a*/, Vector /*b*/, Vector /*sum*/) { __builtin_trap(); }
HWY_INLINE Vector pair_neighbours(Vector /*first*/, Vector /*second*/) { __builtin_trap(); }
HWY_INLINE Vector pair_lanes(Vector /*low*/, Vector /*high*/) { __builtin_trap(); }
HWY_INLINE Vector load_first(const float* /*values*/, int /*count*/) { __builtin_trap(); }

#endif

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
