#pragma once

// A dense matrix as a table, with names above it, beside it, both or neither.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <cheeger/detail/io/number_table.hpp>

namespace cheeger::detail {

struct NamedMatrix : Remarks {
  NumberRows values = {};
  Cells rows = {};  ///< The names, or none.
  Cells columns = {};
  std::string first_negative = {};  ///< Where it is, for a message.
};

/// Whether a column holds numbers and empty cells, which in a pivot table are most.
inline bool holds_entries(const Sample& sample, Index column) {
  return sample.mostly(
      [&](const SampleRow& row) { return row[column].empty() || is_numeric(row[column]); });
}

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
    if (match && holds_entries(sample, 1) && holds_entries(sample, 2)) return index;
  }
  return std::nullopt;
}

/// The first row with a word over every column of entries, which no row of a matrix can be.
inline std::optional<Index> find_row_of_words(const Sample& sample) {
  const auto is_word = [](const std::string& cell) { return !cell.empty() && !is_numeric(cell); };
  for (Index index = 0; index < std::min(std::ssize(sample.rows) - 1, longest_title); ++index) {
    const SampleRow& row = sample.rows[index];
    if (is_numeric(row[1])) break;
    const bool fits =
        row.size() == sample.width && row.size() > 2 && sample.dialect.separator != ' ';
    if (fits && std::all_of(row.cells.begin() + 1, row.cells.end(), is_word)) return index;
  }
  return std::nullopt;
}

/// Whether the first row gives the columns by numbers of their own, and holds no entries. It does
/// if the matrix is square without it, or if they rise and it is not square with it.
inline bool starts_with_column_ids(const Sample& sample) {
  if (sample.rows.size() < 2 || sample.rows[0].size() != sample.width) return false;
  const SampleRow& top = sample.rows[0];
  const bool corner = !is_numeric(top[0]);
  std::vector<Index> ids;
  for (Index c = corner ? 1 : 0; c < top.size(); ++c) {
    if (heading_role(top[c]) != Role::total) ids.push_back(whole_value(top[c]));
  }
  const std::set<Index> different(ids.begin(), ids.end());
  if (ids.size() < 2 || different.size() < ids.size() || *different.begin() < 0) return false;
  if (corner && (top[0].empty() || sample.numeric(0))) return true;
  const Index columns = top.size() - (corner ? 1 : 0);
  const Index rows = Tokenizer(sample.file, sample.dialect).skip_rows();
  return rows == columns + 1 || (rows != columns && columns >= rows_for_a_pattern &&
                                 std::is_sorted(ids.begin(), ids.end()));
}

