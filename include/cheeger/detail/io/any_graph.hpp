#pragma once

// Hands a graph's file to the reader of its format.

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <cheeger/detail/io/adjacency_table.hpp>
#include <cheeger/detail/io/edge_list.hpp>
#include <cheeger/detail/io/formats.hpp>
#include <cheeger/detail/io/gml.hpp>
#include <cheeger/detail/io/matrix_market.hpp>
#include <cheeger/detail/io/metis.hpp>
#include <cheeger/detail/io/npy.hpp>
#include <cheeger/detail/io/pajek.hpp>

namespace cheeger::detail {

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
  if (options.format != GraphFormat::adjacency_table) {
    const std::optional<Index> header = find_edge_header(sample, options);
    const bool edges = options.format == GraphFormat::edge_list || header ||
                       !options.source.empty() || !options.target.empty() ||
                       sample.dialect.dictionaries || !looks_like_matrix(sample);
    if (edges) return read_edge_list(context, std::move(sample), header, options);
  }
  accept_only(options, for_tables | for_weights | for_two_modes | for_missing_values,
              "an adjacency table");
  return graph_of_matrix(context, read_matrix_table(context, std::move(sample), options), options);
}

/// An array of edges goes through the reader of edge lists, so that the same rules and options
/// hold.
inline GraphFile read_npy_as_edges(const Context& context, NumberRows edges,
                                   const ReadOptions& options) {
  accept_only(options, ~unsigned{for_tables}, "a .npy array");
  constexpr Index widest = 4;
  // PyTorch Geometric keeps a row of sources over a row of targets.
  if (edges.rows() == 2 && edges.cols() > widest) edges.transposeInPlace();
  const std::string rows = as_text(edges);
  return read_edge_list(context, Sample(rows, {}), std::nullopt, options);
}

inline GraphFile read_npy_as_graph(const Context& context, std::string_view bytes,
                                   const ReadOptions& options) {
  if (options.format == GraphFormat::edge_list) {
    return read_npy_as_edges(context, read_npy(context, bytes, options.skip_incomplete), options);
  }
  require(
      options.format == GraphFormat::automatic || options.format == GraphFormat::adjacency_table,
      "this is a .npy array, and not what ", remedy(options, "format"), " says");
  accept_only(options, for_weights | for_two_modes, "a .npy matrix");
  NamedMatrix matrix{{}, read_npy(context, bytes, false)};
  Index i = 0;
  Index j = 0;
  if (matrix.values.minCoeff(&i, &j) < 0)
    matrix.first_negative = message("entry (", i + 1, ", ", j + 1, ") is ", matrix.values(i, j));
  return graph_of_matrix(context, std::move(matrix), options);
}

inline GraphFile read_any_graph(const Context& context, const Source& source,
                                const ReadOptions& options) {
  if (options.unweighted && !options.weight.empty()) {
    fail(remedy(options, "weight"), " contradicts ", remedy(options, "unweighted"));
  }
  if (is_npy(source.bytes())) return read_npy_as_graph(context, source.bytes(), options);
  const std::string_view text = text_of(source);
  const bool automatic = options.format == GraphFormat::automatic;
  const std::string_view opening = automatic ? format_by_opening(text) : "";
  if (opening == "GML" || options.format == GraphFormat::gml)
    return read_gml(context, text, options);
  if (opening == "Pajek" || options.format == GraphFormat::pajek)
    return read_pajek(context, text, options);
  if (opening == "GraphML" || options.format == GraphFormat::graphml) {
    fail("GraphML has a reader of its own; use ", remedy(options, "read_graphml"));
  }
  require(
      opening.empty(), "this is ", opening,
      ", which cheeger does not read; export the graph as an edge list, GraphML or Matrix Market");
  if (is_matrix_market(source, text, options)) return read_matrix_market(context, text, options);
  if (options.format == GraphFormat::metis) return read_metis(context, text, options);
  if (!automatic) return read_table_as_graph(context, text, options);

  if (is_one_of(extension_of(source), {".graph", ".mgraph", ".metis"})) {
    try {
      return read_metis(context, text, options);
    } catch (const InputError& error) {
      fail(error.what(), " (read as METIS for its extension; ", remedy(options, "format"),
           " gives another format)");
    }
  }
  // Known first with no options, so that one which METIS refuses cannot make it an edge list.
  const bool plain = option_outside(options, 0).empty();
  const bool as_table = !option_outside(options, ~unsigned{for_tables | for_ends}).empty();
  if (auto file = as_table ? std::nullopt
                           : try_metis(context, text,
                                       {.distances = false, .max_nodes = options.max_nodes})) {
    return plain ? std::move(*file) : read_metis(context, text, options);
  }
  return read_table_as_graph(context, text, options);
}

}  // namespace cheeger::detail
