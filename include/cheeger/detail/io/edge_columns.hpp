#pragma once

// Which columns of an edge list hold the two ends and the weight.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/table.hpp>

namespace cheeger::detail {

struct EdgeColumns {
  Index source = 0;
  Index target = 1;
  Index weight = -1;        ///< −1 for none.
  bool attributes = false;  ///< Each row ends in a dictionary, as NetworkX writes by default.

  [[nodiscard]] Index needed() const { return std::max({source, target, weight}) + 1; }
  [[nodiscard]] bool uses(Index c) const { return c == source || c == target || c == weight; }
};

/// The usual names for the two ends, by `column_key`.
inline constexpr std::array<std::array<std::string_view, 2>, 16> end_names{
    {{"source", "target"},
     {"from", "to"},
     {"src", "dst"},
     {"src", "dest"},
     {"src", "tgt"},
     {"source", "destination"},
     {"origin", "destination"},
     {"sourceid", "targetid"},
     {"sourcenode", "targetnode"},
     {"fromid", "toid"},
     {"fromnode", "tonode"},
     {"fromnodeid", "tonodeid"},
     {"sender", "receiver"},
     {"sender", "recipient"},
     {"node1", "node2"},
     {"id1", "id2"}}};

/// The columns of a header that have one of the usual pairs of names.
inline std::optional<EdgeColumns> usual_ends(const Cells& header) {
  Cells keys;
  for (const std::string& cell : header) keys.push_back(column_key(cell));
  for (const auto& [source, target] : end_names) {
    const auto from = std::find(keys.begin(), keys.end(), source);
    const auto to = std::find(keys.begin(), keys.end(), target);
    if (from != keys.end() && to != keys.end()) {
      return EdgeColumns{from - keys.begin(), to - keys.begin()};
    }
  }
  return std::nullopt;
}

/// The row that has the columns which the options name, or else the usual names.
inline std::optional<Index> find_edge_header(const Sample& sample, const ReadOptions& options) {
  const auto occurrences = [&](std::string_view name) {
    return std::count_if(sample.rows.begin(), sample.rows.end(), [&](const SampleRow& row) {
      return std::find(row.cells.begin(), row.cells.end(), name) != row.cells.end();
    });
  };
  for (Index index = 0; index < std::min(std::ssize(sample.rows), longest_title); ++index) {
    const Cells& cells = sample.rows[index].cells;
    for (const std::string& wanted : {options.source, options.target, options.weight}) {
      const auto is_wanted = [&](const auto& cell) {
        return column_key(cell) == column_key(wanted);
      };
      if (wanted.empty() || whole_number(wanted) >= 0 || std::ssize(cells) < sample.width - 1)
        continue;
      if (std::any_of(cells.begin(), cells.end(), is_wanted)) return index;
    }
    if (std::any_of(cells.begin(), cells.end(), is_numeric)) continue;
    if (cells.size() > 2 && column_key(cells.back()) == "weight") return index;
    const auto ends = usual_ends(cells);
    if (!ends) continue;
    // Nodes may be called "node1" and "node2", or "source" and "target", too.
    const bool usual = column_key(cells[ends->source]) == "source";
    const auto copies = std::count_if(sample.rows.begin(), sample.rows.end(),
                                      [&](const SampleRow& row) { return row.cells == cells; });
    const bool unique =
        occurrences(cells[ends->source]) + occurrences(cells[ends->target]) == 2 * copies;
    const bool like_next =
        index + 1 < std::ssize(sample.rows) && is_digit(cells[ends->source].back()) &&
        sample.rows[index + 1][ends->source].starts_with(cells[ends->source].substr(0, 2));
    if ((usual && index == 0) || (unique && !like_next)) return index;
  }
  return std::nullopt;
}

/// Refuses coordinates, which would otherwise be read as nodes that meet once each.
inline void refuse_points(const Table& table, const EdgeColumns& columns) {
  const auto fractional = [](std::string_view cell) {
    const double value = plain_number(cell).value_or(NumberStyle{','}.parse(cell).value_or(0));
    return value != std::floor(value);
  };
  require(!table.sample().mostly([&](const SampleRow& row) {
    return fractional(row[columns.source]) || fractional(row[columns.target]);
  }),
          "the first columns hold fractions, as a table of points does; pass --points, or "
          "--format edges if they are the names of nodes");
}

/// The two ends, in a table whose header does not give them by their usual names.
inline EdgeColumns ends_by_position(const Table& table, Index weight, const ReadOptions& options) {
  std::vector<Index> others;
  for (Index column = 0; column < table.width(); ++column) {
    const bool row_numbers = column == 0 && !table.header().empty() && table.header()[0].empty();
    if (column != weight && !row_numbers && table.sample().filled(column)) others.push_back(column);
  }
  const bool guessing = options.format == GraphFormat::automatic && !options.unweighted;
  require(!guessing || !table.header().empty() || others.size() <= 4, "no header says what the ",
          others.size(),
          " columns hold; pass --source and --target, or --format edges for the first two");
  require(others.size() >= 2 || weight < 0, "an edge needs two columns besides the weight's");
  if (others.size() < 2 || table.header().empty()) return {};
  const EdgeColumns columns{others[0], others[1]};
  if (options.format == GraphFormat::automatic) refuse_points(table, columns);
  require(others.size() == 2 || (others.size() == 3 && table.sample().numeric(others[2]) &&
                                 table.find({"id", "index"}) != others[0]),
          "the header does not say which columns hold the ends of an edge; pass --source and "
          "--target, or --points for a table of points");
  return columns;
}

/// Without a header, a third column is the weight.
inline void take_third_column(const Table& table, EdgeColumns& columns) {
  const Sample& sample = table.sample();
  if (table.width() < 3 || columns.uses(2)) return;
  if (sample.rows[0][2].starts_with('{') && sample.dialect.separator == ' ') {
    columns.attributes = true;
  } else if (!sample.rows[0][2].empty() || sample.filled(2)) {
    require(sample.numeric(2), "line ", line_at(sample.file, sample.rows.back().begin),
            ": column 3 is ", shown(sample.rows.back()[2]),
            ", not a weight; quote any name with a space in it, or pass --unweighted, or "
            "--source and --target");
    columns.weight = 2;
  }
}

inline EdgeColumns choose_edge_columns(const Table& table, const ReadOptions& options) {
  require(table.width() >= 2, "line ", line_at(table.sample().file, table.sample().rows[0].begin),
          ": an edge needs two nodes, and this row has one field; if there is a separator in it, "
          "pass --separator");
  require(options.weight.empty() || !options.unweighted, "--weight contradicts --unweighted");
  const Index weight = options.weight.empty()
                           ? table.find({"weight", "weights", "edgeweight", "w", "value", "count",
                                         "strength", "similarity"})
                           : table.column(options.weight, "--weight");
  const bool ends_given = !options.source.empty() && !options.target.empty();
  EdgeColumns columns;
  if (const auto usual = usual_ends(table.header())) {
    columns = *usual;
  } else if (!ends_given) {
    columns = ends_by_position(table, weight, options);
    if (options.format == GraphFormat::automatic) refuse_points(table, columns);
  }
  if (!options.source.empty()) columns.source = table.column(options.source, "--source");
  if (!options.target.empty()) columns.target = table.column(options.target, "--target");
  require(columns.source != columns.target, "both ends of an edge are in ",
          table.describe(columns.source), "; pass --source and --target");
  require(options.weight.empty() || !columns.uses(weight), "--weight gives the column of an end");
  if (options.unweighted) return columns;
  if (!columns.uses(weight)) columns.weight = weight;
  if (table.header().empty() && weight < 0 && !ends_given) take_third_column(table, columns);
  return columns;
}

inline Remarks remark_on_columns(const Table& table, const EdgeColumns& columns,
                                 const ReadOptions& options) {
  Remarks remarks{table.notes()};
  if (table.header().empty() && (table.width() == 2 || columns.attributes)) return remarks;
  remarks.notes.push_back(message(
      "Edges run from ", table.describe(columns.source), " to ", table.describe(columns.target),
      columns.weight < 0 ? "" : ", weighted by " + table.describe(columns.weight), "."));
  if (table.header().empty() && columns.weight == 2 && table.sample().dialect.separator == ',' &&
      table.sample().numeric(3)) {
    remarks.warnings.emplace_back(
        "Column 4 was not read; if it holds the weights' decimals, quote the weights.");
  }
  if (columns.weight >= 0 || options.unweighted) return remarks;
  for (Index column = std::max(columns.source, columns.target) + 1; column < table.width();
       ++column) {
    if (!table.sample().numeric(column)) continue;
    remarks.warnings.push_back(message("The numbers in ", table.describe(column),
                                       " were not used; if they are weights, pass --weight ",
                                       column + 1, "."));
    break;
  }
  return remarks;
}

}  // namespace cheeger::detail
