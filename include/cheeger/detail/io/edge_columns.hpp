#pragma once

// Which columns of an edge list hold the two ends and the weight.

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <cheeger/detail/io/dictionary.hpp>
#include <cheeger/detail/io/table.hpp>
#include <cheeger/detail/io/weights.hpp>

namespace cheeger::detail {

struct EdgeColumns : Ends {
  Index weight = -1;           ///< −1 for none.
  std::string attribute = {};  ///< The weight's key, if each row ends in a dictionary.

  [[nodiscard]] Index needed() const { return std::max({source, target, weight}) + 1; }
};

/// The row that has the columns which the options name, or else the usual names.
inline std::optional<Index> find_edge_header(Sample& sample, const ReadOptions& options) {
  const Cells wanted{options.source, options.target, options.weight};
  const auto ends_in_weight = [](const Cells& cells) {
    return cells.size() > 2 && column_key(cells.back()) == "weight";
  };
  const auto occurrences = [&](std::string_view name) {
    return std::count_if(sample.rows.begin(), sample.rows.end(), [&](const SampleRow& row) {
      return std::find(row.cells.begin(), row.cells.end(), name) != row.cells.end();
    });
  };
  for (Index index = 0; index < std::min(std::ssize(sample.rows), longest_title); ++index) {
    const Cells& cells = sample.rows[index].cells;
    if (std::ssize(cells) >= sample.width - 1 && has_heading(cells, wanted)) return index;
    if (sample.rows[index].any_numeric()) continue;
    if (ends_in_weight(cells)) return index;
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
  // Over two columns a header has nothing to say, and may be an edge such as "#from,#to".
  const auto knows = [&](const Cells& cells) {
    return has_heading(cells, wanted) ||
           (cells.size() > 2 &&
            (usual_ends(cells) || ends_in_weight(cells) || !paired_headings(cells).empty()));
  };
  const bool matrix_wide = sample.width > 4 && sample.rows[0].all_numeric();
  const auto comment = sample.comment_as_row();
  if (matrix_wide && !(comment && knows(comment->cells))) return std::nullopt;
  return adopt_commented_header(sample, options, knows) ? std::optional<Index>(0) : std::nullopt;
}

/// The columns beside the ends whose numbers nothing else explains.
inline std::vector<Index> possible_weights(const Table& table, Ends ends) {
  std::set<Index> taken{ends.source, ends.target};
  for (const Ends& pair : paired_headings(table.has_headings() ? table.header() : Cells())) {
    taken.insert({pair.source, pair.target});
  }
  std::vector<Index> columns;
  for (Index c = 0; c < table.width(); ++c) {
    const Role role = table[c].role;
    const bool after_ends = c > std::min(ends.source, ends.target);
    const bool open = role == Role::weight || role == Role::total ||
                      is_distance_heading(table.heading(c)) ||
                      ((role == Role::unknown || role == Role::counter) && after_ends);
    if (open && table[c].numeric && !taken.contains(c)) columns.push_back(c);
  }
  return columns;
}

/// The settings for one reading of a table. Without headings, a column after the ends is the
/// weight.
inline std::string reading(const Table& table, Ends ends, const ReadOptions& options) {
  std::vector<Setting> settings{{"source", table.reference(ends.source)},
                                {"target", table.reference(ends.target)}};
  const Index next = ends.target + 1;
  if (!table.has_headings() && !options.unweighted && options.weight.empty() &&
      next < table.width() && table[next].numeric && table[next].role != Role::time) {
    settings.push_back({"weight", table.reference(next)});
  }
  return remedy(options, settings);
}

/// The two of some columns that look most like the ends of an edge.
inline Ends likeliest_ends(const Table& table, std::vector<Index> columns) {
  constexpr std::size_t most_compared = 30;
  columns.resize(std::min(columns.size(), most_compared));
  Ends best{columns[0], columns[1]};
  double highest = 0;
  for (const Index a : columns) {
    for (const Index b : columns) {
      // Two columns of names may share none in a sample, and two constant ones are no ends.
      const bool text = !table[a].numeric && !table[b].numeric;
      const bool varied = text ? std::min(table[a].values.size(), table[b].values.size()) > 2
                               : table[a].most - table[a].least > 2;
      const double score = likeness(table[a], table[b]) + (text ? 1e-3 : 0);
      if (a < b && varied && score > highest)
        std::tie(best, highest) = std::pair(Ends{a, b}, score);
    }
  }
  return best;
}

/// The `likeness` above which two columns could be the ends.
inline constexpr double fairly_alike = 0.5;

/// Whether the first of three columns is a row's number or a time, before the ends.
inline bool precedes_the_ends(const Table& table, Index a, Index b, Index c) {
  constexpr double alike = 0.75;
  constexpr double clearly_more = 1.5;
  if (std::ssize(table.sample().rows) < rows_for_a_pattern) return false;
  if (table[a].numeric && table[a].least == table[a].most) return false;  // The hub of a star.
  const double later = likeness(table[b], table[c]);
  const bool path = is_successor(table.sample(), a, b) && !is_successor(table.sample(), b, c);
  if (table[a].distinct && table[a].numeric && later > fairly_alike) return !path;
  return later > alike && later > clearly_more * likeness(table[a], table[b]);
}

/// Refuses coordinates, which would otherwise be read as nodes that meet once each.
inline void refuse_points(const Table& table, Ends ends, const ReadOptions& options) {
  const auto fractional = [](std::string_view cell) {
    const double value = plain_number(cell).value_or(NumberStyle{','}.parse(cell).value_or(0));
    return value != std::floor(value);
  };
  if (options.format != GraphFormat::automatic) return;
  require(!table.sample().mostly([&](const SampleRow& row) {
    return fractional(row[ends.source]) || fractional(row[ends.target]);
  }),
          "the first columns hold fractions, as a table of points does; use ",
          remedy(options, "read_points"), ", or ", remedy(options, "format", "edge_list"),
          " if they are the names of nodes");
}

/// The one pair of headings that can be the ends, if the header has any.
inline std::optional<Ends> ends_by_heading(const Table& table, const ReadOptions& options) {
  if (!table.has_headings()) return std::nullopt;
  if (const auto usual = usual_ends(table.header())) return usual;
  std::vector<Ends> pairs = paired_headings(table.header());
  std::erase_if(pairs, [&](Ends pair) {
    const Column& column = table[pair.source];
    const bool constant = column.numeric ? column.least == column.most : column.values.size() == 1;
    return !column.may_name_nodes() || !table[pair.target].may_name_nodes() ||
           column.role == Role::time || (constant && table.width() > 3);
  });
  if (pairs.size() < 2) return pairs.empty() ? std::nullopt : std::optional(pairs[0]);
  std::string choices;
  for (std::size_t i = 0; i < std::min<std::size_t>(pairs.size(), 4); ++i) {
    choices += (i > 0 ? ", or " : "") + reading(table, pairs[i], options);
  }
  fail("several pairs of columns could hold the ends of an edge; use ", choices);
}

/// The first two columns that have no other role, unless the cells speak for others.
inline Ends ends_by_position(const Table& table, Index weight, const ReadOptions& options) {
  std::vector<Index> open;
  for (Index c = 0; c < table.width(); ++c) {
    const bool row_names = c == 0 && table.width() > 2 && !table.heading(1).empty() &&
                           is_one_of(column_key(table.heading(c)), {"", "unnamed0"});
    const bool time = table.width() > 2 && heading_role(table.heading(c)) == Role::time;
    if (c != weight && !row_names && !time && table.sample().filled(c)) open.push_back(c);
  }
  require(open.size() >= 2 || weight < 0, "an edge needs two columns besides the weight's");
  if (open.size() < 2) return {};
  // Without a header, an empty cell is a missing end and no empty column.
  const Ends first = table.header().empty() && weight < 0 ? Ends{} : Ends{open[0], open[1]};
  if (open.size() > 2 && precedes_the_ends(table, open[0], open[1], open[2])) {
    fail(table.describe(open[0]),
         " may hold the rows' numbers or times, or an end of each edge; use ",
         reading(table, {open[1], open[2]}, options), " for the first, or ",
         reading(table, first, options), " for the second");
  }
  if (open.size() > 2 && table[open[1]].values.size() == 1 &&
      likeness(table[open[0]], table[open[2]]) > fairly_alike) {
    fail(table.describe(open[1]), " may hold the kind of each edge, or an end of it; use ",
         reading(table, {open[0], open[2]}, options), " for the first, or ",
         reading(table, first, options), " for the second");
  }
  refuse_points(table, first, options);
  const bool told = options.format != GraphFormat::automatic || options.unweighted;
  const bool plain =
      open.size() == 2 || (table.has_headings() ? open.size() == 3 && table[open[2]].numeric &&
                                                      !is_name_heading(table.heading(open[0]))
                                                : told || open.size() <= 4);
  if (plain) return first;
  fail(table.has_headings() ? "the header does not say" : "no header says", " which of the ",
       open.size(), " columns hold the ends of an edge; use ",
       reading(table, likeliest_ends(table, open), options), " or the like, or ",
       remedy(options, "read_points"), " for a table of points");
}

/// Without headings, the column after the ends is the weight.
inline Index weight_by_position(const Table& table, Ends ends, const ReadOptions& options) {
  const Index next = ends.source + 2;
  if (next >= table.width() || ends.target != ends.source + 1) return -1;
  if (table.sample().rows[0][next].empty() && !table.sample().filled(next)) return -1;
  if (table.sample().numeric(next)) return next;
  fail(table.first_line(), ": ", table.describe(next), " holds text, such as ",
       shown(table.sample().rows.back()[next]),
       ", and no weights; quote any name with a space in it, or use ",
       reading(table, likeliest_ends(table, {ends.source, ends.target, next}), options),
       " or the like");
}

/// Refuses, or with ends that were given warns of, numbers that may or may not be weights.
inline void doubt_weight(const Table& table, Index column, bool refuse, const ReadOptions& options,
                         Remarks& remarks) {
  const Setting weight{"weight", table.reference(column)};
  if (refuse) {
    fail(table.describe(column), " may or may not hold the weights; use ",
         remedy(options, {weight}), " if a larger number is a closer tie, ",
         remedy(options, "unweighted", "true"), " to leave it out, or ",
         remedy(options, {weight, {"distances", "true"}}), " for distances");
  }
  remarks.warnings.push_back(message("The numbers in ", table.describe(column),
                                     " were not used; if they are weights, use ",
                                     remedy(options, {weight}), "."));
}

/// Numbers that start together and end far apart are counted separately, as users and films are.
inline void doubt_one_mode(const Table& table, Ends ends, const ReadOptions& options,
                           Remarks& remarks) {
  constexpr double same_range = 0.8;
  const Column& a = table[ends.source];
  const Column& b = table[ends.target];
  if (options.bipartite || !a.numeric || !b.numeric || a.least != b.least ||
      likeness(a, b) > same_range)
    return;
  remarks.warnings.push_back(
      message("A number was read as the same node in ", table.describe(ends.source), " and ",
              table.describe(ends.target), "; if they hold different kinds of node, use ",
              remedy(options, "bipartite", "true"), "."));
}

inline EdgeColumns columns_before_dictionaries(const Table& table, const ReadOptions& options,
                                               Remarks& remarks) {
  accept_only(options, ~unsigned{for_ends}, "rows that end in a dictionary");
  std::set<std::string> all;
  std::set<std::string> numeric;
  for (const SampleRow& row : table.sample().rows_throughout(table.width())) {
    for_each_item(row[2], [&](std::string_view key, std::string_view value) {
      all.emplace(key);
      if (python_number(value)) numeric.emplace(key);
    });
  }
  // Few edges may have a weight, and none in the sample.
  const std::string wanted = options.weight.empty() ? "weight" : options.weight;
  if (table.sample().file.find('\'' + wanted + "':") != std::string_view::npos) all.insert(wanted);
  return {{},
          -1,
          choose_weight_attribute({all.begin(), all.end()}, {numeric.begin(), numeric.end()},
                                  options, remarks)};
}

/// With `fixed_order`, the format puts the ends first.
inline EdgeColumns choose_edge_columns(const Table& table, bool fixed_order,
                                       const ReadOptions& options, Remarks& remarks) {
  require(
      table.width() >= 2, table.first_line(),
      ": an edge needs two nodes, and this row has one field; if there is a separator in it, use ",
      remedy(options, "separator"));
  if (table.sample().dialect.dictionaries)
    return columns_before_dictionaries(table, options, remarks);
  Cells numeric_headings = table.header();
  for (Index c = 0; c < std::ssize(numeric_headings); ++c) {
    if (table[c].numeric || column_key(table.heading(c)) == "weight") continue;
    numeric_headings[c].clear();
    if (table[c].role == Role::blank && heading_role(table.heading(c)) == Role::weight)
      remarks.warnings.push_back("Left out " + table.describe(c) + ", which has no values.");
  }
  Index weight = options.weight.empty() ? find_weight(numeric_headings, options.distances == true)
                                        : table.column(options.weight, "weight");

  const bool ends_given = !options.source.empty() && !options.target.empty();
  std::optional<Ends> named = ends_given || fixed_order ? Ends{} : ends_by_heading(table, options);
  Ends ends = named ? *named : ends_by_position(table, weight, options);
  if (!options.source.empty()) ends.source = table.column(options.source, "source");
  if (!options.target.empty()) ends.target = table.column(options.target, "target");
  require(ends.source != ends.target, "both ends of an edge are in ", table.describe(ends.source),
          "; use ", remedy(options, {{"source"}, {"target"}}));
  if (!named && table.has_headings()) doubt_one_mode(table, ends, options, remarks);

  const bool is_end = weight == ends.source || weight == ends.target;
  require(options.weight.empty() || !is_end, remedy(options, "weight"),
          " gives the column of an end");
  if (is_end || options.unweighted) weight = -1;
  if (weight < 0 && !options.unweighted) {
    if (!table.has_headings() && !ends_given) weight = weight_by_position(table, ends, options);
    const std::vector<Index> possible = possible_weights(table, ends);
    if (weight < 0 && possible.size() == 1 && options.distances == true) weight = possible[0];
    if (weight < 0 && !possible.empty())
      doubt_weight(table, possible[0], !ends_given, options, remarks);
    for (Index c = 0; weight < 0 && c < std::min(ends.source, ends.target); ++c) {
      if (possible.empty() && table.has_headings() && table[c].role == Role::unknown)
        doubt_weight(table, c, false, options, remarks);
    }
  }

  if (!table.header().empty() || table.width() > 2) {
    remarks.notes.push_back(
        message("Edges run from ", table.describe(ends.source), " to ", table.describe(ends.target),
                weight < 0 ? "" : ", weighted by " + table.describe(weight), "."));
  }
  if (table.header().empty() && weight == 2 && table.sample().dialect.separator == ',' &&
      table.sample().numeric(3)) {
    remarks.warnings.emplace_back(
        "Column 4 was not read; if it holds the weights' decimals, quote the weights.");
  }
  return {ends, weight};
}

}  // namespace cheeger::detail
