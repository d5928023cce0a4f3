#pragma once

// Edge lists: a row for each edge, whose nodes are numbered by first appearance.

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cheeger/detail/io/edge_columns.hpp>
#include <cheeger/detail/io/edge_doubts.hpp>
#include <cheeger/detail/io/graph_file.hpp>

namespace cheeger::detail {

/// The weight in a row that ends in {'weight': 2.5, …}, or 1.
inline double attribute_weight(const Tokenizer& row) {
  for (Index column = 2; column + 1 < row.size(); ++column) {
    if (!is_one_of(row[column].text, {"{'weight':", "'weight':"})) continue;
    const std::string_view cell = row[column + 1].text;
    const double weight = plain_number(cell.substr(0, cell.size() - 1)).value_or(-1);
    if (!is_weight(weight)) row.fail(shown(cell), " is not a finite weight of 0 or more");
    return weight;
  }
  return 1;
}

struct EdgeReader {
  const Table& table;
  EdgeColumns columns;
  bool ragged;  ///< Whether the rows may differ in length.
  Pieces pieces;
  Arcs arcs = {};
  std::vector<NodeNames> listed = std::vector<NodeNames>(pieces.count());

  /// Fills `arcs` with `number(row, column, list)` of each end. Gives up, returning false, on a −1.
  template <class Number>
  bool read(const Context& context, const Number& number) {
    std::atomic<bool> complete = true;
    pieces.for_each(context, [&](Tokenizer& row, Index piece) {
      if (!complete) return;
      const EdgeColumns use = columns;
      const Index needed = use.needed();
      NodeNames list;
      for (ArcWriter out(arcs, pieces, piece); table.next_row(row, needed, ragged);) {
        const Index from = number(row, use.source, list);
        const Index to = number(row, use.target, list);
        if (from < 0 || to < 0) {
          complete = false;
          return;
        }
        double weight = 1;
        if (use.weight >= 0) weight = table.weight(row, use.weight);
        if (use.attributes) weight = attribute_weight(row);
        out.add(from, to, weight);
      }
      listed[piece] = std::move(list);
    });
    return complete;
  }

  /// For nodes called by small numbers, which threads can read and a plain array can look up.
  std::optional<NodeNames> read_numbers(const Context& context) {
    const Index limit = std::min<Index>(16 * arcs.size() + 1024, std::numeric_limits<Node>::max());
    if (!read(context, [limit](const Tokenizer& row, Index column, NodeNames& /*list*/) {
          return row[column].whole < limit ? row[column].whole : -1;
        })) {
      return std::nullopt;
    }
    return renumber(context);
  }

  /// Threads list each piece's names, and one thread then numbers them.
  NodeNames read_names(const Context& context) {
    read(context, [&](const Tokenizer& row, Index column, NodeNames& list) {
      if (row[column].text.empty())
        row.fail(table.describe(column), " is empty, and must name a node");
      list.push_back(row[column].text);
      return 0;
    });
    NameIndex index;
    for (Index piece = 0; piece < pieces.count(); ++piece) {
      context.report("numbering the nodes",
                     static_cast<double>(piece) / static_cast<double>(pieces.count()));
      const std::vector<Node> ends = index.add_all(std::exchange(listed[piece], {}));
      for (Index row = 0; 2 * row < std::ssize(ends); ++row) {
        arcs.from[pieces.first_slot(piece) + row] = ends[2 * row];
        arcs.to[pieces.first_slot(piece) + row] = ends[2 * row + 1];
      }
    }
    return index.release();
  }

  /// From the numbers in the file to 0, 1, … by first appearance.
  NodeNames renumber(const Context& context) {
    constexpr Index grain = 8 * light_grain;
    Node largest = 0;
    for (const Node part : parallel_map(context, arcs.size(), grain, [&](Chunk chunk) {
           const Index size = chunk.end - chunk.begin;
           return std::max(Labels::Map(&arcs.from[chunk.begin], size).maxCoeff(),
                           Labels::Map(&arcs.to[chunk.begin], size).maxCoeff());
         })) {
      largest = std::max(largest, part);
    }
    Buffer<Node> node_of(largest + Index{1}, no_node);
    NodeNames names;
    const auto look_up = [&names, nodes = node_of.data()](Node& number) CHEEGER_INLINE {
      Node& node = nodes[number];
      if (node == no_node) [[unlikely]] {
        node = static_cast<Node>(names.size());
        std::array<char, 16> digits{};
        names.push_back({digits.data(), std::to_chars(digits.data(), &digits.back(), number).ptr});
      }
      number = node;
    };
    parallel_chunks(in_order(context), arcs.size(), grain, [&](Chunk chunk) {
      Node* const from = arcs.from.data();
      Node* const to = arcs.to.data();
      for (Index arc = chunk.begin; arc < chunk.end; ++arc) {
        if (from[arc] == no_node) continue;
        look_up(from[arc]);
        look_up(to[arc]);
      }
    });
    return names;
  }
};

inline GraphFile read_edge_list(const Context& context, Sample sample, const ReadOptions& options) {
  const auto known_header = find_edge_header(sample, options);
  Table table(std::move(sample), options, known_header);
  const EdgeColumns columns = choose_edge_columns(table, options);
  if (columns.weight >= 0) table.settle_decimal_mark(context, {columns.weight});
  const bool ragged = columns.attributes || (options.unweighted && table.header().empty());
  EdgeReader reader{table, columns, ragged, table.split(context, columns.needed())};
  reader.arcs = allocate_arcs(
      reader.pieces.slots(),
      columns.weight >= 0 ||
          (columns.attributes && table.sample().file.find("'weight':") != std::string_view::npos));
  std::optional<NodeNames> numbers = reader.read_numbers(context);
  const bool named = !numbers;
  NodeNames names = named ? reader.read_names(context) : std::move(*numbers);
  require_node_count(names.size(), options);

  const ArcTally tally = tally_arcs(context, reader.arcs);
  GraphFile file =
      merge_arcs(context, std::move(reader.arcs), tally, std::move(names), GraphFormat::edge_list);
  static_cast<Remarks&>(file) = remark_on_columns(table, columns, options);
  if (table.header().empty() && !options.header && !file.weighted) {
    doubt_first_row(table, file);
    doubt_counts(table, file);
  }
  if (named && !table.header().empty()) {
    doubt_repeated_header(table.header()[columns.source], table.header()[columns.target], file);
  }
  if (named) doubt_names(file);
  return file;
}

}  // namespace cheeger::detail
