#pragma once

// What every public solve does first and last.

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include <cheeger/detail/core/parallel.hpp>
#include <cheeger/detail/eigen/small_matrices.hpp>
#include <cheeger/spectrum.hpp>

namespace cheeger::detail {

inline void require_solvable(Index k, Index n, double tolerance, int max_iterations,
                             const Eigen::MatrixXd& start) {
  require(k >= 1 && k <= n, "k is ", k, "; it must lie from 1 to the number of nodes or rows, ", n);
  require(tolerance >= 1e-12 && tolerance < 1, "tolerance is ", tolerance,
          "; it must be at least 1e-12 and below 1");
  require(max_iterations >= 1, "max_iterations is ", max_iterations, "; it must be at least 1");
  require(start.size() == 0 || start.rows() == n, "start has ", start.rows(), " rows, not ", n);
  require(is_finite(start), "start holds NaN or infinity");
}

/// From a problem whose K was divided by `unit` to the caller's.
inline void scale_values(double unit, Eigenpairs& pairs) {
  for (Eigen::VectorXd* column : {&pairs.values, &pairs.residuals, &pairs.errors}) *column *= unit;
  require(is_finite(pairs.values), "the eigenvalues overflow a double");
}

inline double largest_size(std::span<const double> numbers) {
  double largest = 0;
  for (const double x : numbers) largest = std::max(largest, std::abs(x));
  return largest;
}

inline double largest_in_column(const Eigen::MatrixXd& matrix, Index column) {
  return largest_size({&matrix(0, column), static_cast<std::size_t>(matrix.rows())});
}

/// Makes the first entry of notable size positive, so that a vector's sign does not depend on luck.
inline void fix_sign(double* vector, Index size) {
  const double notable = 0.1 * largest_size({vector, vector + size});
  Index first = 0;
  while (first + 1 < size && std::abs(vector[first]) < notable) ++first;
  if (vector[first] < 0) std::transform(vector, vector + size, vector, std::negate<>());
}

inline void fix_signs(const Context& context, Eigen::MatrixXd& vectors) {
  parallel_for(context, vectors.cols(), 1 + 8 * light_grain / vectors.rows(),
               [&](Index column) { fix_sign(&vectors(0, column), vectors.rows()); });
}

}  // namespace cheeger::detail
