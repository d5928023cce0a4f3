#pragma once

// From a caller's matrices to the parts of a pencil.

#include <algorithm>
#include <cmath>
#include <limits>

#include <cheeger/detail/eigen/general_driver.hpp>
#include <cheeger/detail/graph/from_matrix.hpp>

namespace cheeger::detail {

/// Checked, with entries of either sign.
struct SymmetricMatrix {
  RawRows off_diagonal;
  Buffer<double> diagonal;
};

inline SymmetricMatrix symmetric_matrix(const Context& context, const MatrixView& matrix) {
  SymmetricMatrix result{rows_from_matrix(context, matrix, Signs::any),
                         Buffer<double>(matrix.rows, 0)};
  MatrixView::Scratch scratch;
  for (Index i = 0; i < matrix.rows; ++i) {
    if (matrix.dense) {
      result.diagonal[i] = *matrix.segment(i, i, i + 1, scratch);
      continue;
    }
    const MatrixView::Line line = matrix.line(i, scratch);
    for (Index e = 0; e < line.size; ++e)
      result.diagonal[i] += line.indices[e] == i ? line.values[e] : 0;
  }
  return result;
}

/// The same, with errors that say which matrix is meant.
inline SymmetricMatrix mass_matrix(const Context& context, const MatrixView& matrix) {
  try {
    return symmetric_matrix(context, matrix);
  } catch (const InputError& error) {
    throw InputError(message("in the mass matrix, ", error.what()));
  }
}

inline SymmetricMatrix identity_matrix(Index rows) {
  SymmetricMatrix identity{{}, Buffer<double>(rows, 1)};
  identity.off_diagonal.rows.offsets.assign(rows + 1, 0);
  return identity;
}

/// Divides a matrix by the power of two nearest its largest entry, which is exact, and returns
/// that. The entries off the diagonal become weights, times `sign`.
inline double rescale(const Context& context, SymmetricMatrix& matrix, double sign) {
  Csr& rows = matrix.off_diagonal.rows;
  if (!rows.weighted()) rows.weights.assign(rows.entries(), 1);
  for (double& weight : rows.weights) weight *= sign * matrix.off_diagonal.unit;
  const double largest = std::max({largest_size(rows.weights), largest_size(matrix.diagonal),
                                   std::numeric_limits<double>::min()});
  const double unit = std::ldexp(1.0, std::ilogb(largest));
  for (double& weight : rows.weights) weight /= unit;
  for (double& entry : matrix.diagonal) entry /= unit;
  rows.sum_degrees(context);
  return unit;
}

/// The diagonal less the degrees. What is left of a cancelled row sum is taken for zero.
inline Buffer<double> diagonal_shift_of(const SymmetricMatrix& matrix) {
  const Csr& rows = matrix.off_diagonal.rows;
  Buffer<double> shift(rows.nodes());
  for (Index i = 0; i < rows.nodes(); ++i) {
    const double rounding = std::numeric_limits<double>::epsilon() *
                            std::sqrt(4.0 * static_cast<double>(rows.row_size(i))) *
                            rows.degrees[i];
    shift[i] = matrix.diagonal[i] - rows.degrees[i];
    if (std::abs(shift[i]) <= rounding) shift[i] = 0;
  }
  return shift;
}

/// Proof would take a factorization. Short of diagonal dominance, this looks for a negative value
/// by a short Lanczos run.
inline void require_positive_definite(const Context& context, const SymmetricMatrix& mass,
                                      double unit) {
  const Csr& coupling = mass.off_diagonal.rows;
  Buffer<double> shift(coupling.nodes());
  const Pencil negated{coupling, mass.diagonal, shift};
  bool dominant = true;
  for (Index i = 0; i < coupling.nodes(); ++i) {
    require(mass.diagonal[i] > 0, "the mass matrix is not positive definite: entry (", i, ", ", i,
            ") is ", mass.diagonal[i] * unit);
    shift[i] = -mass.diagonal[i] - coupling.degrees[i];
    dominant = dominant && negated.radius(i) < mass.diagonal[i];
  }
  if (dominant) return;
  const PencilOperator op(context, negated, {0, 1, Precision::full});
  require(spectrum_ends(context, op).highest < -product_rounding,
          "the mass matrix is not positive definite");
}

}  // namespace cheeger::detail
