#pragma once

// The symmetric QR algorithm for a dense matrix (Golub and Van Loan, section 8.3). Eigen's solver
// is slower, doubles the time to compile this, and is one call that could not be cancelled.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <cheeger/detail/core/order.hpp>
#include <cheeger/detail/eigen/small_matrices.hpp>

namespace cheeger::detail {

/// A sum of squares below this may have lost terms to underflow.
inline constexpr double least_square = 1e-290;

struct DensePairs {
  Eigen::VectorXd values;
  Eigen::MatrixXd vectors;
};

struct Tridiagonal {
  Buffer<double> diagonal;
  Buffer<double> below;  ///< Ends with a zero.
};

/// Reduces the lower triangle by the reflections I − vvᵀ, and leaves each v below the diagonal.
inline Tridiagonal tridiagonalize(const Context& context, Eigen::MatrixXd& a) {
  const Index n = a.rows();
  Tridiagonal reduced{Buffer<double>(n), Buffer<double>(n, 0)};
  Buffer<double> work(n);
  double* const w = work.data();
  for (Index i = 0; i < n; ++i) {
    context.check_cancelled();
    reduced.diagonal[i] = a(i, i);
    const Index size = n - i - 1;
    if (size == 0) break;
    double* const v = &a(i + 1, i);
    const double tail = inner_product(size - 1, v + 1, v + 1);
    if (tail < least_square) {
      reduced.below[i] = v[0];
      std::fill_n(v, size, 0);
      continue;
    }
    const double length = reduced.below[i] = -std::copysign(std::sqrt(v[0] * v[0] + tail), v[0]);
    v[0] -= length;
    const double scale = 1 / std::sqrt(-length * v[0]);
    for (Index j = 0; j < size; ++j) v[j] *= scale;

    // A becomes A − vwᵀ − wvᵀ, for w = Av − (vᵀAv / 2) v.
    const auto column = [&](Index j) { return &a(i + 1 + j, i + 1 + j); };
    std::fill_n(w, size, 0);
    for (Index j = 0; j < size; ++j) {
      w[j] += inner_product(size - j, column(j), v + j);
      add_times(size - j - 1, v[j], column(j) + 1, w + j + 1);
    }
    add_times(size, -inner_product(size, v, w) / 2, v, w);
    for (Index j = 0; j < size; ++j) {
      add_times(size - j, -v[j], w + j, column(j));
      add_times(size - j, -w[j], v + j, column(j));
    }
  }
  return reduced;
}

/// (x, y) becomes (cx − sy, sx + cy). The size is a multiple of 4.
inline void rotate_pair(Isa isa, Index size, double c, double s, double* x, double* y) {
  with_simd(isa, [=]<int Bytes>() CHEEGER_INLINE {
    for (Index i = 0; i < size; i += 4) {
      Pack<double, 4, Bytes> first;
      Pack<double, 4, Bytes> second;
      first.add(c, x + i);
      first.add(-s, y + i);
      second.add(s, x + i);
      second.add(c, y + i);
      first.store(x + i);
      second.store(y + i);
    }
  });
}

/// Implicit steps with Wilkinson's shift, for entries of about 1 at most. Leaves the eigenvalues on
/// the diagonal, and returns their vectors as rows.
inline Block<double> diagonalize(const Context& context, Tridiagonal& matrix) {
  const Index n = std::ssize(matrix.diagonal);
  double* const d = matrix.diagonal.data();
  double* const e = matrix.below.data();
  Block<double> vectors(n, n);
  std::fill(vectors.row(0), vectors.row(n), 0);
  for (Index i = 0; i < n; ++i) vectors.row(i)[i] = 1;
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  // A value takes two or three steps. Doubling this with each makes sure that they end.
  double slack = epsilon;
  const auto negligible = [&](Index i) {
    return i == n - 1 || std::abs(e[i]) <= epsilon * (std::abs(d[i]) + std::abs(d[i + 1]) + slack);
  };
  for (Index first = 0; first < n; slack *= 2) {
    context.check_cancelled();
    Index last = first;
    while (!negligible(last)) ++last;
    e[last] = 0;
    if (last == first) {
      ++first;
      slack = epsilon;
      continue;
    }
    const double half_gap = (d[first + 1] - d[first]) / 2;
    const double square = e[first] * e[first];
    const double shift =
        d[first] -
        square / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + square), half_gap));
    // Each rotation removes the bulge that the one before it left.
    double pivot = d[last] - shift;
    double bulge = e[last - 1];
    for (Index i = last - 1; i >= first; --i) {
      const double squares = pivot * pivot + bulge * bulge;
      const double length = squares > least_square ? std::sqrt(squares) : std::hypot(pivot, bulge);
      const double c = length > 0 ? pivot / length : 1;
      const double s = length > 0 ? bulge / length : 0;
      if (i + 1 < last) e[i + 1] = length;
      const double mixed = s * (d[i] - d[i + 1]) + 2 * c * e[i];
      d[i] -= s * mixed;
      d[i + 1] += s * mixed;
      pivot = e[i] = c * mixed - e[i];
      if (i > first) {
        bulge = s * e[i - 1];
        e[i - 1] *= c;
      }
      rotate_pair(context.isa, vectors.width(), c, s, vectors.row(i), vectors.row(i + 1));
    }
  }
  return vectors;
}

/// The lowest `count` eigenpairs, from the lower triangle. They are NaN unless the matrix is
/// finite.
[[gnu::noinline]] inline DensePairs dense_eigenpairs(const Context& context,
                                                     Eigen::MatrixXd symmetric, Index count) {
  const Index n = symmetric.rows();
  DensePairs pairs{Eigen::VectorXd(count), Eigen::MatrixXd(n, count)};
  if (!is_finite(symmetric)) {
    std::fill_n(pairs.values.data(), count, std::numeric_limits<double>::quiet_NaN());
    std::fill_n(pairs.vectors.data(), n * count, std::numeric_limits<double>::quiet_NaN());
    return pairs;
  }
  double scale = std::numeric_limits<double>::min();
  for (Index e = 0; e < n * n; ++e) scale = std::max(scale, std::abs(symmetric.data()[e]));
  for (Index e = 0; e < n * n; ++e) symmetric.data()[e] /= scale;
  Tridiagonal reduced = tridiagonalize(context, symmetric);
  const Block<double> vectors = diagonalize(context, reduced);
  const std::vector<Index> order = increasing_order(reduced.diagonal);
  parallel_for(context, count, 1 + 1'000'000 / (n * n + 1), [&](Index j) {
    pairs.values[j] = scale * reduced.diagonal[order[j]];
    std::copy_n(vectors.row(order[j]), n, &pairs.vectors(0, j));
    for (Index i = n - 2; i >= 0; --i) {
      const double* const v = &symmetric(i + 1, i);
      double* const tail = &pairs.vectors(i + 1, j);
      add_times(n - i - 1, -inner_product(n - i - 1, v, tail), v, tail);
    }
  });
  return pairs;
}

}  // namespace cheeger::detail
