#pragma once

// What the engines need of small dense matrices, beyond Eigen.

#include <algorithm>
#include <cmath>

#include <cheeger/detail/core/block_kernels.hpp>
#include <cheeger/detail/core/finite.hpp>
#include <cheeger/detail/core/parallel.hpp>

namespace cheeger::detail {

inline void mirror_upper_triangle(Eigen::MatrixXd& matrix) {
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < j; ++i) matrix(j, i) = matrix(i, j);
  }
}

template <class Plain>
bool is_finite(const Eigen::PlainObjectBase<Plain>& numbers) {
  return std::all_of(numbers.data(), numbers.data() + numbers.size(),
                     [](const double& x) { return is_finite(x); });
}

/// a · b. Eigen's product would lack wide registers, and would round by the thread count.
[[gnu::noinline]] inline Eigen::MatrixXd product(const Context& context, const Eigen::MatrixXd& a,
                                                 const Eigen::MatrixXd& b) {
  // Columns are stored as the kernel's rows, so it computes bᵀ · aᵀ.
  Eigen::MatrixXd padded = Eigen::MatrixXd::Zero(block_width(a.rows()), a.cols());
  padded.topRows(a.rows()) = a;
  Eigen::MatrixXd result(padded.rows(), b.cols());
  parallel_chunks(context, b.cols(), 32 + 1'000'000 / (padded.size() + 1), [&](Chunk chunk) {
    multiply_rows(context.isa, chunk.end - chunk.begin, b.rows(), padded.rows(),
                  b.data() + chunk.begin * b.rows(), padded.data(), Output::replace,
                  &result(0, chunk.begin));
  });
  return result.topRows(a.rows());
}

/// aᵀ · form · b
inline Eigen::MatrixXd sandwich(const Context& context, const Eigen::MatrixXd& a,
                                const Eigen::MatrixXd& form, const Eigen::MatrixXd& b) {
  return product(context, a.transpose(), product(context, form, b));
}

[[gnu::noinline]] inline double inner_product(Index size, const double* x, const double* y) {
  return Eigen::VectorXd::Map(x, size).dot(Eigen::VectorXd::Map(y, size));
}

/// y += factor · x
[[gnu::noinline]] inline void add_times(Index size, double factor, const double* x, double* y) {
  Eigen::VectorXd::Map(y, size) += factor * Eigen::VectorXd::Map(x, size);
}

}  // namespace cheeger::detail
