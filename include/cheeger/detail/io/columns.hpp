#pragma once

// Each column's role, from its heading and a sample of its cells. Edges, matrices, points and
// labels all start from this one survey.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include <cheeger/detail/io/headings.hpp>
#include <cheeger/detail/io/sample.hpp>

namespace cheeger::detail {

/// Fewer rows show a pattern by chance too often.
inline constexpr Index rows_for_a_pattern = 5;

/// As above, for a pattern that measurements have too, such as never repeating.
inline constexpr Index rows_to_be_sure = 20;

struct Column {
  Role role = Role::blank;
  bool numeric = false;  ///< At least half of the cells that are not missing are numbers.
  bool whole = true;     ///< No number has a fraction.
  bool sorted = true;    ///< No number is below the one before it.
  bool distinct = true;  ///< No two cells are the same.
  double least = 0;
  double most = 0;
  Cells values = {};  ///< The different cells of a column of text, sorted.

  [[nodiscard]] bool may_name_nodes() const { return role != Role::blank && (!numeric || whole); }
};

/// Seconds or milliseconds since 1970, from 1985 to 2065.
inline bool is_unix_time(double least, double most) {
  return (least > 5e8 && most < 3e9) || (least > 5e11 && most < 3e12);
}

/// `rows` are in the file's order, and the first `adjacent` of them follow one another in it.
inline Column survey_column(const std::vector<SampleRow>& rows, Index adjacent, Index c,
                            const Cells& header) {
  Column column;
  std::vector<double> numbers;
  Index steps_of_one = 0;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const std::string_view cell = rows[i][c];
    if (is_missing(cell)) continue;
    column.values.emplace_back(cell);
    const auto number = number_in_any_style(cell);
    if (!number) continue;
    column.whole = column.whole && *number == std::floor(*number);
    if (i < adjacent && !numbers.empty() && *number == numbers.back() + 1) ++steps_of_one;
    numbers.push_back(*number);
  }
  if (column.values.empty()) return column;
  column.numeric = 2 * numbers.size() >= column.values.size();
  std::sort(column.values.begin(), column.values.end());
  column.values.erase(std::unique(column.values.begin(), column.values.end()), column.values.end());
  column.distinct = column.values.size() == rows.size();
  if (column.numeric) {
    column.values = {};
    column.sorted = std::is_sorted(numbers.begin(), numbers.end());
    column.least = *std::min_element(numbers.begin(), numbers.end());
    column.most = *std::max_element(numbers.begin(), numbers.end());
  }

  const std::string_view heading = c < std::ssize(header) ? std::string_view(header[c]) : "";
  const bool corner = c == 0 && !header.empty() && heading.empty();
  const bool unique = column.numeric && column.whole && column.distinct;
  const bool many = std::ssize(rows) >= rows_to_be_sure;
  const bool shuffled = many && column.least <= 1 &&
                        column.most - column.least + 1 == static_cast<double>(rows.size());
  const bool counts = unique && (shuffled || (column.sorted && adjacent >= rows_for_a_pattern &&
                                              steps_of_one == adjacent - 1));
  column.role = corner ? Role::id : heading_role(heading);
  // Fractions are measurements, even under "target" or "ID (mm)".
  if (!column.may_name_nodes() && !corner && !is_name_heading(heading) &&
      (column.role == Role::id || column.role == Role::label)) {
    column.role = Role::unknown;
  }
  if (column.role == Role::unknown && !column.numeric) column.role = Role::text;
  if (column.role == Role::unknown && unique && many && lowercase(heading).ends_with("id"))
    column.role = Role::id;
  if (column.role == Role::unknown && counts) column.role = Role::counter;
  if (column.role == Role::unknown && is_unix_time(column.least, column.most))
    column.role = Role::time;
  return column;
}

/// `sample` starts at the first row of data.
inline std::vector<Column> survey_columns(const Sample& sample, const Cells& header, Index width) {
  const std::vector<SampleRow> rows = sample.rows_throughout(width);
  std::vector<Column> columns;
  for (Index c = 0; c < width; ++c) {
    columns.push_back(survey_column(rows, std::ssize(sample.rows), c, header));
  }
  return columns;
}

/// How far two columns draw on one set of nodes, from 0 to 1: the Jaccard index of their texts, or
/// of the ranges of their numbers, which a sample shows even in a large graph.
inline double likeness(const Column& a, const Column& b) {
  if (!a.may_name_nodes() || !b.may_name_nodes() || a.numeric != b.numeric) return 0;
  if (a.numeric) {
    const double shared = std::min(a.most, b.most) - std::max(a.least, b.least) + 1;
    return std::max(shared, 0.0) / (std::max(a.most, b.most) - std::min(a.least, b.least) + 1);
  }
  Cells shared;
  std::set_intersection(a.values.begin(), a.values.end(), b.values.begin(), b.values.end(),
                        std::back_inserter(shared));
  return static_cast<double>(shared.size()) /
         static_cast<double>(a.values.size() + b.values.size() - shared.size());
}

}  // namespace cheeger::detail
