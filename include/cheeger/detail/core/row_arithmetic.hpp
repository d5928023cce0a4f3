#pragma once

// Arithmetic on single rows of blocks, whose width is a multiple of 4. As Eigen expressions, each
// use would be compiled anew.

#include <span>

#include <cheeger/detail/core/simd.hpp>
#include <cheeger/types.hpp>

namespace cheeger::detail {

template <class T>
T dot(Index width, const T* a, const T* b) {
  Pack<T, 4, 16> sums;
  for (Index column = 0; column < width; column += 4) {
    Pack<T, 4, 16> left;
    Pack<T, 4, 16> right;
    left.load(a + column);
    right.load(b + column);
    sums.add_product(1, left, right);
  }
  T lanes[4];  // NOLINT(modernize-avoid-c-arrays)
  sums.store(lanes);
  return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

template <class T>
T squared_length(Index width, const T* row) {
  return dot(width, row, row);
}

/// out = a + factor · b
template <class T>
void add_multiple(Index width, const T* a, T factor, const T* b, T* out) {
  for (Index column = 0; column < width; column += 4) {
    Pack<T, 4, 16> sum;
    sum.load(a + column);
    sum.add(factor, b + column);
    sum.store(out + column);
  }
}

// These two take any length.

inline double sum_of(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum;
}

inline void add_each(std::span<double> sums, std::span<const double> terms) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
}

}  // namespace cheeger::detail
