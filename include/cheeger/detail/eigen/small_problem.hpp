#pragma once

// The small eigenproblem that a Rayleigh–Ritz step reduces to.

#include <algorithm>
#include <cmath>
#include <utility>

#include <cheeger/detail/eigen/symmetric_qr.hpp>

namespace cheeger::detail {

struct RitzPairs {
  Eigen::VectorXd values;
  Eigen::MatrixXd coefficients;  ///< One column for each value, in terms of the given vectors.
  double amplification = 1;      ///< Of errors in the Gram matrices.
};

/// Gram–Schmidt on vectors known by their Gram matrix. It keeps their order, and drops a vector
/// that would amplify rounding errors more than `max_amplification` times. It sets no values.
inline RitzPairs orthonormalize(const Context& context, const Eigen::MatrixXd& gram,
                                double max_amplification) {
  const Index n = gram.rows();
  Eigen::MatrixXd q = Eigen::MatrixXd::Zero(n, n);
  double amplification = 1;
  Index kept = 0;
  for (Index j = 0; j < n; ++j) {
    context.check_cancelled();
    double* const next = &q(0, kept);
    std::fill_n(next, j, 0);
    next[j] = 1;
    double remainder = gram(j, j);
    for (Index earlier = 0; earlier < kept; ++earlier) {
      const double overlap = inner_product(j, &q(0, earlier), &gram(0, j));
      add_times(j, -overlap, &q(0, earlier), next);
      remainder -= overlap * overlap;
    }
    double terms = 0;
    for (Index i = 0; i <= j; ++i) terms += next[i] * gram(i, i) * next[i];
    if (!(remainder > 0 && terms / remainder <= max_amplification)) continue;
    amplification = std::max(amplification, terms / remainder);
    const double scale = 1 / std::sqrt(remainder);
    for (Index i = 0; i <= j; ++i) next[i] *= scale;
    ++kept;
  }
  return {{}, q.topLeftCorner(n, kept), amplification};
}

/// The lowest `count` Ritz pairs of vectors V, from VᵀKV and VᵀMV; fewer if the vectors are
/// dependent. The first `null_vectors` are exact, and stay as they are.
inline RitzPairs ritz_pairs(const Context& context, const Eigen::MatrixXd& stiffness,
                            const Eigen::MatrixXd& mass, Index null_vectors, Index count,
                            double max_amplification) {
  RitzPairs ritz = orthonormalize(context, mass, max_amplification);
  const Eigen::MatrixXd basis = std::move(ritz.coefficients);
  if (basis.cols() < null_vectors) return {};
  const Index found = std::min(count, basis.cols());
  const Eigen::MatrixXd free = basis.topRightCorner(basis.rows(), basis.cols() - null_vectors);
  const DensePairs pairs =
      dense_eigenpairs(context, sandwich(context, free, stiffness, free), found - null_vectors);

  ritz.values.resize(found);
  for (Index j = 0; j < found; ++j)
    ritz.values[j] = j < null_vectors ? 0 : pairs.values[j - null_vectors];
  ritz.coefficients = basis.topLeftCorner(basis.rows(), found);
  ritz.coefficients.topRightCorner(basis.rows(), found - null_vectors) =
      product(context, free, pairs.vectors);
  return ritz;
}

/// The same pairs for a K that is not negative, from M c = μ (K + σM) c. Vectors that differ by a
/// faint but rough part look dependent under M, and are well apart under K + σM.
inline RitzPairs ritz_pairs_by_energy(const Context& context, const Eigen::MatrixXd& stiffness,
                                      const Eigen::MatrixXd& mass, Index null_vectors, Index count,
                                      double sigma, double max_amplification) {
  RitzPairs ritz = ritz_pairs(context, -sigma * mass, stiffness + sigma * mass, null_vectors, count,
                              max_amplification);
  for (Index j = 0; j < ritz.values.size(); ++j) {
    const double shifted = j < null_vectors ? sigma : -sigma / ritz.values[j];
    ritz.values[j] = shifted - sigma;
    ritz.coefficients.col(j) *= std::sqrt(shifted);
  }
  return ritz;
}

}  // namespace cheeger::detail
