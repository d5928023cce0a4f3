#pragma once

// NumPy's and SciPy's matrices as Eigen maps of their own memory. The Python side has converted
// whatever has another type or format.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>

#include "values.hpp"

namespace binding {

using Array = nb::ndarray<nb::ro, nb::device::cpu>;

/// A two-dimensional array, or a SciPy matrix by compressed rows or columns, of `float` or
/// `double`.
class Matrix {
 public:
  explicit Matrix(nb::handle given);

  /// Calls `use` with the Eigen map, which lives as long as this object. It needs no GIL.
  template <class Use>
  [[nodiscard]] auto visit(const Use& use) const {
    return std::visit(use, *map_);
  }

 private:
  template <class Real, int order>
  using Dense = Eigen::Map<const Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, order>,
                           Eigen::Unaligned, nb::DStride>;
  template <class Real, int order, class Integer>
  using Sparse = Eigen::Map<const Eigen::SparseMatrix<Real, order, Integer>>;

  template <class Real, int order>
  void map_dense();
  template <class Real, int order, class Integer>
  void map_sparse(Index rows, Index columns);
  template <class Real>
  void map(nb::handle given);

  template <class... Reals>
  using AnyMap = std::variant<Dense<Reals, Eigen::RowMajor>..., Dense<Reals, Eigen::ColMajor>...,
                              Sparse<Reals, Eigen::RowMajor, std::int32_t>...,
                              Sparse<Reals, Eigen::ColMajor, std::int32_t>...,
                              Sparse<Reals, Eigen::RowMajor, std::int64_t>...,
                              Sparse<Reals, Eigen::ColMajor, std::int64_t>...>;

  Array values_;
  Array indices_;
  Array starts_;
  std::optional<AnyMap<float, double>> map_;
};

/// An argument that is a graph or its adjacency matrix.
class Adjacency {
 public:
  explicit Adjacency(nb::handle given);

  operator cheeger::GraphRef() const;

 private:
  cheeger::Graph graph_;
  std::optional<Matrix> matrix_;
};

/// An argument that is a table of points.
class Points : Matrix {
 public:
  using Matrix::Matrix;

  operator cheeger::PointsRef() const;
};

}  // namespace binding
