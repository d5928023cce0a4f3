#pragma once

// Numbers, words and arrays, from Python and back.

#include <algorithm>
#include <array>
#include <concepts>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nanobind/eigen/dense.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cheeger/io/io.hpp>
#include <cheeger/points.hpp>

#include "cli/words.hpp"

namespace binding {

namespace nb = nanobind;
using cheeger::Index;
using cli::message;

/// What Python calls the enumerators, in their order.
constexpr auto words_for(cheeger::Rounding) { return std::array{"kmeans", "pivoted_qr"}; }
constexpr auto words_for(cheeger::Objective) { return std::array{"conductance", "sparsity"}; }
constexpr auto words_for(cheeger::Metric) {
  return std::array{"euclidean", "cosine", "precomputed", "automatic"};
}
constexpr auto words_for(cheeger::Negative) { return std::array{"refuse", "drop", "absolute"}; }
constexpr auto words_for(cheeger::ClusterScore) {
  return std::array{"normalized_cut", "modularity"};
}
constexpr auto words_for(cheeger::Laplacian) {
  return std::array{"normalized", "combinatorial", "random_walk"};
}
constexpr auto words_for(cheeger::Search) {
  return std::array{"automatic", "tree", "exact", "approximate"};
}
constexpr auto words_for(cheeger::Engine) {
  return std::array{"automatic",  "dense",        "chebyshev",
                    "multilevel", "shift_invert", "preconditioned"};
}
constexpr auto words_for(cheeger::GraphFormat) {
  return std::array{"automatic",       "edge_list", "matrix_market", "metis",
                    "adjacency_table", "gml",       "pajek",         "graphml"};
}

template <class T>
concept Enumeration = std::is_enum_v<T>;

template <class T>
concept WholeNumber = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

[[noreturn]] inline void refuse(const char* name, nb::handle given, std::string_view expected) {
  constexpr Index longest = 60;
  throw cheeger::InputError(message(name, " is ", cli::printable(nb::repr(given).c_str(), longest),
                                    "; it must be ", expected));
}

template <class T>
void assign(const char* name, nb::handle given, T& value) {
  if (nb::try_cast(given, value)) return;
  refuse(name, given,
         std::same_as<T, double>                     ? "a number"
         : std::same_as<T, std::string>              ? "a string"
         : std::same_as<T, std::vector<std::string>> ? "a list of strings"
                                                     : "an array of numbers, of the right shape");
}

template <WholeNumber T>
void assign(const char* name, nb::handle given, T& value) {
  // nanobind's own conversion would take "3" and cut NumPy's 2.5 down to 2.
  const nb::object whole = nb::steal(PyNumber_Index(given.ptr()));
  if (!whole.is_valid()) {
    PyErr_Clear();
    refuse(name, given, "a whole number");
  }
  if (nb::try_cast(whole, value)) return;
  using Limits = std::numeric_limits<T>;
  refuse(name, given,
         whole > nb::int_(0) ? message("at most ", Limits::max()) : std::string("0 or more"));
}

inline void assign(const char* name, nb::handle given, bool& value) {
  value = static_cast<bool>(nb::bool_(given));
  if (!given.equal(nb::bool_(value))) refuse(name, given, "True or False");
}

inline void assign(const char* name, nb::handle given, char& value) {
  std::string text;
  if (!nb::try_cast(given, text) || text.size() != 1) refuse(name, given, "one ASCII character");
  value = text.front();
}

template <Enumeration T>
void assign(const char* name, nb::handle given, T& value) {
  std::string word;
  nb::try_cast(given, word);
  constexpr auto words = words_for(T{});
  const auto found = std::find(words.begin(), words.end(), word);
  value = static_cast<T>(found - words.begin());
  if (found != words.end()) return;
  std::string choices;
  for (const char* const choice : words) choices += message(choices.empty() ? "'" : "', '", choice);
  refuse(name, given, "one of " + choices + "'");
}

inline void assign(const char* name, nb::handle given, std::vector<cheeger::Node>& nodes) {
  nb::ndarray<const cheeger::Node, nb::ndim<1>, nb::c_contig> array;
  assign(name, given, array);
  nodes.assign(array.data(), array.data() + array.size());
}

template <class T>
void assign(const char* name, nb::handle given, std::optional<T>& value) {
  if (!given.is_none()) assign(name, given, value.emplace());
}

/// The argument `name` as a T.
/// @throws InputError that says what it must be.
template <class T>
T as(const char* name, nb::handle given) {
  T value{};
  assign(name, given, value);
  return value;
}

/// Moves a value to Python. The memory of a matrix or a vector becomes that of the array.
template <class T>
nb::object exported(T& value) {
  return nb::cast(std::move(value));
}

template <Enumeration T>
nb::object exported(T& value) {
  return nb::str(words_for(value).at(static_cast<std::size_t>(value)));
}

/// Hands an object to Python's reference counting, for arrays that point into it.
template <class T>
nb::capsule owner_of(std::unique_ptr<T> object) {
  return {object.release(), [](void* owned) noexcept { delete static_cast<T*>(owned); }};
}

template <class T>
nb::object array_in(const nb::capsule& owner, T* data, Index size) {
  return nb::ndarray<nb::numpy, T>(data, {static_cast<std::size_t>(size)}, owner).cast();
}

template <WholeNumber T>
nb::object exported(std::vector<T>& values) {
  auto kept = std::make_unique<std::vector<T>>(std::move(values));
  std::vector<T>& numbers = *kept;
  return array_in(owner_of(std::move(kept)), numbers.data(), std::ssize(numbers));
}

/// The values, the indices and the starts of the rows or columns, as SciPy takes them.
template <int order>
nb::tuple exported(Eigen::SparseMatrix<double, order>& matrix) {
  auto kept = std::make_unique<Eigen::SparseMatrix<double, order>>();
  auto& lines = *kept;
  lines.swap(matrix);
  lines.makeCompressed();
  const nb::capsule owner = owner_of(std::move(kept));
  return nb::make_tuple(array_in(owner, lines.valuePtr(), lines.nonZeros()),
                        array_in(owner, lines.innerIndexPtr(), lines.nonZeros()),
                        array_in(owner, lines.outerIndexPtr(), lines.outerSize() + 1));
}

/// An array, or the compressed rows and the shape.
inline nb::object exported(cheeger::PointTable& table) {
  if (table.sparse.rows() == 0) return exported(table.points);
  const nb::tuple shape = nb::make_tuple(table.sparse.rows(), table.sparse.cols());
  return nb::make_tuple(exported(table.sparse), shape);
}

/// A file's bytes need not be UTF-8. Those that are not come out as `\xe9`, so names stay distinct.
inline nb::str text_of(std::string_view bytes) {
  PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

inline nb::list exported(std::vector<std::string>& lines) {
  nb::list list;
  for (const std::string& line : lines) list.append(text_of(line));
  return list;
}

}  // namespace binding
