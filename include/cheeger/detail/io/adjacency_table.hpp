#pragma once

// A dense adjacency matrix as a table, with names above it, beside it, both or neither.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <cheeger/detail/io/graph_file.hpp>
#include <cheeger/detail/io/number_table.hpp>

namespace cheeger::detail {

/// The row whose cells, after any corner, are the names that the rows below it start with.
inline std::optional<Index> find_row_of_names(const Sample& sample) {
  const auto& rows = sample.rows;
  for (Index index = 0; index < std::min(std::ssize(rows) - 2, longest_title); ++index) {
    const SampleRow& top = rows[index];
    const Index below = std::ssize(rows) - index - 1;
    const Index corner = top.size() + 1 - rows[index + 1].size();
    if (corner < 0 || corner > 1 || top.size() - corner < below) continue;
    // A symmetric matrix's first row matches its first column too, but starts with a number.
    bool match = corner == 0 || !is_numeric(top[0]);
    for (Index i = 0; i < below && match; ++i) match = top[corner + i] == rows[index + 1 + i][0];
    if (match && sample.numeric(1) && sample.numeric(2)) return index;
  }
  return std::nullopt;
}

/// Whether a table is a matrix, and not an edge list with a few columns of numbers.
inline bool looks_like_matrix(const Sample& sample) {
  if (find_row_of_names(sample)) return true;
  const Index n = sample.width;
  for (Index column = 1; column < std::min<Index>(n, 8); ++column) {
    if (!sample.numeric(column)) return false;
  }
  if (n >= 5) return true;
  // A few rows of a few numbers could be either, so ask for a matrix's patterns.
  const Index side = sample.numeric(0) ? n : n - 1;
  const Index first = std::ssize(sample.rows) - side;
  if (side < 3 || first < 0 || (first > 0 && sample.rows[first - 1].all_numeric())) return false;
  const auto at = [&](Index i, Index j) { return sample.rows[first + i][n - side + j]; };
  const auto alike = [](std::string_view a, std::string_view b) {
    const auto x = plain_number(a);
    const auto y = plain_number(b);
    // Whole numbers may be the names of nodes.
    return a == b || (x && y && std::min(whole_number(a), whole_number(b)) < 0 &&
                      std::abs(*x - *y) <= 1e-6 * std::abs(*x));
  };
  bool symmetric = true;
  bool upper = true;
  bool lower = true;
  for (Index i = 0; i < side; ++i) {
    if (!alike(at(i, i), at(0, 0))) return false;
    for (Index j = 0; j < i; ++j) {
      symmetric = symmetric && alike(at(i, j), at(j, i));
      upper = upper && at(i, j) == at(0, 0);
      lower = lower && at(j, i) == at(0, 0);
    }
  }
  return symmetric || (plain_number(at(0, 0)) == 0.0 && (upper || lower || n == 4));
}

/// The graph of a square matrix, under the rule for direction that every file follows.
inline GraphFile graph_of_matrix(const Context& context, const NumberRows& matrix,
                                 NodeNames names) {
  const Index n = matrix.rows();
  std::vector<Index> starts(n + 1);
  for (Index i = 0; i < n; ++i) starts[i + 1] = starts[i] + (matrix.row(i).array() != 0).count();
  Arcs arcs = allocate_arcs(starts[n], true);
  parallel_for(context, n, 1 + 8 * light_grain / (n + 1), [&](Index i) {
    for (Index j = 0, arc = starts[i]; j < n; ++j) {
      if (matrix(i, j) == 0) continue;
      require(is_weight(matrix(i, j)), "entry (", i + 1, ", ", j + 1, ") is ", matrix(i, j),
              ": a weight must be finite and not negative");
      arcs.from[arc] = static_cast<Node>(i);
      arcs.to[arc] = static_cast<Node>(j);
      arcs.weights[arc++] = matrix(i, j);
    }
  });
  const ArcTally tally = tally_arcs(context, arcs);
  return merge_arcs(context, std::move(arcs), tally, std::move(names),
                    GraphFormat::adjacency_table);
}

inline void require_square(Index rows, Index columns) {
  require(rows == columns, "a table of ", rows, " x ", columns,
          " numbers is no adjacency matrix, which is square; pass --points if the rows are points, "
          "or --format edges if they are edges");
}

inline GraphFile read_adjacency_table(const Context& context, Sample sample,
                                      const ReadOptions& options) {
  const auto row_of_names = find_row_of_names(sample);
  Table table(std::move(sample), options, row_of_names);
  const Cells& top = table.header();
  if (row_of_names && std::ssize(top) + 1 == table.sample().rows[0].size()) table.add_corner();
  const bool row_names =
      row_of_names || !table.sample().numeric(0) || (!top.empty() && top[0].empty());
  Index end = table.width();
  while (end > 1 && table.sample().rows[0][end - 1].empty() && !table.sample().filled(end - 1))
    --end;
  std::vector<Index> columns(end - static_cast<Index>(row_names));
  require(!columns.empty(), "the table holds no numbers");
  std::iota(columns.begin(), columns.end(), static_cast<Index>(row_names));

  NumberTable numbers = read_number_table(
      context, table, columns, row_names ? 0 : -1,
      [&](const Tokenizer& row, Index column) { return table.weight(row, column); });
  const Index n = numbers.values.rows();
  require_square(n, numbers.values.cols());
  require_node_count(n, options);
  for (Index node = 0; node < n && !top.empty(); ++node) {
    const std::string& name = top[columns[node]];
    if (!row_names) numbers.names.push_back(name);
    require(numbers.names.stored(node) == name, "row ", node + 1, " is ",
            shown(numbers.names[node]), " and column ", node + 1, " is ", shown(name),
            ": an adjacency table lists the same nodes in the same order both ways; pass --points "
            "if the rows are points");
  }
  for (Index node = 0; node < numbers.names.size(); ++node) {
    require(!numbers.names.stored(node).empty(), "row ", node + 1, " has no name");
  }
  NodeNames names = numbers.names.size() == 0 ? NodeNames(n) : NameIndex(numbers.names).release();
  GraphFile file = graph_of_matrix(context, numbers.values, std::move(names));
  file.notes = table.notes();
  return file;
}

}  // namespace cheeger::detail
