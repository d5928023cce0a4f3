#pragma once

// From any Eigen matrix to a checked, symmetric one with entries of either sign.

#include <type_traits>

#include <cheeger/detail/graph/from_matrix.hpp>

namespace cheeger::detail {

struct SymmetricMatrix {
  RawRows off_diagonal;
  Buffer<double> diagonal;
};

template <EigenMatrix Matrix>
SymmetricMatrix symmetric_matrix(const Matrix& symmetric, const RunControl& run) {
  using Plain = std::remove_cvref_t<decltype(symmetric.derived())>;
  if constexpr (std::is_base_of_v<Eigen::DiagonalBase<Plain>, Plain>) {
    // Its value as a plain matrix would be dense.
    const Eigen::VectorXd diagonal = symmetric.diagonal().template cast<double>();
    Eigen::SparseMatrix<double> sparse(diagonal.size(), diagonal.size());
    sparse.setIdentity();
    sparse.coeffs() = diagonal;
    return symmetric_matrix(sparse, run);
  } else {
    const auto& matrix = stored(symmetric);
    SymmetricMatrix result{rows_from_matrix(Context(run), matrix, Signs::any),
                           Buffer<double>(matrix.rows(), 0)};
    for (Index i = 0; i < matrix.rows(); ++i) {
      for_each_stored(matrix, i,
                      [&](Index j, double value) { result.diagonal[i] += i == j ? value : 0; });
    }
    return result;
  }
}

}  // namespace cheeger::detail
