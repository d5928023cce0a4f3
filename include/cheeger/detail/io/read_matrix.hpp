#pragma once

// A symmetric matrix as it stands, with its diagonal and its signs.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <Eigen/SparseCore>

#include <cheeger/detail/io/adjacency_table.hpp>
#include <cheeger/detail/io/formats.hpp>
#include <cheeger/detail/io/matrix_market.hpp>
#include <cheeger/detail/io/npy.hpp>

namespace cheeger::detail {

using Triplets = std::vector<Eigen::Triplet<double>>;

/// Completes one triangle, and gives mirror entries that differ by rounding their mean. One column
/// is a diagonal, as a lumped mass matrix is saved.
inline void set_symmetric(MatrixFile& file, Triplets entries, Index rows, Index columns) {
  using Sparse = Eigen::SparseMatrix<double>;
  constexpr double rounding = 1e-4;  // That of a mirrored edge.
  require(rows == columns || columns == 1, "the matrix must be square, and this one is ", rows,
          " x ", columns);
  require<LimitError>(entries.size() < std::numeric_limits<int>::max() / 2,
                      "a matrix may have 2^30 entries");
  if (columns == 1) {
    for (auto& entry : entries) entry = {entry.row(), entry.row(), entry.value()};
  }
  std::erase_if(entries, [](const auto& entry) { return entry.value() == 0; });
  const auto any = [&](auto lies) { return std::any_of(entries.begin(), entries.end(), lies); };
  const bool above = any([](const auto& entry) { return entry.row() < entry.col(); });
  const bool below = any([](const auto& entry) { return entry.row() > entry.col(); });
  if (above != below) {
    file.notes.emplace_back("The file holds one triangle, which was mirrored.");
    for (std::size_t i = 0, given = entries.size(); i < given; ++i) {
      const auto entry = entries[i];
      if (entry.row() != entry.col()) entries.emplace_back(entry.col(), entry.row(), entry.value());
    }
  }
  Sparse matrix(rows, rows);
  matrix.setFromTriplets(entries.begin(), entries.end());
  Eigen::VectorXd largest = Eigen::VectorXd::Zero(rows);
  for (Index j = 0; j < rows; ++j) {
    for (Sparse::InnerIterator entry(matrix, j); entry; ++entry) {
      if (!is_finite(entry.value()))
        fail("the repeats of entry (", entry.row() + 1, ", ", j + 1, ") overflow when added");
      // A penalty on the diagonal must not hide an asymmetry beside it.
      if (entry.row() != j) largest[j] = std::max(largest[j], std::abs(entry.value()));
    }
  }
  for (Index j = 0; j < rows; ++j) {
    for (Sparse::InnerIterator entry(matrix, j); entry; ++entry) {
      const Index i = entry.row();
      const double mirror = matrix.coeff(j, i);
      if (std::abs(entry.value() - mirror) <= rounding * std::max(largest[i], largest[j])) continue;
      fail("the matrix is not symmetric: entry (", i + 1, ", ", j + 1, ") is ", entry.value(),
           " and entry (", j + 1, ", ", i + 1, ") is ", mirror);
    }
  }
  file.matrix = 0.5 * matrix + 0.5 * Sparse(matrix.transpose());
}

inline MatrixFile matrix_of_table(NamedMatrix table, const ReadOptions& options) {
  const NumberRows& values = table.values;
  require(values.rows() == values.cols() || values.cols() == 1,
          "the matrix must be square, and this one is ", values.rows(), " x ", values.cols());
  MatrixNodes nodes = values.cols() == 1
                          ? MatrixNodes{names_of(table.rows, values.rows(), "row"), {0}}
                          : nodes_of_matrix(table, options);
  require(nodes.names.size() == values.rows(), "the rows and the columns have different names");
  Triplets entries;
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) {
      if (values(i, j) != 0) entries.emplace_back(i, nodes.of_column[j], values(i, j));
    }
  }
  MatrixFile file{table, {}, std::move(nodes.names)};
  set_symmetric(file, std::move(entries), values.rows(), values.cols());
  return file;
}

inline MatrixFile read_any_matrix(const Context& context, const Source& source,
                                  const ReadOptions& options) {
  const GraphFormat format = options.format;
  require(format == GraphFormat::automatic || format == GraphFormat::adjacency_table ||
              format == GraphFormat::matrix_market,
          remedy(options, "format"), " gives a format that holds no matrix");
  if (is_npy(source.bytes())) {
    accept_only(options, 0, "a .npy matrix");
    require(format != GraphFormat::matrix_market, "this is a .npy array, and not Matrix Market");
    return matrix_of_table({{}, read_npy(context, source.bytes(), false)}, options);
  }
  const std::string_view text = text_of(source);
  if (!is_matrix_market(source, text, options)) {
    accept_only(options, for_tables | for_missing_values, "a matrix");
    const std::string_view opening =
        format == GraphFormat::automatic ? format_by_opening(text) : "";
    require(opening.empty(), "this is ", opening, ", and no matrix");
    return matrix_of_table(read_matrix_table(context, sample_table(text, options), options),
                           options);
  }
  accept_only(options, 0, "a matrix in Matrix Market");
  const MatrixEntries read = read_signed_entries(context, text, options);
  Triplets entries;
  read.for_each([&](Index i, Index j, double value) { entries.emplace_back(i, j, value); });
  MatrixFile file{{}, {}, NodeNames(read.header.rows)};
  set_symmetric(file, std::move(entries), read.header.rows, read.header.columns);
  return file;
}

}  // namespace cheeger::detail
