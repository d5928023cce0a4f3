#pragma once

#include <type_traits>

#include <cheeger/detail/graph/matrix_view.hpp>

namespace cheeger::detail {

/// As `stored`, but a diagonal matrix, such as a lumped mass, stays sparse.
template <EigenMatrix Matrix>
decltype(auto) stored_symmetric(const Matrix& matrix) {
  using Plain = std::remove_cvref_t<decltype(matrix.derived())>;
  if constexpr (std::is_base_of_v<Eigen::DiagonalBase<Plain>, Plain>) {
    Eigen::SparseMatrix<double> sparse(matrix.rows(), matrix.rows());
    sparse.setIdentity();
    sparse.coeffs() = matrix.diagonal().template cast<double>();
    return sparse;
  } else {
    return stored(matrix);
  }
}

}  // namespace cheeger::detail
