#pragma once

// A block of vectors whose precision is chosen at run time.

#include <algorithm>
#include <type_traits>
#include <utility>

#include <cheeger/detail/core/block.hpp>
#include <cheeger/detail/core/parallel.hpp>

namespace cheeger::detail {

enum class Precision { single, full };

class Vectors {
 public:
  Vectors() = default;

  /// Uninitialized, with `block_width(columns)` columns.
  [[gnu::noinline]] Vectors(Index rows, Index columns, Precision precision)
      : precision_(precision),
        single_(precision == Precision::single ? rows : 0, columns),
        full_(precision == Precision::full ? rows : 0, columns) {}

  /// As much of a matrix as fits, padded with zeros.
  [[gnu::noinline]] Vectors(const Eigen::MatrixXd& matrix, Index rows, Index columns,
                            Precision precision)
      : Vectors(rows, columns, precision) {
    for (Index i = 0; i < rows; ++i) {
      for (Index c = 0; c < width(); ++c) {
        set(i, c, i < matrix.rows() && c < matrix.cols() ? matrix(i, c) : 0);
      }
    }
  }

  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] bool in_float() const { return precision_ == Precision::single; }
  [[nodiscard]] Index rows() const { return in_float() ? single_.rows() : full_.rows(); }
  [[nodiscard]] Index width() const { return full_.width(); }
  [[nodiscard]] Index grain() const { return full_.grain(); }

  [[nodiscard]] Vectors with_rows(Index rows) const { return {rows, width(), precision_}; }

  /// Room for a chunk's rows alone, which stays in cache. They keep their numbers.
  [[nodiscard]] Vectors for_chunk(Chunk chunk) const {
    Vectors part = with_rows(chunk.end - chunk.begin);
    part.first_row_ = chunk.begin;
    return part;
  }

  [[gnu::noinline]] void resize_rows(Index rows) {
    in_float() ? single_.resize_rows(rows) : full_.resize_rows(rows);
  }

  [[nodiscard]] double at(Index i, Index c) const {
    return in_float() ? row<float>(i)[c] : row<double>(i)[c];
  }

  void set(Index i, Index c, double value) {
    if (in_float()) {
      row<float>(i)[c] = static_cast<float>(value);
    } else {
      row<double>(i)[c] = value;
    }
  }

  [[nodiscard, gnu::noinline]] Eigen::MatrixXd left_columns(Index count) const {
    Eigen::MatrixXd matrix(rows(), count);
    for (Index i = 0; i < rows(); ++i) {
      for (Index c = 0; c < count; ++c) matrix(i, c) = at(i, c);
    }
    return matrix;
  }

  /// Calls `work(T{})` with this block's scalar type, in which `row` may then be asked for.
  template <class Work>
  CHEEGER_INLINE void in_precision(const Work& work) const {
    in_float() ? work(float{}) : work(double{});
  }

  template <class T>
  [[nodiscard]] const T* row(Index i) const {
    if constexpr (std::is_same_v<T, float>) {
      return single_.row(i - first_row_);
    } else {
      return full_.row(i - first_row_);
    }
  }

  template <class T>
  [[nodiscard]] T* row(Index i) {
    return const_cast<T*>(std::as_const(*this).row<T>(i));
  }

 private:
  Precision precision_ = Precision::full;
  Block<float> single_;
  Block<double> full_;
  Index first_row_ = 0;
};

/// Numbers in a block's precision.
class Numbers {
 public:
  Numbers() = default;

  /// Uninitialized.
  Numbers(Index size, Precision precision) : own_(chunk_count(size, 4), 4, precision) {}

  /// A view of `values` if they have that precision, and otherwise a copy.
  template <class Range>
  Numbers(const Context& context, const Range& values, Precision precision) {
    hold(context, values.data(), std::ssize(values), precision);
  }

  /// Null if there are none.
  template <class T>
  [[nodiscard]] const T* data() const {
    return own_.rows() > 0 ? own_.row<T>(0) : static_cast<const T*>(view_);
  }

  /// Calls `fill(chunk, numbers)` for chunks of the items.
  template <class Fill>
  void fill(const Context& context, Index items, Index grain, const Fill& fill) {
    parallel_chunks(context, items, grain, [&](Chunk chunk) {
      own_.in_precision([&]<class T>(T) { fill(chunk, own_.row<T>(0)); });
    });
  }

 private:
  template <class From>
  [[gnu::noinline]] void hold(const Context& context, const From* values, Index size,
                              Precision precision) {
    if (size == 0) return;
    view_ = values;
    if (std::is_same_v<From, float> == (precision == Precision::single)) return;
    *this = Numbers(size, precision);
    fill(context, size, 8 * light_grain, [&](Chunk chunk, auto* copy) {
      std::copy(values + chunk.begin, values + chunk.end, copy + chunk.begin);
    });
  }

  const void* view_ = nullptr;
  Vectors own_;
};

}  // namespace cheeger::detail
