#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cheeger/detail/io/npy.hpp>
#include <cheeger/detail/io/number_table.hpp>
#include <cheeger/detail/io/text.hpp>

namespace cheeger::detail {

inline bool is_name_heading(std::string_view heading) {
  return is_one_of(column_key(heading), {"name", "id", "node", "index", "unnamed0"});
}

/// A header with numbers in it: "name, 2019, 2020", or pandas's default ", 0, 1, 2".
inline std::optional<Index> find_numeric_header(const Sample& sample, const ReadOptions& options) {
  if (sample.rows.size() < 2 || sample.width < 2 || sample.rows[0].size() != sample.width)
    return {};
  const SampleRow& top = sample.rows[0];
  const auto counts_from = [&](Index first) {
    for (Index column = first; column < top.size(); ++column) {
      if (whole_number(top[column]) != column - first) return false;
    }
    return true;
  };
  if (is_name_heading(top[0]) || (top[0].empty() && (counts_from(1) || !sample.numeric(0))))
    return 0;
  const auto is_whole = [](const SampleRow& row) { return !contains(row[0], '.'); };
  require(options.header || !counts_from(0) || sample.rows.size() < 10 ||
              std::any_of(sample.rows.begin() + 1, sample.rows.end(), is_whole),
          "line ", line_at(sample.file, top.begin),
          " may be a point or the numbers of the columns; pass --header or --no-header");
  return {};
}

struct PointColumns {
  std::vector<Index> coordinates;
  Index name = -1;
};

/// A column with any number in it holds coordinates, so that a bad cell is refused and does not
/// quietly take its column with it.
inline PointColumns choose_point_columns(const Table& table, const ReadOptions& options,
                                         Remarks& remarks) {
  const Sample& sample = table.sample();
  PointColumns columns;
  for (const std::string& wanted : options.columns) {
    columns.coordinates.push_back(table.column(wanted, "--columns"));
  }
  for (Index c = 0; c < table.width(); ++c) {
    const auto any = [&](const auto& test) {
      return std::any_of(sample.rows.begin(), sample.rows.end(),
                         [&](const auto& row) { return test(row[c]); });
    };
    const bool given = !options.columns.empty();
    if (given && std::count(columns.coordinates.begin(), columns.coordinates.end(), c) > 0)
      continue;
    const std::string_view heading =
        table.header().empty() ? "" : std::string_view(table.header()[c]);
    const bool blank = !any([](std::string_view cell) { return !cell.empty(); });
    const bool words = !blank && (c == 0 ? !sample.numeric(c) : !any(is_numeric));
    const bool names =
        is_name_heading(heading) || (c == 0 && !table.header().empty() && heading.empty());
    if (blank && heading.empty()) continue;
    if (columns.name < 0 && (names || words)) {
      columns.name = c;
    } else if (!given && (names || words)) {
      remarks.notes.push_back("Left out " + table.describe(c) + ", which holds no coordinates.");
    } else if (!given) {
      columns.coordinates.push_back(c);
      if (is_one_of(column_key(heading), {"label", "class", "cluster", "target", "group"})) {
        remarks.warnings.push_back("Used " + table.describe(c) +
                                   " as a coordinate; --columns chooses others.");
      }
    }
  }
  require(!columns.coordinates.empty(), "line ", line_at(sample.file, sample.rows[0].begin), ": ",
          table.describe(0), " is ", shown(sample.rows[0][0]), ", and no column holds numbers");
  return columns;
}

inline bool are_distinct(const NodeNames& names) {
  NameIndex index;
  for (Index i = 0; i < names.size(); ++i) {
    if (names.stored(i).empty() || index.add(names.stored(i)) != i) return false;
  }
  return true;
}

inline PointFile read_point_table(const Context& context, std::string_view text,
                                  const ReadOptions& options) {
  Sample sample = sample_table(text, options);
  const auto known_header = find_numeric_header(sample, options);
  Table table(std::move(sample), options, known_header);
  PointFile file{{table.notes()}};
  const PointColumns columns = choose_point_columns(table, options, file);
  NumberTable numbers = read_number_table(
      context, table, columns.coordinates, columns.name,
      [&](const Tokenizer& row, Index column) { return table.number(row, column); });
  file.points = std::move(numbers.values);
  file.names = NodeNames(file.points.rows());
  if (columns.name < 0) return file;

  const Index last = numbers.names.size() - 1;
  require(!is_one_of(column_key(numbers.names[last]), {"total", "totals", "grandtotal"}),
          "the last row is ", shown(numbers.names[last]), ", which is no point; delete it");
  if (are_distinct(numbers.names)) {
    file.names = std::move(numbers.names);
    file.notes.push_back("The names are in " + table.describe(columns.name) + ".");
  } else {
    file.notes.push_back("Left out " + table.describe(columns.name) +
                         ", which holds neither coordinates nor a different name for each point.");
  }
  return file;
}

inline PointFile read_any_points(const Context& context, const Source& source,
                                 const ReadOptions& options) {
  if (!is_npy(source.bytes())) return read_point_table(context, text_of(source), options);
  require(options.columns.empty(), "--columns is for tables, not .npy");
  PointFile file{{}, read_npy(context, source.bytes())};
  file.names = NodeNames(file.points.rows());
  return file;
}

}  // namespace cheeger::detail
