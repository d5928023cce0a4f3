#pragma once

// Matrix Market: a banner, a size line, then entries by coordinate or as an array of columns.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <cheeger/detail/io/formats.hpp>
#include <cheeger/detail/io/graph_file.hpp>

namespace cheeger::detail {

/// A count or an index in a format that allows only whole numbers there.
inline Index read_count(const Tokenizer& row, Index column, std::string_view what) {
  if (row[column].whole >= 0) [[likely]]
    return row[column].whole;
  const double value = plain_number(row[column].text).value_or(-1);
  if (!(value >= 0 && value < 1e18 && value == std::floor(value))) {
    row.fail(what, " is ", shown(row[column].text), ", and must be a whole number below 10^18");
  }
  return static_cast<Index>(value);
}

/// A node's number in the file, 1 … nodes, as 0 … nodes − 1.
CHEEGER_INLINE inline Index read_node(const Tokenizer& row, Index column, Index nodes) {
  const Index whole = row[column].whole;
  const Index number = whole >= 0 ? whole : read_count(row, column, "a node's number");
  if (number < 1 || number > nodes) row.fail("node ", number, " is outside 1 to ", nodes);
  return number - 1;
}

[[noreturn]] inline void refuse_entry(const Tokenizer& row, Index column, Index from, Index to,
                                      const ReadOptions& options) {
  const std::string_view text = row[column].text;
  const std::string entry = message("entry (", from + 1, ", ", to + 1, ") is ");
  if (plain_number(text)) row.fail(entry, text, negative_remedy(options));
  row.fail(entry, shown(text), ", which is not a finite number",
           contains(text, ',') ? ": this format has decimal points" : "");
}

CHEEGER_INLINE inline double read_entry(const Tokenizer& row, Index column, Index from, Index to,
                                        const ReadOptions& options) {
  if (row[column].whole >= 0) return static_cast<double>(row[column].whole);
  const std::optional<double> value = plain_number(row[column].text);
  if (!value || (*value < 0 && refuses_negative(options))) [[unlikely]] {
    refuse_entry(row, column, from, to, options);
  }
  return *value;
}

struct MatrixMarketHeader {
  bool array = false;
  bool pattern = false;
  bool symmetric = false;
  Index rows = 0;
  Index columns = 0;
  Index entries = 0;
  std::size_t body = 0;
};

inline Dialect matrix_market_dialect() { return {.comments = "%", .quotes = false}; }

inline MatrixMarketHeader read_matrix_market_header(std::string_view text,
                                                    const ReadOptions& options) {
  Tokenizer banner(text, {.comments = "", .quotes = false});
  require(has_matrix_market_banner(text) && banner.next_row() && banner.size() == 5,
          "line 1: a Matrix Market file starts with a banner such as \"%%MatrixMarket matrix "
          "coordinate real symmetric\"; for another format, use ",
          remedy(options, "format"));
  const auto word = [&](Index column, std::initializer_list<std::string_view> allowed) {
    std::string lower = lowercase(banner[column].text);
    if (!is_one_of(lower, allowed)) {
      banner.fail("the banner says ", shown(lower),
                  ", which is not that of a real matrix, general or symmetric");
    }
    return lower;
  };
  word(1, {"matrix"});
  MatrixMarketHeader header{
      .array = word(2, {"coordinate", "array"}) == "array",
      .pattern = word(3, {"real", "double", "integer", "unsigned-integer", "pattern"}) == "pattern",
      .symmetric = word(4, {"general", "symmetric"}) == "symmetric"};
  if (header.array && header.pattern) banner.fail("an array cannot be a pattern");

  Tokenizer sizes(text, matrix_market_dialect(), banner.next_offset());
  if (!sizes.next_row() || sizes.size() != (header.array ? 2 : 3)) {
    sizes.fail("expected the numbers of ",
               header.array ? "rows and columns" : "rows, columns and entries");
  }
  const Index n = header.rows = read_count(sizes, 0, "the number of rows");
  header.columns = read_count(sizes, 1, "the number of columns");
  if (header.symmetric && header.columns != n) {
    sizes.fail("a symmetric matrix must be square, and this one is ", n, " x ", header.columns);
  }
  require_node_count(std::max(n, header.columns), options);
  if (header.array) {
    header.entries = header.symmetric ? n * (n + 1) / 2 : n * header.columns;
  } else {
    header.entries = read_count(sizes, 2, "the number of entries");
  }
  header.body = sizes.next_offset();
  return header;
}

inline void read_coordinates(const Context& context, const Pieces& pieces,
                             const MatrixMarketHeader& header, const ReadOptions& options,
                             Arcs& arcs) {
  pieces.for_each(context, [&](Tokenizer& row, Index piece) {
    ArcWriter out(arcs, pieces, piece);
    const Index fields = header.pattern ? 2 : 3;
    const Index rows = header.rows;
    const Index columns = header.columns;
    while (row.next_row()) {
      if (row.size() != fields) row.fail("expected ", fields, " fields, and found ", row.size());
      const Index from = read_node(row, 0, rows);
      const Index to = read_node(row, 1, columns);
      out.add(from, to, fields == 2 ? 1 : read_entry(row, 2, from, to, options));
    }
  });
}

/// Column after column; a symmetric array holds each from the diagonal down.
inline void read_array(const Context& context, const Pieces& pieces,
                       const MatrixMarketHeader& header, const ReadOptions& options, Arcs& arcs) {
  Index from = 0;
  Index to = 0;
  pieces.for_each(in_order(context), [&](Tokenizer& row, Index piece) {
    ArcWriter out(arcs, pieces, piece);
    while (row.next_row()) {
      if (row.size() != 1) row.fail("expected one value, and found ", row.size());
      if (to == header.columns || header.rows == 0)
        row.fail("the array has more than its ", header.entries, " entries");
      out.add(from, to, read_entry(row, 0, from, to, options));
      if (++from < header.rows) continue;
      ++to;
      from = header.symmetric ? to : 0;
    }
  });
}

/// The entries as the file lists them, from a row to a column.
struct MatrixEntries {
  MatrixMarketHeader header;
  Arcs arcs;
  ArcTally tally;

