#pragma once

/// \file
/// Writers of graphs, labels and vectors.
///
/// Numbers take the fewest digits that read back exactly, whatever the locale. As with any stream,
/// a failed write shows in the stream's state. Names that do not match the nodes in number throw
/// `InputError`. For a graph with two sides, each table of nodes ends in a column "side".

#include <ostream>
#include <string>
#include <vector>

#include <cheeger/graph.hpp>
#include <cheeger/io/node_names.hpp>

namespace cheeger {

/// CSV with the header source,target[,weight]. A node without edges is kept as a loop of weight 0.
CHEEGER_API void write_edge_list(std::ostream& out, const GraphRef& adjacency,
                                 const NodeNames& names);

/// An edge list whose nodes are numbered from 1.
CHEEGER_API void write_edge_list(std::ostream& out, const GraphRef& adjacency);

/// The lower triangle by coordinate, as a pattern if every weight is 1.
CHEEGER_API void write_matrix_market(std::ostream& out, const GraphRef& adjacency);

/// CSV with the header node,cluster. A name that a spreadsheet would run as a formula gets an
/// apostrophe before it, which `read_labels` takes off again.
CHEEGER_API void write_labels(std::ostream& out, const Labels& labels, const NodeNames& names);

/// One column of `write_columns`.
struct NodeColumn {
  std::string heading;     ///< Its name.
  Eigen::VectorXd values;  ///< One for each node.
  /// If there are any, the value i is written as `words[i]`, and any other value as a number.
  std::vector<std::string> words = {};
};

/// CSV with a row for each node: its name, and then these columns. Names, headings and words are
/// as in `write_labels`.
CHEEGER_API void write_columns(std::ostream& out, const std::vector<NodeColumn>& columns,
                               const NodeNames& names);

/// CSV with a row for each node and a column for each labelling, which is headed by its number of
/// clusters, as in node,k2,k7. Labels count from 0, and names are as in `write_labels`.
CHEEGER_API void write_levels(std::ostream& out, const std::vector<Labels>& levels,
                              const NodeNames& names);

/// CSV with a row for each node, under the header node,v1,v2,… Names are as in `write_labels`.
CHEEGER_API void write_vectors(std::ostream& out, const Eigen::Ref<const Eigen::MatrixXd>& vectors,
                               const NodeNames& names);

/// METIS's .part format: one label a line. If every name is a number, the lines follow those.
CHEEGER_API void write_metis_part(std::ostream& out, const Labels& labels, const NodeNames& names);

}  // namespace cheeger
