#pragma once

// Dense products over `rows` consecutive rows of blocks of one width. Callers supply the threads.

#include <algorithm>
#include <array>

#include <cheeger/core/block.hpp>
#include <cheeger/core/simd.hpp>

namespace cheeger::detail {

/// How many packs a kernel can accumulate at once without spilling registers.
template <class P, int Bytes>
inline constexpr int packs_at_once = P::lanes == 4 && P::parts == 1      ? 4
                                     : P::parts <= (Bytes == 64 ? 3 : 1) ? 8
                                     : P::parts <= (Bytes == 64 ? 4 : 3) ? 4
                                                                         : 2;

/// Sums in T cover this many rows before they move to double.
inline constexpr Index rows_per_partial_sum = 512;

enum class Entries { all, upper_triangle };

/// gram += aᵀ · diag(weights) · b, where `gram` is width × width and stored by rows. With
/// `upper_triangle`, entries below the diagonal may be skipped.
template <class T>
void add_gram(Isa isa, Index rows, Index width, const T* a, const T* b, const T* weights,
              Entries entries, double* gram) {
  with_simd(isa, [=]<int Bytes>() CHEEGER_INLINE {
    for (Index begin = 0; begin < rows; begin += rows_per_partial_sum) {
      const Index end = std::min(rows, begin + rows_per_partial_sum);
      for_each_tile<T, Bytes>(width, [&]<class P>(Index column) CHEEGER_INLINE {
        constexpr int count = std::min(packs_at_once<P, Bytes>, P::lanes);
        const Index last = entries == Entries::all ? width : column + P::lanes;
        for (Index first = 0; first < last; first += count) {
          std::array<P, count> sums{};
          for (Index i = begin; i < end; ++i) {
            P right;
            right.load(b + i * width + column);
            right.scale(weights[i]);
            CHEEGER_UNROLL
            for (int r = 0; r < count; ++r) sums[r].add(a[i * width + first + r], right);
          }
          CHEEGER_UNROLL
          for (int r = 0; r < count; ++r) sums[r].add_to(gram + (first + r) * width + column);
        }
      });
    }
  });
}

/// dots[c] += Σᵢ weights[i] · a(i, c) · b(i, c)
template <class T>
void add_column_dots(Index rows, Index width, const T* a, const T* b, const T* weights,
                     double* dots) {
  constexpr Index rows_in_cache = 64;
  for (Index begin = 0; begin < rows; begin += rows_in_cache) {
    for (Index column = 0; column < width; column += 4) {
      NarrowPack<T> sum;
      for (Index i = begin; i < std::min(rows, begin + rows_in_cache); ++i) {
        NarrowPack<T> left;
        NarrowPack<T> right;
        left.load(a + i * width + column);
        right.load(b + i * width + column);
        sum.add_product(weights[i], left, right);
      }
      sum.add_to(dots + column);
    }
  }
}

/// out(i, c) = keep · out(i, c) + factors[c] · x(i, c)
template <class T>
void add_scaled_columns(Index rows, Index width, const T* x, const T* factors, T keep, T* out) {
  for (Index i = 0; i < rows; ++i) {
    for (Index column = 0; column < width; column += 4) {
      NarrowPack<T> factor;
      NarrowPack<T> own;
      NarrowPack<T> sum;
      factor.load(factors + column);
      own.load(x + i * width + column);
      sum.add(keep, out + i * width + column);
      sum.add_product(1, factor, own);
      sum.store(out + i * width + column);
    }
  }
}

/// Rounds rows to halves, or widens them again. Only these tiles can load what they stored.
template <class From, class To>
void convert_halves(Isa isa, Index rows, Index width, const From* from, To* to) {
  with_simd(isa, [=]<int Bytes>() CHEEGER_INLINE {
    for_each_tile<float, Bytes, Half>(width, [&]<class P>(Index column) CHEEGER_INLINE {
      for (Index at = column; at < rows * width; at += width) {
        P pack;
        pack.load(from + at);
        pack.store(to + at);
      }
    });
  });
}

enum class Output { replace, add };

/// out = a · factor, or out += a · factor, where `factor` is depth × width. `out` is not `a`.
template <class T>
[[gnu::noinline]] void multiply_rows(Isa isa, Index rows, Index depth, Index width, const T* a,
                                     const T* factor, Output output, T* out) {
  with_simd(isa, [=]<int Bytes>() CHEEGER_INLINE {
    for_each_tile<T, Bytes>(width, [&]<class P>(Index column) CHEEGER_INLINE {
      constexpr int count = packs_at_once<P, Bytes>;
      for (Index first = 0; first < rows; first += count) {
        // A short last group computes its last row more than once.
        std::array<Index, count> row{};
        std::array<P, count> sums{};
        CHEEGER_UNROLL
        for (int r = 0; r < count; ++r) {
          row[r] = std::min(first + r, rows - 1);
          if (output == Output::add) sums[r].load(out + row[r] * width + column);
        }
        for (Index inner = 0; inner < depth; ++inner) {
          P right;
          right.load(factor + inner * width + column);
          CHEEGER_UNROLL
          for (int r = 0; r < count; ++r) sums[r].add(a[row[r] * depth + inner], right);
        }
        CHEEGER_UNROLL
        for (int r = 0; r < count; ++r) sums[r].store(out + row[r] * width + column);
      }
    });
  });
}

}  // namespace cheeger::detail
