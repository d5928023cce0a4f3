#pragma once

// From a dense matrix to a graph: which node each row and column is, and what the entries mean.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <cheeger/detail/io/graph_file.hpp>
#include <cheeger/detail/io/matrix_table.hpp>

namespace cheeger::detail {

/// The nodes of a matrix. Row i is node i.
struct MatrixNodes {
  NodeNames names;
  std::vector<Node> of_column;
};

/// `count` numbers if there are no names.
inline NodeNames names_of(const Cells& names, Index count, std::string_view line) {
  if (names.empty()) return NodeNames(count);
  for (Index i = 0; i < count; ++i) require(!names[i].empty(), line, " ", i + 1, " has no name");
  return NameIndex(NodeNames(names)).release();
}

/// Whether a column has a row's name, perhaps in another case or as R mends it: "Ann.Lee" or "X7".
inline bool names_row(const std::string& column, const std::string& row) {
  if (whole_value(row) >= 0) return column == 'X' + row || whole_value(row) == whole_value(column);
  return column_key(column) == column_key(row);
}

[[noreturn]] inline void refuse_two_modes(std::string_view cause, bool named,
                                          const ReadOptions& options) {
  fail(cause, "; ", two_mode_remedy(options), ", or ",
       named ? remedy(options, "format", "adjacency_table") + " to match rows to columns by name"
             : remedy(options, "format", "edge_list") + " if they are edges");
}

/// A cross table of edges lists only the sources down its side, and only the targets across.
inline MatrixNodes match_by_name(NamedMatrix& matrix, const ReadOptions& options) {
  const Index rows = matrix.values.rows();
  const Index columns = matrix.values.cols();
  NameIndex index(names_of(matrix.rows, rows, "row"));
  const std::vector<Node> of_column = index.add_all(names_of(matrix.columns, columns, "column"));
  const Index shared = rows + columns - index.size();
  if (shared == index.size()) return {index.release(), of_column};
  // Two kinds of node may well share numbers.
  const bool convincing = 2 * shared >= std::min(rows, columns) && !is_numeric(matrix.columns[0]);
  if (shared == 0 || (!convincing && options.format == GraphFormat::automatic)) {
    refuse_two_modes(
        message("a table of ", rows, " x ", columns, " numbers whose rows and columns share ",
                shared, " names is no plain adjacency matrix"),
        shared > 0, options);
  }
  matrix.warnings.push_back(message(index.size() - shared, " of the ", index.size(),
                                    " nodes have only a row or only a column."));
  return {index.release(), of_column};
}

inline MatrixNodes nodes_of_matrix(NamedMatrix& matrix, const ReadOptions& options) {
  const Index rows = matrix.values.rows();
  const Index columns = matrix.values.cols();
  std::vector<Node> in_order(columns);
  std::iota(in_order.begin(), in_order.end(), options.bipartite ? rows : 0);
  if (options.bipartite) {
    return {
        join_sides(names_of(matrix.rows, rows, "row"), names_of(matrix.columns, columns, "column")),
        in_order};
  }
  if (matrix.rows.empty() || matrix.columns.empty()) {
    if (rows != columns) {
      refuse_two_modes(message("a table of ", rows, " x ", columns,
                               " numbers is no adjacency matrix, which is square"),
                       false, options);
    }
    return {matrix.rows.empty() ? names_of(matrix.columns, rows, "column")
                                : names_of(matrix.rows, rows, "row"),
            in_order};
  }
  if (rows != columns) return match_by_name(matrix, options);
  // Numbers that only count name nothing, unless the other side has numbers to match them with.
  const bool both_numbers = is_numeric(matrix.rows[0]) && is_numeric(matrix.columns[0]);
  if (std::equal(matrix.columns.begin(), matrix.columns.end(), matrix.rows.begin(), names_row) ||
      (!both_numbers && is_numbering(matrix.columns))) {
    return {names_of(matrix.rows, rows, "row"), in_order};
  }
  if (!both_numbers && is_numbering(matrix.rows))
    return {names_of(matrix.columns, rows, "column"), in_order};
  return match_by_name(matrix, options);
}

/// The graph of a matrix, under the rule for direction that every file follows.
inline GraphFile graph_of_matrix(const Context& context, NamedMatrix matrix,
                                 const ReadOptions& options) {
  MatrixNodes nodes = nodes_of_matrix(matrix, options);
  const NumberRows& values = matrix.values;
  if (!matrix.first_negative.empty() && refuses_negative(options))
    fail(matrix.first_negative, negative_remedy(options));
  // Among distances 0 is the closest tie, unless it only fills the other triangle or a gap.
  const bool zeros_count =
      options.distances == true && !options.bipartite && values.rows() == values.cols();
  const auto is_entry = [&](Index i, Index j) {
    return values(i, j) != 0 || (zeros_count && values(j, i) == 0 && !std::signbit(values(i, j)));
  };
  std::vector<Index> starts(values.rows() + 1);
  for (Index i = 0; i < values.rows(); ++i) {
    starts[i + 1] = starts[i];
    for (Index j = 0; j < values.cols(); ++j) starts[i + 1] += is_entry(i, j) ? 1 : 0;
  }
  Arcs arcs = allocate_arcs(starts.back(), true);
  parallel_for(context, values.rows(), 1 + 8 * light_grain / (values.cols() + 1), [&](Index i) {
    for (Index j = 0, arc = starts[i]; j < values.cols(); ++j) {
      if (!is_entry(i, j)) continue;
      arcs.from[arc] = static_cast<Node>(i);
      arcs.to[arc] = nodes.of_column[j];
      arcs.weights[arc++] = values(i, j);
    }
  });
  return merge_arcs(context, std::move(arcs), std::move(nodes.names), GraphFormat::adjacency_table,
                    options, matrix);
}

}  // namespace cheeger::detail
