#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

namespace tolk {

// Counter-based random numbers: a draw depends only on the key and on the index asked for. There is
// no state to save, so a resumed run draws what an uninterrupted one would have.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : key_(mix(seed)) {}

  // An independent stream, such as random.fork(update).fork(slice).
  Random fork(std::uint64_t place) const { return Random(~bits(place)); }

  std::uint64_t bits(std::uint64_t index) const { return mix(key_ + (index + 1) * golden_ratio); }

  // In [0, bound).
  std::uint64_t below(std::uint64_t bound, std::uint64_t index) const { return bits(index) % bound; }

  // In [0, 1).
  float uniform(std::uint64_t index) const { return static_cast<float>(bits(index) >> 40) * 0x1p-24F; }

  // Mean 0 and variance 1, by the Box-Muller transform.
  float normal(std::uint64_t index) const {
    const float radius = std::sqrt(-2 * std::log(1 - uniform(2 * index)));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform(2 * index + 1));
  }

  // Unlike std::shuffle, this gives the same order with every standard library.
  template <class Items>
  void shuffle(Items& items) const {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left, left)]);
  }

 private:
  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

  // SplitMix64's finaliser.
  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t key_;
};

}  // namespace tolk
