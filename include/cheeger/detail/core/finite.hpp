#pragma once

// Checks on a number's bits. Under -ffast-math a compiler assumes that no value is NaN or infinite,
// and drops `std::isfinite` and any comparison that only they could fail.

#include <bit>
#include <cstdint>

namespace cheeger::detail {

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7ff} << 52;

inline std::uint64_t bits_of(double value) {
  auto bits = std::bit_cast<std::uint64_t>(value);
  __asm__("" : "+r"(bits));  // Newer versions of clang would carry the assumption over to the bits.
  return bits;
}

inline bool is_finite(double value) { return (bits_of(value) & ~sign_bit) < infinity_bits; }

inline bool is_nan(double value) { return (bits_of(value) & ~sign_bit) > infinity_bits; }

/// For checking an argument: NaN fails.
inline bool is_at_least(double value, double least) { return !is_nan(value) && value >= least; }
inline bool is_above(double value, double bound) { return !is_nan(value) && value > bound; }

/// Finite and not negative.
inline bool is_weight(double value) {
  const std::uint64_t bits = bits_of(value);
  return bits < infinity_bits || bits == sign_bit;
}

}  // namespace cheeger::detail
