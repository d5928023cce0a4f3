#pragma once

// Tells a table's title and header from its first rows of data.

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include <cheeger/detail/io/columns.hpp>
#include <cheeger/detail/io/sample.hpp>

namespace cheeger::detail {

/// Whether a cell is also one of the first two in a later row, as a node's name would be.
inline bool recurs(const Sample& sample, Index index, Index column) {
  const std::string_view cell = sample.rows[index][column];
  return !cell.empty() &&
         std::any_of(sample.rows.begin() + index + 1, sample.rows.end(),
                     [&](const SampleRow& row) { return row[0] == cell || row[1] == cell; });
}

/// Whether column `b` is mostly column `a` plus one, as the ends are along a path.
inline bool is_successor(const Sample& sample, Index a, Index b) {
  return sample.mostly([&](const SampleRow& row) {
    return whole_value(row[a]) >= 0 && whole_value(row[b]) == whole_value(row[a]) + 1;
  });
}

/// R writes no heading over its row names, which are quoted or at least all differ.
inline bool lacks_corner(const Sample& sample, Index index) {
  const auto& rows = sample.rows;
  if (index + 1 >= std::ssize(rows) || rows[index].size() + 1 != rows[index + 1].size())
    return false;
  if (sample.dialect.dictionaries || !sample.filled(rows[index].size())) return false;
  const char separator = sample.dialect.separator;
  const bool quoted =
      sample.file[rows[index].begin] == '"' && sample.file[rows[index + 1].begin] == '"';
  if (quoted && separator != ',') return true;
  if (rows[index].size() < 2 || rows[index + 1].size() != sample.width ||
      rows[index].any_numeric() ||
      !std::all_of(rows.begin() + index + 1, rows.end(),
                   [](auto& row) { return !row[0].empty(); })) {
    return false;
  }
  std::set<std::string_view> names;
  for (Index i = index + 1; i < std::ssize(rows); ++i) {
    if (!names.insert(rows[i][0]).second) return false;
  }
  if (std::ssize(names) < rows_for_a_pattern) return false;
  if (whole_number(rows[index + 1][0]) > 0) return !is_successor(sample, 0, 1);
  // Between spaces, any title has a few words.
  return separator != ' ' && !sample.numeric(0) && sample.numeric(1);
}

/// Whether a row has a number in a column of numbers.
inline bool has_data(const Sample& sample, const SampleRow& row) {
  for (Index column = 0; column < std::min(row.size(), sample.width); ++column) {
    if (is_numeric(row[column]) && sample.numeric(column)) return true;
  }
  return false;
}

/// Some files open with their numbers of nodes and of edges, above rows of another width.
inline bool counts_the_rows(const Sample& sample) {
  const SampleRow& top = sample.rows[0];
  return top.size() == 2 && sample.width > 2 && whole_number(top[0]) > 0 &&
         whole_number(top[1]) >= rows_for_a_pattern &&
         whole_number(top[1]) == Tokenizer(sample.file, sample.dialect, top.end).skip_rows();
}

/// pandas heads a series 0, after the names of its index, if that has any: "source,target,0".
inline bool heads_a_series(const Sample& sample, Index index) {
  const SampleRow& row = sample.rows[index];
  if (row.size() != 3 || row[2] != "0" || is_numeric(row[0]) || is_numeric(row[1])) return false;
  return (row[0].empty() && row[1].empty()) || (sample.numeric(0) && sample.numeric(1)) ||
         (index == 0 && usual_ends(row.cells));
}

/// A row of words that does not fill the columns.
inline bool is_title(const Sample& sample, Index index) {
  const SampleRow& row = sample.rows[index];
  if (index == 0 && counts_the_rows(sample)) return true;
  if (heads_a_series(sample, index) || is_numeric(row[0]) || recurs(sample, index, 0) ||
      recurs(sample, index, 1) || lacks_corner(sample, index) ||
      (row[0].empty() && is_numbering(row.cells, 1))) {
    return false;
  }
  if (row.size() != sample.width) return sample.dialect.separator == ' ' || !has_data(sample, row);
  // One gap among several words is a column without a heading.
  if (row.size() > 3 && std::count(row.cells.begin(), row.cells.end(), "") == 1) return false;
  for (Index column = 1; column < sample.width; ++column) {
    if (row[column].empty() && sample.filled(column)) return !has_data(sample, row);
  }
  return false;
}

/// Whether a row reads 0, 1, 2, …, as pandas heads columns that have no names.
inline bool numbers_the_columns(const SampleRow& row) {
  return row.size() > 1 && row[0] == "0" && is_numbering(row.cells);
}

/// Whether such a row is too long to be chance, is written unlike the rows below it, or as an edge
/// would be the only one that is listed twice.
inline bool numbering_stands_out(const Sample& sample, Index index) {
  constexpr Index longest_by_chance = 7;
  constexpr Index rows_to_compare = 10;
  const auto first = sample.rows.begin() + index + 1;
  if (first == sample.rows.end()) return false;
  if (sample.width > longest_by_chance || (!sample.numeric(0) && !recurs(sample, index, 1)))
    return true;
  if (sample.width < 3 || sample.rows.end() - first < rows_to_compare) return false;
  std::set<std::pair<std::string_view, std::string_view>> ends;
  for (auto row = first; row != sample.rows.end(); ++row) ends.emplace((*row)[0], (*row)[1]);
  if (std::ssize(ends) == sample.rows.end() - first && ends.contains({"0", "1"})) return true;
  for (Index c = 0; c < sample.width; ++c) {
    if (std::all_of(first, sample.rows.end(), [&](auto& row) { return contains(row[c], '.'); }))
      return true;
  }
  return false;
}

/// A row of words over a column of numbers, or one of the headers that pandas and R make up.
inline bool is_header(const Sample& sample, Index index) {
  const SampleRow& row = sample.rows[index];
  if (lacks_corner(sample, index) || heads_a_series(sample, index)) return true;
  if (row[0].empty() && is_numbering(row.cells, 1) && (row.size() > 2 || row[1] == "0"))
    return true;
  if (numbers_the_columns(row)) return numbering_stands_out(sample, index);
  if (has_data(sample, row) || recurs(sample, index, 0)) return false;
  if (!row[0].empty() && recurs(sample, index, 1)) return false;
  if (row.size() > 1 && row[0] == "V1" && is_numbering(row.cells))
    return !sample.rows.back()[0].starts_with('V');
  for (Index column = 0; column < sample.width; ++column) {
    if (!row[column].empty() && sample.numeric(column)) return true;
  }
  return false;
}

/// Makes the comment above the first row a row itself, if it has a word for each column and the
/// reader `knows(cells)`. STRING, BioGRID and NumPy's savetxt write their headers so.
template <class Knows>
bool adopt_commented_header(Sample& sample, const ReadOptions& options, const Knows& knows) {
  if (options.header == false || sample.rows.empty() || is_header(sample, 0)) return false;
  const std::optional<SampleRow> row = sample.comment_as_row();
  if (!row || row->size() != sample.width || row->any_numeric()) return false;
  // No sentence splits into so many cells.
  const bool wide = sample.width > 4 && sample.dialect.separator != ' ';
  if (!wide && !knows(row->cells)) return false;
  sample.rows.insert(sample.rows.begin(), *row);
  return true;
}

/// Whether a row holds a heading that an option gives in words.
inline bool has_heading(const Cells& cells, const Cells& wanted) {
  return std::any_of(wanted.begin(), wanted.end(), [&](const std::string& name) {
    return !name.empty() && whole_number(name) < 0 && find_column(cells, 0, name) >= 0;
  });
}

}  // namespace cheeger::detail