/// Whether a few rows of a few numbers have a matrix's patterns.
inline bool is_small_matrix(const Sample& sample) {
  const Index n = sample.width;
  const Index side = sample.numeric(0) ? n : n - 1;
  const Index first = std::ssize(sample.rows) - side;
  if (side < 3 || first < 0) return false;
  if (first > 0 && sample.rows[first - 1].all_numeric() &&
      !(first == 1 && numbers_the_columns(sample.rows[0]))) {
    return false;
  }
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

/// Whether a table is a matrix, and not an edge list with a few columns of numbers.
inline bool looks_like_matrix(const Sample& sample) {
  constexpr Index widest_edge_list = 4;
  constexpr Index columns_checked = 8;
  if (find_row_of_names(sample)) return true;
  // Empty columns at the end are what a spreadsheet left, unless they have headings.
  Index filled = sample.width;
  while (filled > 0 && std::all_of(sample.rows.begin(), sample.rows.end(),
                                   [&](auto& row) { return row[filled - 1].empty(); }))
    --filled;
  for (Index column = 1; column < std::min(filled, columns_checked); ++column) {
    if (!holds_entries(sample, column)) return false;
  }
  // No edge runs from a name to a number under a header with an empty corner.
  const bool named_rows =
      filled > 2 && sample.rows[0][0].empty() && !sample.numeric(0) && sample.filled(0);
  return filled > widest_edge_list || named_rows || (filled > 0 && is_small_matrix(sample));
}

/// Whether the last column is called a total, or is the sum of the others in any language.
template <class Matrix>
bool ends_in_totals(const Eigen::MatrixBase<Matrix>& values, const Cells& names) {
  constexpr double rounding = 1e-4;
  if (names.size() < 3) return false;
  if (heading_role(names.back()) == Role::total) return true;
  if (std::ssize(names) < rows_for_a_pattern) return false;
  const Index last = values.cols() - 1;
  for (Index row = 0; row < values.rows(); ++row) {
    const double total = values(row, last);
    if (std::abs(values.row(row).head(last).sum() - total) > rounding * std::abs(total))
      return false;
  }
  return !values.col(last).isZero(0);
}

inline void drop_totals(NamedMatrix& matrix) {
  const bool column = ends_in_totals(matrix.values, matrix.columns);
  const bool row = ends_in_totals(matrix.values.transpose(), matrix.rows);
  if (!column && !row) return;
  matrix.notes.push_back(message("Left out the totals in the last ", row ? "row" : "",
                                 row && column ? " and " : "", column ? "column" : "", ", ",
                                 shown(row ? matrix.rows.back() : matrix.columns.back()), "."));
  if (column) matrix.columns.pop_back();
  if (row) matrix.rows.pop_back();
  matrix.values.conservativeResize(matrix.values.rows() - (row ? 1 : 0),
                                   matrix.values.cols() - (column ? 1 : 0));
}

inline std::string locate_negative(const Table& table, const std::vector<Index>& columns) {
  for (Tokenizer row = table.rows(); row.next_row();) {
    for (const Index c : columns) {
      if (c < row.size() && number_in_any_style(row[c].text).value_or(0) < 0) {
        return message("line ", row.line(), ": ", table.describe(c), " is ", row[c].text);
      }
    }
  }
  return "";
}

/// Whether the first of `width` columns holds names: text, or whole numbers that all differ and
/// that a heading or the shape of the table sets apart.
inline bool starts_with_row_names(const Table& table, Index width, const ReadOptions& options) {
  const Column& first = table[0];
  if (!table.sample().numeric(0)) return true;
  if (!table.header().empty() && width > 1) {
    const std::string corner = table.heading(0);
    if (corner.empty() || (!is_numeric(corner) && is_numeric(table.heading(1)))) return true;
  }
  if (!first.whole || !first.distinct) return false;
  if (options.bipartite) return first.role == Role::id || first.role == Role::counter;
  // A count of lines is quicker than one of rows, and settles a plain square.
  const Sample& sample = table.sample();
  const bool square =
      count_line_ends(trimmed(sample.file.substr(sample.rows[0].begin))) + 1 == width;
  return width > rows_for_a_pattern && !square && table.rows().skip_rows() + 1 == width;
}

/// Reads entries of either sign. Where rows and columns have names, an empty cell is 0.
inline NamedMatrix read_matrix_table(const Context& context, Sample sample,
                                     const ReadOptions& options) {
  std::optional<Index> header = find_row_of_names(sample);
  const bool names_match = header.has_value();
  if (!header) header = find_row_of_words(sample);
  if (!header && starts_with_column_ids(sample)) header = 0;
  if (!header && !sample.rows.empty() && numbers_the_columns(sample.rows[0]) && !options.header) {
    ReadOptions as_entries = options;
    as_entries.header = false;
    return read_matrix_table(context, std::move(sample), as_entries);
  }
  if (!header && adopt_commented_header(sample, options, [](const Cells&) { return false; }))
    header = 0;
  Table table(std::move(sample), options, header);
  Index end = table.width();
  while (end > 1 && table[end - 1].role == Role::blank && table.heading(end - 1).empty()) --end;
  const bool has_header = !table.header().empty();
  const bool row_names = names_match || starts_with_row_names(table, end, options);
  std::vector<Index> columns(end - static_cast<Index>(row_names));
  require(!columns.empty(), "the table holds no numbers");
  std::iota(columns.begin(), columns.end(), static_cast<Index>(row_names));

  const bool pivot = row_names && has_header;
  std::atomic<bool> gaps = false;
  NumberTable numbers = read_number_table(
      context, table, columns, row_names ? 0 : -1, [&](const Tokenizer& row, Index column) {
        const std::string_view cell = row[column].text;
        if (!(options.skip_incomplete ? is_missing(cell) : pivot && cell.empty()))
          return table.number(row, column);
        if (!gaps) gaps = true;
        return -0.0;  // The sign tells a gap from a distance of 0.
      });
  NamedMatrix matrix{{table.notes()}, std::move(numbers.values)};
  for (Index i = 0; i < numbers.names.size(); ++i) matrix.rows.push_back(numbers.names[i]);
  if (has_header)
    matrix.columns.assign(table.header().begin() + columns[0], table.header().begin() + end);
  if (gaps && options.distances != true)
    matrix.notes.emplace_back("Cells without a value were read as 0.");
  drop_totals(matrix);
  if (matrix.values.minCoeff() < 0) matrix.first_negative = locate_negative(table, columns);
  return matrix;
}

}  // namespace cheeger::detail
