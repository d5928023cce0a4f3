#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

#include <cheeger/types.hpp>

namespace cheeger::detail {

/// The SplitMix64 finalizer: every input bit reaches every output bit.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

/// SplitMix64. Unlike the distributions of <random>, it draws the same on every standard library.
class Random {
 public:
  /// Each `stream` of a seed is independent: give one to each chunk of a parallel loop.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(scramble(scramble(seed + step) + stream)) {}

  std::uint64_t bits() { return scramble(state_ += step); }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// In 0 … count − 1.
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class Range>
  void shuffle(Range& range) {
    for (auto last = static_cast<Index>(range.size()) - 1; last > 0; --last) {
      std::swap(range[last], range[below(last + 1)]);
    }
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15ULL;
  std::uint64_t state_;
};

}  // namespace cheeger::detail
