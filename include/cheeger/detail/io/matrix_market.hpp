#pragma once

// Matrix Market: a banner, a size line, then entries by coordinate or as an array of columns.

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include <cheeger/detail/io/graph_file.hpp>

namespace cheeger::detail {

/// The banner starts with two percent signs, but some collections write one.
inline bool has_matrix_market_banner(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::string start = lowercase(text.substr(0, 14));
  return start == "%%matrixmarket" || start.starts_with("%matrixmarket");
}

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

inline double read_entry(const Tokenizer& row, Index column, Index from, Index to) {
  if (row[column].whole >= 0) return static_cast<double>(row[column].whole);
  const double value = plain_number(row[column].text).value_or(-1);
  if (!is_weight(value)) {
    row.fail("entry (", from + 1, ", ", to + 1, ") is ", shown(row[column].text),
             ": a weight must be a finite number and not negative",
             contains(row[column].text, ',') ? ", and this format has decimal points" : "");
  }
  return value;
}

struct MatrixMarketHeader {
  bool array = false;
  bool pattern = false;
  bool symmetric = false;
  Index nodes = 0;
  Index entries = 0;
  std::size_t body = 0;
};

inline Dialect matrix_market_dialect() { return {.comments = "%", .quotes = false}; }

inline MatrixMarketHeader read_matrix_market_header(std::string_view text,
                                                    const ReadOptions& options) {
  Tokenizer banner(text, {.comments = "", .quotes = false});
  require(has_matrix_market_banner(text) && banner.next_row() && banner.size() == 5,
          "line 1: a Matrix Market file starts with a banner such as \"%%MatrixMarket matrix "
          "coordinate real symmetric\"; for another format, pass --format");
  const auto word = [&](Index column, std::initializer_list<std::string_view> allowed) {
    std::string lower = lowercase(banner[column].text);
    if (!is_one_of(lower, allowed)) {
      banner.fail("the banner says ", shown(lower), ", which is not that of a graph's matrix");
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
  const Index n = header.nodes = read_count(sizes, 0, "the number of rows");
  if (read_count(sizes, 1, "the number of columns") != n) {
    sizes.fail("an adjacency matrix must be square, and this one is ", n, " x ", sizes[1].text);
  }
  require_node_count(n, options);
  if (header.array) {
    header.entries = header.symmetric ? n * (n + 1) / 2 : n * n;
  } else {
    header.entries = read_count(sizes, 2, "the number of entries");
  }
  header.body = sizes.next_offset();
  return header;
}

inline void read_coordinates(const Context& context, const Pieces& pieces,
                             const MatrixMarketHeader& header, Arcs& arcs) {
  pieces.for_each(context, [&](Tokenizer& row, Index piece) {
    ArcWriter out(arcs, pieces, piece);
    const Index fields = header.pattern ? 2 : 3;
    const Index nodes = header.nodes;
    while (row.next_row()) {
      if (row.size() != fields) row.fail("expected ", fields, " fields, and found ", row.size());
      const Index from = read_node(row, 0, nodes);
      const Index to = read_node(row, 1, nodes);
      out.add(from, to, fields == 2 ? 1 : read_entry(row, 2, from, to));
    }
  });
}

/// Column after column; a symmetric array holds each from the diagonal down.
inline void read_array(const Context& context, const Pieces& pieces,
                       const MatrixMarketHeader& header, Arcs& arcs) {
  Index from = 0;
  Index to = 0;
  pieces.for_each(in_order(context), [&](Tokenizer& row, Index piece) {
    ArcWriter out(arcs, pieces, piece);
    while (row.next_row()) {
      if (row.size() != 1) row.fail("expected one value, and found ", row.size());
      if (to == header.nodes) row.fail("the array has more than its ", header.entries, " entries");
      out.add(from, to, read_entry(row, 0, from, to));
      if (++from < header.nodes) continue;
      ++to;
      from = header.symmetric ? to : 0;
    }
  });
}

inline GraphFile read_matrix_market(const Context& context, std::string_view text,
                                    const ReadOptions& options) {
  const MatrixMarketHeader header = read_matrix_market_header(text, options);
  const Pieces pieces(context, text, matrix_market_dialect(), header.body);
  Arcs arcs = allocate_arcs(pieces.slots(), !header.pattern);
  (header.array ? read_array : read_coordinates)(context, pieces, header, arcs);
  const ArcTally tally = tally_arcs(context, arcs);
  require(tally.entries == header.entries, "the size line declares ", header.entries,
          " entries, and the file holds ", tally.entries);
  return merge_arcs(context, std::move(arcs), tally, NodeNames(header.nodes),
                    GraphFormat::matrix_market);
}

}  // namespace cheeger::detail
