// Shrinks the profile of a sparse matrix, which is the memory that a skyline solver needs for it.

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

#include <cheeger/cheeger.hpp>

namespace {

/// The entries from each column's first nonzero down to the diagonal.
long profile(const Eigen::SparseMatrix<double>& matrix) {
  long sum = 0;
  for (long column = 0; column < matrix.cols(); ++column) {
    long first = column;
    for (Eigen::SparseMatrix<double>::InnerIterator entry(matrix, column); entry; ++entry)
      first = std::min<long>(first, entry.row());
    sum += column - first;
  }
  return sum;
}

/// Row and column `order[i]` become row and column i.
Eigen::SparseMatrix<double> reordered(const Eigen::SparseMatrix<double>& matrix,
                                      const std::vector<cheeger::Node>& order) {
  const Eigen::PermutationMatrix<Eigen::Dynamic> from(
      Eigen::VectorXi::Map(order.data(), matrix.rows()));
  return from.transpose() * matrix * from;
}

}  // namespace

int main() {
  // The matrix of a beam, with its nodes in no order.
  const auto beam = cheeger::laplacian_matrix(cheeger::grid_graph({120, 8, 6}));
  std::vector<cheeger::Node> shuffled(beam.rows());
  std::iota(shuffled.begin(), shuffled.end(), 0);
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
  const auto matrix = reordered(beam, shuffled);

  const auto order = cheeger::spectral_ordering(matrix.cwiseAbs());

  const long before = profile(matrix);
  const long after = profile(reordered(matrix, order));
  std::cout << "profile: " << before << " entries before, " << after << " after\n";
  return 20 * after < before ? 0 : 1;
}
