#pragma once

/// @file
/// How a call takes a table of points.

#include <algorithm>
#include <memory>
#include <type_traits>

#include <cheeger/detail/core/errors.hpp>
#include <cheeger/types.hpp>
// After types.hpp, which includes Eigen's core without its warnings.
#include <Eigen/SparseCore>

namespace cheeger {

/// A sparse matrix that is stored row by row.
using SparseRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// A parameter that takes any Eigen matrix, map, block or expression, with a point in each row.
/// Dense `float` or `double` entries in either storage order are read in place, and so are
/// compressed `SparseRows`, so it must not outlive the call. Anything else is computed once into a
/// copy, which is sparse if the matrix is.
class PointsRef {
 public:
  /// Implicit, so that a call takes the matrix itself.
  template <class Derived>
  PointsRef(const Eigen::DenseBase<Derived>& points) : rows_(points.rows()), cols_(points.cols()) {
    using Scalar = std::remove_const_t<typename Derived::Scalar>;
    if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0 &&
                  (std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>)) {
      refer_to(points.derived());
    } else {
      using Real = std::conditional_t<std::is_same_v<Scalar, float> || sizeof(Scalar) <= 2,  //
                                      float, double>;
      const auto copy = std::make_shared<RowMatrix<Real>>(points.derived().template cast<Real>());
      refer_to(*copy);
      copy_ = copy;
    }
  }

  /// The same for a sparse matrix.
  /// @throws InputError if the columns of a row do not rise, as they may not in a map.
  template <class Derived>
  PointsRef(const Eigen::SparseMatrixBase<Derived>& points)
      : rows_(points.rows()), cols_(points.cols()) {
    if constexpr (std::is_base_of_v<Eigen::SparseCompressedBase<Derived>, Derived> &&
                  std::is_same_v<typename Derived::Scalar, double> &&
                  std::is_same_v<typename Derived::StorageIndex, Node> && Derived::IsRowMajor) {
      if (points.derived().isCompressed() && points.derived().outerIndexPtr() != nullptr) {
        refer_to_sparse(points.derived());
        return;
      }
    }
    const auto copy = std::make_shared<SparseRows>(points.derived().template cast<double>());
    copy->makeCompressed();
    refer_to_sparse(*copy);
    copy_ = copy;
  }

  /// The number of points.
  [[nodiscard]] Index rows() const { return rows_; }

  /// The number of coordinates of each.
  [[nodiscard]] Index cols() const { return cols_; }

  /// One coordinate. The indices are not checked.
  double operator()(Index row, Index column) const {
    if (is_sparse()) [[unlikely]]
      return sparse_entry(row, column);
    const Index place = row * row_stride_ + column * column_stride_;
    return single_ ? static_cast<const float*>(data_)[place]
                   : static_cast<const double*>(data_)[place];
  }

  /// Whether it refers to a sparse matrix.
  [[nodiscard]] bool is_sparse() const { return starts_ != nullptr; }

  /// Whether it is sparse and stores under half of its entries. Any other table counts as dense.
  [[nodiscard]] bool is_mostly_zeros() const {
    return is_sparse() && 2 * Index{starts_[rows_] - starts_[0]} < rows_ * cols_;
  }

  /// Calls `visit(column, value)` for each entry that a row stores, from left to right.
  template <class Visit>
  void for_each_entry(Index row, const Visit& visit) const {
    const Index end = is_sparse() ? starts_[row + 1] : cols_;
    for (Index at = is_sparse() ? starts_[row] : 0; at < end; ++at) {
      visit(is_sparse() ? columns_[at] : at,
            is_sparse() ? static_cast<const double*>(data_)[at] : (*this)(row, at));
    }
  }

 private:
  template <class Stored>
  void refer_to_sparse(const Stored& stored) {
    data_ = stored.valuePtr();
    starts_ = stored.outerIndexPtr();
    columns_ = stored.innerIndexPtr();
    for (Index row = 0; row < rows_; ++row) {
      Index last = -1;
      for_each_entry(row, [&](Index column, double /*value*/) {
        detail::require(column > last && column < cols_, "the columns of row ", row,
                        " must rise from 0 to at most ", cols_ - 1, ", with no repeats");
        last = column;
      });
    }
  }

  [[nodiscard, gnu::noinline, gnu::pure]] double sparse_entry(Index row, Index column) const {
    const Node* const end = columns_ + starts_[row + 1];
    const Node* const at = std::lower_bound(columns_ + starts_[row], end, column);
    return at != end && *at == column ? static_cast<const double*>(data_)[at - columns_] : 0;
  }

  template <class Stored>
  void refer_to(const Stored& stored) {
    data_ = stored.data();
    single_ = sizeof(typename Stored::Scalar) == sizeof(float);
    row_stride_ = stored.rowStride();
    column_stride_ = stored.colStride();
  }

  Index rows_;
  Index cols_;
  const void* data_ = nullptr;
  bool single_ = false;
  Index row_stride_ = 0;
  Index column_stride_ = 0;
  const Node* starts_ = nullptr;
  const Node* columns_ = nullptr;
  std::shared_ptr<const void> copy_;
};

}  // namespace cheeger
