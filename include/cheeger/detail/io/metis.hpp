#pragma once

// METIS: a header "nodes edges [format [constraints]]", then a line for each node with its size and
// weights, if the format says so, and its neighbours. An empty line is a node without neighbours.

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/matrix_market.hpp>

namespace cheeger::detail {

struct MetisHeader {
  Index nodes = 0;
  Index edges = 0;
  Index sizes = 0;  ///< The fields that open a line, and that only METIS's own objective uses.
  Index constraints = 0;  ///< The node weights that follow them.
  bool edge_weights = false;
  std::size_t body = 0;
};

inline MetisHeader read_metis_header(std::string_view text) {
  Tokenizer row(text, {.comments = "%", .quotes = false});
  if (!row.next_row() || row.size() < 2 || row.size() > 4) {
    row.fail("a METIS file starts with \"nodes edges [format [constraints]]\"");
  }
  const Index format = row.size() > 2 ? read_count(row, 2, "the format") : 0;
  if (format > 111 || format / 10 % 10 > 1 || format % 10 > 1) {
    row.fail("the format is ", format, ", and must be up to three digits, each 0 or 1");
  }
  const Index constraints = row.size() > 3 ? read_count(row, 3, "the number of constraints") : 0;
  const bool node_weights = format / 10 % 10 == 1;
  if (constraints > 0 && !node_weights) row.fail("there are constraints, but no node weights");
  return {.nodes = read_count(row, 0, "the number of nodes"),
          .edges = read_count(row, 1, "the number of edges"),
          .sizes = format / 100,
          .constraints = node_weights ? std::max<Index>(constraints, 1) : 0,
          .edge_weights = format % 10 == 1,
          .body = row.next_offset()};
}

/// Counts of lines and of the neighbours that they list.
struct MetisPlace {
  Index node = 0;
  Index arc = 0;
};

/// Where each piece starts, and the last one ends.
inline std::vector<MetisPlace> locate_pieces(const Context& context, const Pieces& pieces,
                                             const MetisHeader& header) {
  const Index lead = header.sizes + header.constraints;
  const Index stride = header.edge_weights ? 2 : 1;
  std::vector<MetisPlace> places(pieces.count() + 1);
  pieces.for_each(context, [&](Tokenizer& row, Index piece) {
    MetisPlace count;
    for (; row.next_row(); ++count.node)
      count.arc += std::max<Index>(row.size() - lead, 0) / stride;
    places[piece + 1] = count;
  });
  for (Index piece = 0; piece < pieces.count(); ++piece) {
    places[piece + 1].node += places[piece].node;
    places[piece + 1].arc += places[piece].arc;
  }
  return places;
}

inline void read_metis_line(const Tokenizer& row, const MetisHeader& header, MetisPlace& at,
                            const ReadOptions& options, Arcs& arcs, Eigen::MatrixXd& node_weights) {
  const Index lead = header.sizes + header.constraints;
  const Index stride = header.edge_weights ? 2 : 1;
  if (row.size() < lead) row.fail("node ", at.node + 1, " lacks its size or a weight");
  if ((row.size() - lead) % stride != 0) row.fail("the last neighbour lacks its edge weight");
  for (Index c = 0; c < header.constraints; ++c) {
    node_weights(at.node, c) =
        static_cast<double>(read_count(row, header.sizes + c, "a node weight"));
  }
  for (Index column = lead; column < row.size(); column += stride, ++at.arc) {
    const Index to = read_node(row, column, header.nodes);
    arcs.from[at.arc] = static_cast<Node>(at.node);
    arcs.to[at.arc] = static_cast<Node>(to);
    if (header.edge_weights)
      arcs.weights[at.arc] = read_entry(row, column + 1, at.node, to, options);
  }
}

/// Names an arc whose mirror image is missing or weighs something else.
[[noreturn]] inline void refuse_one_way_arc(const Context& context, Index nodes, Arcs& arcs) {
  if (arcs.weights.empty()) arcs.weights.assign(arcs.size(), 1);
  const Csr rows = assemble_rows(context, nodes, arcs, Direction::as_given);
  for (Index from = 0; from < nodes; ++from) {
    rows.for_each_neighbour(from, [&](Index to, double weight) {
      const double mirror = arc_weight(rows, to, from);
      require(mirror == weight, "node ", from + 1, " lists node ", to + 1, ", which ",
              mirror == 0 ? "does not list it" : "gives the edge another weight or count");
    });
  }
  fail("the two ends of an edge list it differently");
}

inline GraphFile read_metis(const Context& context, std::string_view text,
                            const ReadOptions& options) {
  accept_only(options, for_weights, "METIS");
  const MetisHeader header = read_metis_header(text);
  require_node_count(header.nodes, options);
  const Pieces pieces(context, text, {.comments = "%", .quotes = false, .empty_rows = true},
                      header.body);
  const std::vector<MetisPlace> places = locate_pieces(context, pieces, header);
  // A last line that is empty and has no line end cannot be seen.
  const bool unseen_line = header.sizes + header.constraints == 0 && places.back().node > 0;
  require(places.back().node + static_cast<Index>(unseen_line) >= header.nodes,
          "the header declares ", header.nodes, " nodes, and the file has lines for ",
          places.back().node);
  require(header.constraints <= std::ssize(text) / std::max<Index>(header.nodes, 1),
          "the file is too short for ", header.constraints, " weights a node");

  Arcs arcs = allocate_arcs(places.back().arc, header.edge_weights);
  Eigen::MatrixXd node_weights(header.constraints > 0 ? header.nodes : 0, header.constraints);
  pieces.for_each(context, [&](Tokenizer& row, Index piece) {
    for (MetisPlace at = places[piece]; row.next_row(); ++at.node) {
      if (at.node < header.nodes) {
        read_metis_line(row, header, at, options, arcs, node_weights);
      } else if (row.size() > 0) {
        row.fail("the header declares ", header.nodes, " nodes, and this line is one more");
      }
    }
  });
  const ArcTally tally = tally_arcs(context, arcs);
  if (tally.fingerprint != 0) refuse_one_way_arc(context, header.nodes, arcs);
  // Writers disagree on whether a loop counts as an edge.
  const Index edges = (tally.entries - tally.loops) / 2;
  require(header.edges >= edges && header.edges <= edges + tally.loops, "the header declares ",
          header.edges, " edges, and the lines list ", edges);
  GraphFile file = merge_arcs(context, std::move(arcs), tally, NodeNames(header.nodes),
                              GraphFormat::metis, options);
  file.node_weights = std::move(node_weights);
  return file;
}

}  // namespace cheeger::detail
