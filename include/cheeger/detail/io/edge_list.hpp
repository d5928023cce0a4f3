#pragma once

// Edge lists: a row for each edge, whose nodes are numbered by first appearance.

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cheeger/detail/io/edge_columns.hpp>
#include <cheeger/detail/io/edge_doubts.hpp>
#include <cheeger/detail/io/graph_file.hpp>

namespace cheeger::detail {

/// The weight in a row that ends in {'weight': 2.5, …}, or 1.
inline double attribute_weight(const Tokenizer& row, std::string_view attribute,
                               const ReadOptions& options) {
  double weight = 1;
  if (row.size() == 2 && !row[1].text.starts_with('{')) return weight;
  const std::string_view dictionary = row[row.size() - 1].text;
  if (row.size() != 3 || !dictionary.starts_with('{') || !dictionary.ends_with('}')) {
    row.fail("expected two nodes and a dictionary; quote any name that holds the separator");
  }
  for_each_item(dictionary, [&](std::string_view key, std::string_view text) {
    if (key != attribute) return;
    const std::optional<double> value = python_number(text);
    if (!value) row.fail(shown(key), " is ", shown(text), ", which is not a finite number");
    if (*value < 0 && refuses_negative(options))
      row.fail(shown(key), " is ", *value, negative_remedy(options));
    weight = *value;
  });
  return weight;
}

struct EdgeReader {
  const Table& table;
  const ReadOptions& options;
  EdgeColumns columns;
  bool ragged;  ///< Whether the rows may differ in length.
  Pieces pieces;
  Arcs arcs = {};
  std::vector<NodeNames> listed = std::vector<NodeNames>(pieces.count());
  std::vector<Index> skipped = std::vector<Index>(pieces.count());

  [[nodiscard]] bool is_incomplete(const Tokenizer& row) const {
    return table.lacks_name(row, columns.source) || table.lacks_name(row, columns.target) ||
           (columns.weight >= 0 && is_missing(row[columns.weight].text));
  }

  /// Fills `arcs` with `number(row, column, list)` of each end. Gives up, returning false, on a −1.
  template <class Number>
  bool read(const Context& context, const Number& number) {
    std::atomic<bool> complete = true;
    pieces.for_each(context, [&](Tokenizer& row, Index piece) {
      if (!complete) return;
      const EdgeColumns use = columns;
      const Index needed = use.needed();
      const bool skip = options.skip_incomplete;
      const bool dictionaries = table.sample().dialect.dictionaries;
      NodeNames list;
      skipped[piece] = 0;
      for (ArcWriter out(arcs, pieces, piece); table.next_row(row, needed, ragged);) {
        if (skip && is_incomplete(row)) [[unlikely]] {
          ++skipped[piece];
          continue;
        }
        const Index from = number(row, use.source, list);
        const Index to = number(row, use.target, list);
        if (from < 0 || to < 0) {
          complete = false;
          return;
        }
        double weight = 1;
        if (use.weight >= 0) weight = table.weight(row, use.weight);
        if (dictionaries) weight = attribute_weight(row, use.attribute, options);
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
      if (table.lacks_name(row, column)) table.refuse_missing(row, column);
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

/// Where every name is a whole number, 7 and 7.0 are one node: a column with a gap in it, or a row
/// with a weight, turns to floats in pandas and NumPy.
inline void merge_equal_numbers(Arcs& arcs, NodeNames& names) {
  bool floats = false;
  for (Index node = 0; node < names.size(); ++node) {
    if (whole_value(names.stored(node)) < 0) return;
    floats = floats || whole_number(names.stored(node)) < 0;
  }
  if (!floats) return;
  NameIndex values;
  NodeNames merged;
  std::vector<Node> node_of;
  for (Index node = 0; node < names.size(); ++node) {
    node_of.push_back(values.add(message(whole_value(names.stored(node)))));
    if (values.size() > merged.size()) merged.push_back(names.stored(node));
  }
  for (Buffer<Node>* ends : {&arcs.from, &arcs.to}) {
    for (Node& end : *ends) end = end == no_node ? no_node : node_of[end];
  }
  names = std::move(merged);
}

/// Makes the first ends one kind of node and the second ends another.
inline void separate_sides(Arcs& arcs, NodeNames& names) {
  const auto renumber = [&](Buffer<Node>& ends, Index first) {
    NodeNames side;
    std::vector<Node> node_of(names.size(), no_node);
    for (Node& end : ends) {
      if (end == no_node) continue;
      if (node_of[end] == no_node) {
        node_of[end] = static_cast<Node>(first + side.size());
        side.push_back(names.stored(end));
      }
      end = node_of[end];
    }
    return side;
  };
  const NodeNames first = renumber(arcs.from, 0);
  names = join_sides(first, renumber(arcs.to, first.size()));
}

/// KONECT's files open with "% sym", "% asym" or "% bip", and their columns are fixed.
inline std::string konect_kind(std::string_view text) {
  const auto banner =
      split_line(text.substr(0, text.find_first_of("\r\n")), {.separator = '%', .comments = ""});
  if (!banner || !(*banner)[0].empty()) return "";
  const std::string_view kind = (*banner)[1].substr(0, (*banner)[1].find_first_of(" \t"));
  return std::string(is_one_of(kind, {"sym", "asym", "bip"}) ? kind : "");
}

inline GraphFile read_edge_list(const Context& context, Sample sample,
                                std::optional<Index> known_header, const ReadOptions& options) {
  accept_only(
      options,
      for_tables | for_ends | for_named_weight | for_weights | for_two_modes | for_missing_values,
      "an edge list");
  const std::string konect = konect_kind(sample.file);
  Table table(std::move(sample), options, known_header);
  Remarks remarks{table.notes()};
  const EdgeColumns columns = choose_edge_columns(table, !konect.empty(), options, remarks);
  if (columns.weight >= 0) table.settle_decimal_mark(context, {columns.weight});
  const bool ragged =
      table.sample().dialect.dictionaries || (options.unweighted && table.header().empty());
  EdgeReader reader{table, options, columns, ragged, table.split(context, columns.needed())};
  reader.arcs =
      allocate_arcs(reader.pieces.slots(), columns.weight >= 0 || !columns.attribute.empty());
  std::optional<NodeNames> numbers = reader.read_numbers(context);
  const bool named = !numbers;
  NodeNames names = named ? reader.read_names(context) : std::move(*numbers);
  if (named) merge_equal_numbers(reader.arcs, names);
  if (options.bipartite || konect == "bip") separate_sides(reader.arcs, names);
  note_skipped_rows(std::accumulate(reader.skipped.begin(), reader.skipped.end(), Index{0}),
                    names.size(), remarks);

  GraphFile file = merge_arcs(context, std::move(reader.arcs), std::move(names),
                              GraphFormat::edge_list, options, std::move(remarks));
  if (table.header().empty() && !options.header) {
    if (!file.weighted) doubt_first_row(table, options, file);
    if (!file.weighted) doubt_counts(table, options, file);
    doubt_numbering(table, options, file);
  }
  if (!table.has_headings() && columns.weight == 2 && options.weight.empty())
    doubt_log(table, options, file);
  if (named && !table.header().empty()) {
    doubt_repeated_header(table.header()[columns.source], table.header()[columns.target], file);
  }
  if (named && !file.names.has_sides()) doubt_names(file);
  return file;
}

}  // namespace cheeger::detail
