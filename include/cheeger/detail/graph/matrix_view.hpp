#pragma once

// Any Eigen matrix behind one type, so that the code which checks and copies it is no template.

#include <algorithm>
#include <limits>
#include <type_traits>
#include <vector>

#include <cheeger/types.hpp>
// After types.hpp, which includes Eigen's core without its warnings.
#include <Eigen/SparseCore>

namespace cheeger::detail {

template <class M>
concept EigenMatrix = requires(const M& matrix) {
  typename M::Scalar;
  matrix.derived().rows();
};

template <class M>
concept DenseMatrix = std::is_base_of_v<Eigen::DenseBase<M>, M>;

template <class M>
concept StoredMatrix = std::is_base_of_v<Eigen::SparseCompressedBase<M>, M> ||
    (DenseMatrix<M> && (M::Flags & Eigen::DirectAccessBit) != 0);

/// The matrix itself if its entries can be read in place, and otherwise its value.
template <EigenMatrix M>
decltype(auto) stored(const M& matrix) {
  using Plain = std::remove_cvref_t<decltype(matrix.derived())>;
  using Scalar = std::remove_const_t<typename Plain::Scalar>;
  if constexpr (StoredMatrix<Plain>) {
    return matrix.derived();
  } else if constexpr (std::is_same_v<typename Eigen::internal::traits<Plain>::StorageKind,
                                      Eigen::Sparse>) {
    Eigen::SparseMatrix<Scalar, Eigen::ColMajor, typename Plain::StorageIndex> value;
    value = matrix.derived();
    return value;
  } else if constexpr (DenseMatrix<Plain>) {
    return typename Plain::PlainObject(matrix.derived());
  } else {
    return Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>(matrix.derived());
  }
}

/// Refers to a stored matrix, and reads it by lines: its rows or its columns, whichever are stored
/// together. Doubles with `int` indices are read in place.
class MatrixView {
 public:
  struct Line {
    const Node* indices;  ///< Null in a dense matrix.
    const double* values;
    Index size;
  };

  /// Where a line of other types is converted. Each thread needs its own.
  struct Scratch {
    std::vector<Node> indices;
    std::vector<double> values;
  };

  template <StoredMatrix M>
  MatrixView(const M& matrix)
      : rows(matrix.rows()),
        cols(matrix.cols()),
        dense(DenseMatrix<M>),
        row_major(M::IsRowMajor),
        single(std::is_same_v<typename M::Scalar, float>),
        matrix_(&matrix),
        read_(read<M>) {
    if constexpr (DenseMatrix<M>) {
      entries = rows * cols;
    } else {
      entries = matrix.nonZeros();
      if constexpr (std::is_same_v<typename M::Scalar, double> &&
                    std::is_same_v<typename M::StorageIndex, Node>) {
        if (matrix.isCompressed()) starts_ = matrix.outerIndexPtr();
        indices_ = matrix.innerIndexPtr();
        values_ = matrix.valuePtr();
      }
    }
  }

  /// In a square matrix.
  Line line(Index outer, Scratch& scratch) const {
    if (starts_ == nullptr) return read_(matrix_, outer, 0, rows, scratch);
    return {indices_ + starts_[outer], values_ + starts_[outer],
            starts_[outer + 1] - starts_[outer]};
  }

  /// Entries `begin` to `end` of a line of a dense matrix.
  const double* segment(Index outer, Index begin, Index end, Scratch& scratch) const {
    return read_(matrix_, outer, begin, end, scratch).values;
  }

  Index rows;
  Index cols;
  Index entries = 0;
  bool dense;
  bool row_major;
  bool single;  ///< Its entries are floats.

 private:
  template <class Scalar>
  static const double* as_doubles(const Scalar* values, Index size, Index stride,
                                  Scratch& scratch) {
    if constexpr (std::is_same_v<Scalar, double>) {
      if (stride == 1) return values;
    }
    scratch.values.resize(size);
    for (Index i = 0; i < size; ++i) scratch.values[i] = static_cast<double>(values[i * stride]);
    return scratch.values.data();
  }

  template <class Stored>
  static const Node* as_nodes(const Stored* indices, Index size, Scratch& scratch) {
    if constexpr (std::is_same_v<Stored, Node>) {
      return indices;
    } else {
      using Limits = std::numeric_limits<Node>;
      scratch.indices.resize(size);
      for (Index i = 0; i < size; ++i) {
        scratch.indices[i] =
            static_cast<Node>(std::clamp<Index>(indices[i], Limits::min(), Limits::max()));
      }
      return scratch.indices.data();
    }
  }

  template <class M>
  static Line read(const void* erased, Index outer, Index begin, Index end, Scratch& scratch) {
    const M& matrix = *static_cast<const M*>(erased);
    if constexpr (DenseMatrix<M>) {
      const Index stride = matrix.innerStride();
      const auto* const first = matrix.data() + outer * matrix.outerStride() + begin * stride;
      return {nullptr, as_doubles(first, end - begin, stride, scratch), end - begin};
    } else {
      const auto* const starts = matrix.outerIndexPtr();  // A sparse vector has none.
      const Index first = starts == nullptr ? 0 : starts[outer];
      const Index size = starts == nullptr       ? matrix.nonZeros()
                         : matrix.isCompressed() ? starts[outer + 1] - first
                                                 : matrix.innerNonZeroPtr()[outer];
      return {as_nodes(matrix.innerIndexPtr() + first, size, scratch),
              as_doubles(matrix.valuePtr() + first, size, 1, scratch), size};
    }
  }

  const void* matrix_;
  Line (*read_)(const void*, Index, Index, Index, Scratch&);
  // The arrays of the usual sparse matrix, whose lines are too short for a call each.
  const Node* starts_ = nullptr;
  const Node* indices_ = nullptr;
  const double* values_ = nullptr;
};

}  // namespace cheeger::detail
