#pragma once

// Checks on a number's bits. Under -ffast-math a compiler assumes that no value is NaN or infinite,
// and drops `std::isfinite` and any comparison that only they could fail.

#include <cstdint>
#include <cstring>

namespace cheeger::detail {

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7ff} << 52;

/// By reference, since clang also assumes that of a function's arguments.
inline std::uint64_t bits_of(const double& value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}

inline bool is_finite(const double& value) { return (bits_of(value) & ~sign_bit) < infinity_bits; }

inline bool is_nan(const double& value) { return (bits_of(value) & ~sign_bit) > infinity_bits; }

/// For checking an argument: NaN fails.
inline bool is_at_least(const double& value, double least) {
  return !is_nan(value) && value >= least;
}
inline bool is_above(const double& value, double bound) { return !is_nan(value) && value > bound; }

/// Finite and not negative.
inline bool is_weight(const double& value) {
  return bits_of(value) < infinity_bits || bits_of(value) == sign_bit;
}

}  // namespace cheeger::detail
