#pragma once

#include <Eigen/SparseCore>

/// A symmetric SciPy matrix in compressed form.
struct Arrays {
  int rows;
  const int* starts;
  const int* columns;
  const double* values;

  [[nodiscard]] Eigen::Map<const Eigen::SparseMatrix<double>> matrix() const {
    return {rows, rows, starts[rows], starts, columns, values};
  }
};
