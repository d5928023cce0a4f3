#pragma once

// Which columns of a table of points hold coordinates, and which names the points.

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <cheeger/detail/io/table.hpp>

namespace cheeger::detail {

/// The columns in a list such as {"age", "2-65"}.
inline std::vector<Index> listed_columns(const Cells& header, Index width, const Cells& list,
                                         const ReadOptions& options, const std::string& member) {
  std::vector<Index> columns;
  for (const std::string& entry : list) {
    const bool open =
        entry.ends_with('-') && std::find(header.begin(), header.end(), entry) == header.end();
    Index first = open ? -1 : find_column(header, width, entry);
    Index last = first;
    for (std::size_t dash = entry.find('-'); dash != std::string::npos && std::min(first, last) < 0;
         dash = entry.find('-', dash + 1)) {
      first = find_column(header, width, entry.substr(0, dash));
      last =
          dash + 1 == entry.size() ? width - 1 : find_column(header, width, entry.substr(dash + 1));
    }
    if (std::min(first, last) < 0)
      first = last = require_column(header, width, entry, options, member);
    require(first <= last, remedy(options, member), " has the range ", shown(entry),
            ", which runs backwards");
    for (Index c = first; c <= last; ++c) columns.push_back(c);
  }
  return columns;
}

/// The columns that the options give, or else all, without those that they exclude.
inline std::vector<Index> wanted_columns(const Cells& header, Index width,
                                         const ReadOptions& options) {
  std::vector<Index> columns = listed_columns(header, width, options.columns, options, "columns");
  if (options.columns.empty()) {
    columns.resize(width);
    std::iota(columns.begin(), columns.end(), 0);
  }
  std::vector<bool> excluded(width);
  for (const Index c : listed_columns(header, width, options.exclude, options, "exclude"))
    excluded[c] = true;
  std::erase_if(columns, [&](Index c) { return excluded[c]; });
  require(!columns.empty(), remedy(options, "exclude"), " leaves no column");
  return columns;
}

/// A header that `Table` would not see: one with numbers in it, as in "name, 2019, 2020", or one in
/// a comment.
inline std::optional<Index> find_point_header(Sample& sample, const ReadOptions& options) {
  if (sample.rows.size() < 2 || sample.rows[0].size() != sample.width) return {};
  const SampleRow& top = sample.rows[0];
  if (sample.width > 1 && (is_name_heading(top[0]) || (top[0].empty() && !sample.numeric(0))))
    return 0;
  const auto knows = [&](const Cells& cells) {
    return has_heading(cells, options.columns) || has_heading(cells, options.exclude) ||
           std::any_of(cells.begin(), cells.end(), [&](const std::string& cell) {
             const Column column = survey_column(sample.rows, 0, &cell - cells.data(), cells);
             return column.role == Role::label || (column.role == Role::id && column.distinct);
           });
  };
  return adopt_commented_header(sample, options, knows) ? std::optional<Index>(0) : std::nullopt;
}

/// pandas heads unnamed columns 0,1,2, which would put every row off by one.
inline void doubt_first_point(const Table& table, const ReadOptions& options, Remarks& remarks) {
  constexpr std::size_t typed_by_hand = 10;  // A shorter table is, and counts from 0 readily.
  const Sample& sample = table.sample();
  if (!table.header().empty() || options.header) return;
  const bool lone_zero = table.width() == 1 && sample.rows[0][0] == "0" && !table[0].whole;
  if (!numbers_the_columns(sample.rows[0]) && !lone_zero) return;
  const std::string doubt = table.first_line() + " may be a point or the numbers of the columns; ";
  require(sample.rows.size() < typed_by_hand || lone_zero, doubt, header_remedy(options));
  remarks.warnings.push_back("The point on " + doubt + header_remedy(options) + ".");
}

struct PointColumns {
  std::vector<Index> coordinates;
  Index name = -1;
};

/// What a column holds instead of coordinates, or nothing. A column that is mostly numbers holds
/// coordinates, so that a bad cell is refused and does not quietly take its column with it.
inline std::string_view other_content(const Table& table, Index c) {
  const Column& column = table[c];
  if (column.role == Role::blank) return "nothing";
  if (!column.numeric) return "text";
  if (column.role == Role::id) return "ids";
  if (column.role == Role::counter) return "the rows' numbers";
  return column.role == Role::label ? "a class" : "";
}

inline PointColumns choose_point_columns(const Table& table, const ReadOptions& options,
                                         Remarks& remarks) {
  PointColumns columns{wanted_columns(table.header(), table.width(), options)};
  std::vector<Index>& coordinates = columns.coordinates;
  const std::vector<Index> wanted = coordinates;
  if (options.columns.empty()) {
    const auto is_other = [&](Index c) { return !other_content(table, c).empty(); };
    const auto plain =
        std::count_if(wanted.begin(), wanted.end(), [&](Index c) { return !is_other(c); });
    // Beside one coordinate or none, 0, 1, 2, … is as likely the x of a curve.
    std::erase_if(coordinates, [&](Index c) {
      return is_other(c) && (table[c].role != Role::counter || plain > 1);
    });
  }
  require(!coordinates.empty() || table.sample().rows.size() > 1, table.first_line(),
          ": the table has headings and no rows of numbers");
  require(!coordinates.empty(), table.first_line(), ": ", table.describe(0), " is ",
          shown(table.sample().rows[0][0]),
          ", and no column holds numbers that are coordinates; to choose some, use ",
          remedy(options, "columns"));

  std::vector<bool> used(table.width());
  for (const Index c : coordinates) used[c] = true;
  for (Index c = 0; c < table.width() && columns.name < 0; ++c) {
    const Role role = table[c].role;
    const bool names = role == Role::id || role == Role::counter || !table[c].numeric ||
                       (table[c].whole && lowercase(table.heading(c)).ends_with("id"));
    if (!used[c] && names && role != Role::blank && table[c].distinct) columns.name = c;
  }
  for (const Index c : options.columns.empty() ? wanted : std::vector<Index>()) {
    const bool like_class = heading_role(table.heading(c)) == Role::label;
    if (used[c] && (like_class || table[c].role == Role::counter)) {
      remarks.warnings.push_back(message("Used ", table.describe(c),
                                         " as a coordinate; if it is none, use ",
                                         remedy(options, "exclude", table.reference(c)), "."));
    } else if (!used[c] && c != columns.name &&
               (table[c].role != Role::blank || !table.heading(c).empty())) {
      remarks.notes.push_back(
          message("Left out ", table.describe(c), ", which holds ", other_content(table, c), "."));
    }
  }
  return columns;
}

}  // namespace cheeger::detail
