// The arithmetic of int8 products. Highway includes this file once for each instruction set.
#if defined(TOLK_INT8_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TOLK_INT8_INL_H
#undef TOLK_INT8_INL_H
#else
#define TOLK_INT8_INL_H
#endif

#include <cstdint>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tolk::kernel::HWY_NAMESPACE {

inline constexpr hn::RebindToSigned<Floats> ints;
using Ints = hn::Vec<decltype(ints)>;

// A lane is a column of the result. It holds a quad of bytes, or the 16-bit sums of a block's two halves.
#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Ints add_products(Ints sums, Ints w, Ints x) {
  const auto product = [&](int byte) {
    return static_cast<std::uint8_t>(w.raw >> 8 * byte) * static_cast<std::int8_t>(x.raw >> 8 * byte);
  };
  const auto half = [&](int index) -> std::uint32_t {
    return static_cast<std::uint16_t>((sums.raw >> 16 * index) + product(2 * index) + product(2 * index + 1));
  };
  return hn::Set(ints, static_cast<std::int32_t>(half(0) | half(1) << 16));
}
#else
inline constexpr hn::Repartition<std::int16_t, Floats> shorts;
using Shorts = hn::Vec<decltype(shorts)>;

// In each 16 bits, the sum of two products of an unsigned and a signed byte. Highway 1.0 has no name for it.
HWY_INLINE Shorts multiply_pairs(Shorts w, Shorts x) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return {_mm512_maddubs_epi16(w.raw, x.raw)};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_maddubs_epi16(w.raw, x.raw)};
#elif HWY_TARGET == HWY_SSE4
  return {_mm_maddubs_epi16(w.raw, x.raw)};
#else
  const Shorts low_byte = hn::Set(shorts, 0xFF);
  return (w & low_byte) * hn::ShiftRight<8>(hn::ShiftLeft<8>(x)) +
         (hn::ShiftRight<8>(w) & low_byte) * hn::ShiftRight<8>(x);
#endif
}

HWY_INLINE Ints add_products(Ints sums, Ints w, Ints x) {
  Shorts result = hn::BitCast(shorts, sums) + multiply_pairs(hn::BitCast(shorts, w), hn::BitCast(shorts, x));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  asm volatile("" : "+v"(result.raw));  // or the compiler regroups the additions, and runs out of registers
#endif
  return hn::BitCast(ints, result);
}
#endif

// Adds the products of four bytes to each lane's 32 bits. Only where has_vnni() holds. It is assembly,
// because the intrinsic could not be inlined into code that is compiled for plain AVX-512.
HWY_INLINE Ints add_quad_products([[maybe_unused]] Ints sums, [[maybe_unused]] Ints unsigned_bytes,
                                  [[maybe_unused]] Ints signed_bytes) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(unsigned_bytes.raw), "v"(signed_bytes.raw));
  return sums;
#else
  __builtin_trap();
#endif
}

HWY_INLINE Ints add_halves(Ints sums) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_madd_epi16(sums.raw, _mm256_set1_epi16(1))};
#else
  return hn::ShiftRight<16>(hn::ShiftLeft<16>(sums)) + hn::ShiftRight<16>(sums);
#endif
}

}  // namespace tolk::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
