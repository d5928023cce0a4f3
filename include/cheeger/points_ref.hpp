#pragma once

/// @file
/// How a call takes a table of points.

#include <memory>
#include <type_traits>

#include <cheeger/types.hpp>

namespace cheeger {

/// A parameter that takes any dense Eigen matrix, map, block or expression, with a point in each
/// row. Stored `float` or `double` entries are read in place, in either storage order, so it must
/// not outlive the call. Anything else is computed once into a copy.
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

  /// The number of points.
  [[nodiscard]] Index rows() const { return rows_; }

  /// The number of coordinates of each.
  [[nodiscard]] Index cols() const { return cols_; }

  /// One coordinate. The indices are not checked.
  double operator()(Index row, Index column) const {
    const Index place = row * row_stride_ + column * column_stride_;
    return single_ ? static_cast<const float*>(data_)[place]
                   : static_cast<const double*>(data_)[place];
  }

 private:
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
  std::shared_ptr<const void> copy_;
};

}  // namespace cheeger