  /// Calls `visit(row, column, value)` for each entry of the whole matrix.
  template <class Visit>
  void for_each(const Visit& visit) const {
    // Some writers list both triangles under "symmetric".
    const bool mirror = header.symmetric && tally.fingerprint != 0;
    for (Index arc = 0; arc < arcs.size(); ++arc) {
      if (arcs.from[arc] == no_node) continue;
      const double value = header.pattern ? 1 : arcs.weights[arc];
      visit(arcs.from[arc], arcs.to[arc], value);
      if (mirror && arcs.from[arc] != arcs.to[arc]) visit(arcs.to[arc], arcs.from[arc], value);
    }
  }
};

inline MatrixEntries read_entries(const Context& context, std::string_view text,
                                  const MatrixMarketHeader& header, const ReadOptions& options) {
  const Pieces pieces(context, text, matrix_market_dialect(), header.body);
  Arcs arcs = allocate_arcs(pieces.slots(), !header.pattern);
  (header.array ? read_array : read_coordinates)(context, pieces, header, options, arcs);
  const ArcTally tally = tally_arcs(context, arcs);
  require(tally.entries == header.entries, "the size line declares ", header.entries,
          " entries, and the file holds ", tally.entries);
  return {header, std::move(arcs), tally};
}

/// For a matrix whose entries are no weights, so that any sign will do.
inline MatrixEntries read_signed_entries(const Context& context, std::string_view text,
                                         const ReadOptions& options) {
  return read_entries(context, text, read_matrix_market_header(text, options),
                      {.negative = Negative::absolute});
}

inline GraphFile read_matrix_market(const Context& context, std::string_view text,
                                    const ReadOptions& options) {
  accept_only(options, for_weights | for_two_modes, "Matrix Market");
  const MatrixMarketHeader header = read_matrix_market_header(text, options);
  require(header.rows == header.columns || options.bipartite,
          "an adjacency matrix must be square, and this one is ", header.rows, " x ",
          header.columns, "; ", two_mode_remedy(options));
  MatrixEntries entries = read_entries(context, text, header, options);
  if (!options.bipartite) {
    return merge_arcs(context, std::move(entries.arcs), entries.tally, NodeNames(header.rows),
                      GraphFormat::matrix_market, options);
  }
  require_node_count(header.rows + header.columns, options);
  Arcs across;
  entries.for_each(
      [&](Index row, Index column, double value) { across.add(row, header.rows + column, value); });
  if (header.pattern) across.weights = {};
  return merge_arcs(context, std::move(across),
                    join_sides(NodeNames(header.rows), NodeNames(header.columns)),
                    GraphFormat::matrix_market, options, {});
}

}  // namespace cheeger::detail
