#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <cheeger/detail/io/adjacency_table.hpp>
#include <cheeger/detail/io/edge_list.hpp>
#include <cheeger/detail/io/matrix_market.hpp>
#include <cheeger/detail/io/metis.hpp>
#include <cheeger/detail/io/npy.hpp>
#include <cheeger/detail/io/text.hpp>

namespace cheeger::detail {

/// The name of a format that we do not read and that could pass for an edge list, or nothing.
inline std::string_view foreign_format(std::string_view text) {
  Cells words;
  for (Tokenizer row(text.substr(0, 4096), {.quotes = false}); row.next_row();) {
    for (const Field& field : row.fields()) words.push_back(lowercase(field.text));
  }
  words.resize(words.size() + 4);
  const auto has = [&](std::string_view start) {
    return std::any_of(words.begin(), words.end(),
                       [&](auto& word) { return word.starts_with(start); });
  };
  const std::string& first = words[0];
  if (first.starts_with("<?xml") || first.starts_with("<!--") || first.starts_with("<graphml") ||
      first.starts_with("<gexf")) {
    if (has("<gexf")) return "GEXF";
    return text.substr(0, 4096).find("<graphml") != std::string_view::npos ? "GraphML" : "XML";
  }
  if (is_one_of(first, {"*vertices", "*network", "*arcs", "*edges"})) return "Pajek";
  const auto opens_graph = [](const std::string& word, const std::string& next) {
    return word.starts_with("graph[") || (word == "graph" && next.starts_with('['));
  };
  if (is_one_of(first, {"graph", "digraph", "strict", "graph{", "digraph{"}) &&
      contains(first + words[1] + words[2] + words[3], '{')) {
    return "Graphviz DOT";
  }
  const auto last = is_one_of(first, {"creator", "version"}) ? words.end() : words.begin() + 2;
  if (std::adjacent_find(words.begin(), last, opens_graph) != last) return "GML";
  if (is_one_of(first, {"{", "["}) || first.starts_with("{\"") || first.starts_with("[{") ||
      first.starts_with("[[")) {
    return "JSON";
  }
  return first == "p" && is_one_of(words[1], {"edge", "sp", "col"}) && whole_number(words[2]) >= 0
             ? "DIMACS"
             : "";
}

/// METIS has no banner. Without its extension, a file must prove itself: the header's counts match,
/// and every edge is listed from both ends.
inline std::optional<GraphFile> try_metis(const Context& context, std::string_view text,
                                          const ReadOptions& options) {
  try {
    const MetisHeader header = read_metis_header(text);
    const std::string_view body = text.substr(header.body);
    if (header.edges == 0 || std::ssize(body) / 256 > header.nodes + header.edges) return {};
    const Index spare_lines = count_line_ends(body) + 1 - header.nodes;
    if (spare_lines < 0 || spare_lines > 100) return {};
    return read_metis(context, text, options);
  } catch (const InputError&) {
    return {};
  }
}

inline GraphFile read_table_as_graph(const Context& context, std::string_view text,
                                     const ReadOptions& options) {
  Sample sample = sample_table(text, options);
  const bool matrix = options.format == GraphFormat::automatic
                          ? options.source.empty() && !find_edge_header(sample, options) &&
                                looks_like_matrix(sample)
                          : options.format == GraphFormat::adjacency_table;
  return matrix ? read_adjacency_table(context, std::move(sample), options)
                : read_edge_list(context, std::move(sample), options);
}

inline GraphFile read_any_graph(const Context& context, const Source& source,
                                const ReadOptions& options) {
  if (is_npy(source.bytes())) {
    const NumberRows matrix = read_npy(context, source.bytes());
    require_square(matrix.rows(), matrix.cols());
    require_node_count(matrix.rows(), options);
    return graph_of_matrix(context, matrix, NodeNames(matrix.rows()));
  }
  const std::string_view text = text_of(source);
  if (options.format == GraphFormat::matrix_market)
    return read_matrix_market(context, text, options);
  if (options.format == GraphFormat::metis) return read_metis(context, text, options);
  if (options.format != GraphFormat::automatic) return read_table_as_graph(context, text, options);

  const std::string_view foreign = foreign_format(text);
  require(foreign.empty(), "this is ", foreign,
          ", which cheeger does not read; export the graph as an edge list or Matrix Market");
  std::string name = lowercase(source.name());
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (has_matrix_market_banner(text) || name.ends_with(".mtx")) {
    return read_matrix_market(context, text, options);
  }
  if (name.ends_with(".graph") || name.ends_with(".mgraph") || name.ends_with(".metis")) {
    try {
      return read_metis(context, text, options);
    } catch (const InputError& error) {
      fail(error.what(), " (read as METIS for its extension; --format gives another format)");
    }
  }
  if (auto file = try_metis(context, text, options)) return std::move(*file);
  return read_table_as_graph(context, text, options);
}

}  // namespace cheeger::detail
