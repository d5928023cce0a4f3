#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <Eigen/Eigenvalues>

#include <cheeger/cheeger.hpp>
#include <cheeger/detail/eigen/symmetric_qr.hpp>

#include "catch.hpp"
#include "graphs.hpp"

inline const std::vector<cheeger::Engine> all_engines{
    cheeger::Engine::automatic, cheeger::Engine::chebyshev, cheeger::Engine::multilevel};

/// Independent of the library's engines, and of its null space.
inline std::vector<double> dense_values(const Eigen::MatrixXd& matrix, long k) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix, Eigen::EigenvaluesOnly);
  return {solver.eigenvalues().data(), solver.eigenvalues().data() + k};
}

inline void check_values(const cheeger::Eigenpairs& pairs, const std::vector<double>& expected,
                         double relative = 1e-6, double absolute = 0) {
  CHECK(pairs.converged);
  REQUIRE(pairs.values.size() == std::ssize(expected));
  for (long i = 0; i < pairs.values.size(); ++i) {
    CAPTURE(i, pairs.values[i], expected[i], pairs.errors[i], pairs.iterations, pairs.engine);
    CHECK(std::abs(pairs.values[i] - expected[i]) <= relative * std::abs(expected[i]) + absolute);
  }
}

/// The vectors are orthonormal, and have the residuals that the result states.
template <class Matrix>
void check_vectors(const cheeger::Eigenpairs& pairs, const Matrix& matrix, double norm) {
  const long k = pairs.values.size();
  const Eigen::MatrixXd gram = cheeger::detail::product(cheeger::detail::Context(),
                                                        pairs.vectors.transpose(), pairs.vectors);
  CHECK((gram - Eigen::MatrixXd::Identity(k, k)).cwiseAbs().maxCoeff() < 1e-8);
  const Eigen::MatrixXd images = matrix * pairs.vectors;
  for (long i = 0; i < k; ++i) {
    const double residual = (images.col(i) - pairs.values[i] * pairs.vectors.col(i)).norm();
    CAPTURE(i);
    CHECK(residual == Approx(pairs.residuals[i]).epsilon(0.01).margin(1e-9 * norm));
    CHECK(residual <= 1e-5 * norm);
  }
}
