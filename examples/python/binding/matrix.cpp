#include "matrix.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace binding {
namespace {

template <class T>
bool is_vector_of(const Array& array) {
  return array.dtype() == nb::dtype<T>() && array.ndim() == 1 &&
         (array.size() < 2 || array.stride(0) == 1);
}

template <class T>
const T* data_of(const Array& array) {
  return static_cast<const T*>(array.data());
}

}  // namespace

template <class Real, int order>
void Matrix::map_dense() {
  const int outer = order == Eigen::RowMajor ? 0 : 1;
  map_.emplace(std::in_place_type<Dense<Real, order>>, data_of<Real>(values_), values_.shape(0),
               values_.shape(1), nb::DStride(values_.stride(outer), values_.stride(1 - outer)));
}

/// SciPy lets a program set the three arrays to anything. The library checks the indices.
template <class Real, int order, class Integer>
void Matrix::map_sparse(Index rows, Index columns) {
  const Index lines = order == Eigen::RowMajor ? rows : columns;
  const auto* const starts = data_of<Integer>(starts_);
  if (!is_vector_of<Real>(values_) || !is_vector_of<Integer>(indices_) ||
      !is_vector_of<Integer>(starts_) || std::cmp_not_equal(starts_.size(), lines + 1) ||
      starts[0] != 0 || !std::is_sorted(starts, starts + lines + 1) ||
      std::cmp_greater(starts[lines], std::min(values_.size(), indices_.size()))) {
    throw cheeger::InputError(
        "the sparse matrix is damaged: its indptr, indices and data do not fit together");
  }
  map_.emplace(std::in_place_type<Sparse<Real, order, Integer>>, rows, columns, starts[lines],
               starts, data_of<Integer>(indices_), data_of<Real>(values_));
}

template <class Real>
void Matrix::map(nb::handle given) {
  using Eigen::ColMajor;
  using Eigen::RowMajor;
  if (!starts_.is_valid()) {
    const bool by_rows = values_.stride(0) >= values_.stride(1);
    return by_rows ? map_dense<Real, RowMajor>() : map_dense<Real, ColMajor>();
  }
  const auto rows = nb::cast<Index>(given.attr("shape")[0]);
  const auto columns = nb::cast<Index>(given.attr("shape")[1]);
  const bool by_rows = nb::cast<std::string>(given.attr("format")) == "csr";
  if (starts_.dtype() == nb::dtype<std::int32_t>()) {
    return by_rows ? map_sparse<Real, RowMajor, std::int32_t>(rows, columns)
                   : map_sparse<Real, ColMajor, std::int32_t>(rows, columns);
  }
  return by_rows ? map_sparse<Real, RowMajor, std::int64_t>(rows, columns)
                 : map_sparse<Real, ColMajor, std::int64_t>(rows, columns);
}

Matrix::Matrix(nb::handle given) {
  if (nb::hasattr(given, "indptr")) {
    values_ = as<Array>("data", given.attr("data"));
    indices_ = as<Array>("indices", given.attr("indices"));
    starts_ = as<Array>("indptr", given.attr("indptr"));
  } else {
    values_ = as<Array>("the matrix", given);
    if (values_.ndim() != 2) refuse("the matrix", given, "two-dimensional");
  }
  if (values_.dtype() == nb::dtype<float>()) {
    map<float>(given);
  } else if (values_.dtype() == nb::dtype<double>()) {
    map<double>(given);
  } else {
    refuse("the matrix", given, "of float32 or float64");
  }
}

Adjacency::Adjacency(nb::handle given) {
  if (nb::isinstance<cheeger::Graph>(given)) {
    graph_ = nb::cast<const cheeger::Graph&>(given);
  } else {
    matrix_.emplace(given);
  }
}

Adjacency::operator cheeger::GraphRef() const {
  if (!matrix_) return graph_;
  return matrix_->visit([](const auto& map) { return cheeger::GraphRef(map); });
}

Points::operator cheeger::PointsRef() const {
  return visit([]<class Map>(const Map& map) -> cheeger::PointsRef {
    // The library would convert other sparse matrices without checking their indices.
    if constexpr (std::is_base_of_v<Eigen::DenseBase<Map>, Map> ||
                  std::is_same_v<Map, Eigen::Map<const cheeger::SparseRows>>) {
      return map;
    } else {
      throw cheeger::InputError("sparse points must be compressed rows of float64 and int32");
    }
  });
}

}  // namespace binding
