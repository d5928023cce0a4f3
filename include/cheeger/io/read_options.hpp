#pragma once

/// \file
/// What a reader may be told, and what it says back.

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <cheeger/run_control.hpp>
#include <cheeger/types.hpp>

namespace cheeger {

/// The formats of graph files.
enum class GraphFormat {
  automatic,        ///< Found from the content and the extension.
  edge_list,        ///< A table or a .npy array with a row for each edge.
  matrix_market,    ///< By coordinate or as an array.
  metis,            ///< A line of neighbours for each node.
  adjacency_table,  ///< A dense matrix, as a table or a .npy array.
  gml,              ///< The Graph Modelling Language.
  pajek,            ///< Pajek's .net.
  graphml,          ///< Read by `read_graphml`, which needs pugixml.
};

/// What becomes of a negative weight, such as a correlation.
enum class Negative {
  refuse,    ///< It is an error.
  drop,      ///< The edge is left out.
  absolute,  ///< Its size is the weight.
};

/// A part of the remedy that a message proposes, such as {"header", "true"} or {"weight", "trips"}.
struct Setting {
  /// A member of `ReadOptions`, or the reader to call instead, such as "read_points".
  std::string member;
  /// A flag is "true" or "false", and an enumerator has its bare name. Unset if the reader has
  /// no value to propose.
  std::optional<std::string> value = {};
};

/// What is left unset is found from the file. Where the file is ambiguous, the error names the
/// member that settles it. A member that does not apply to the file is an error too.
/// A column is given by its name in the header, or by its number from 1.
struct ReadOptions {
  GraphFormat format = GraphFormat::automatic;  ///< The format of the file.
  /// What separates a table's cells. A space stands for any run of spaces and tabs.
  std::optional<char> separator = {};
  /// '.' or ','. Once it is given, the other mark may group thousands.
  std::optional<char> decimal = {};
  std::optional<bool> header = {};  ///< Whether a table starts with a header.
  /// The characters that start a comment line; unset, they are # and %.
  std::optional<std::string> comments = {};
  std::string source = {};  ///< The column of one end of an edge.
  std::string target = {};  ///< The column of the other end.
  std::string weight = {};  ///< The column or the attribute that holds an edge's weight.
  /// Gives every edge the weight 1. In a matrix, the edges are the entries that are not 0.
  bool unweighted = false;
  Negative negative = Negative::refuse;  ///< What becomes of negative weights.
  /// Whether the weights are distances. If so, `GraphFile::distances` has them, and the graph joins
  /// each node to its ten nearest, with Gaussian weights on a local scale (Zelnik-Manor and Perona,
  /// 2004). Unset, they are affinities, but a table that looks like distances is refused.
  std::optional<bool> distances = {};
  /// The two ends of an edge, or a matrix's rows and columns, are different kinds of node.
  bool bipartite = false;
  /// The columns of a table of points that hold coordinates. An entry may be a range, as in "2-65".
  std::vector<std::string> columns = {};
  std::vector<std::string> exclude = {};  ///< Columns, or ranges of them, that hold no coordinates.
  bool standardize = false;               ///< Brings each coordinate to mean 0 and variance 1.
  /// Points from Matrix Market coordinates that are mostly zeros go to `PointTable::sparse`, unless
  /// they are standardized.
  bool keep_sparse = false;
  /// Leaves out each point or edge that lacks a value, instead of refusing the file.
  bool skip_incomplete = false;
  std::string label = {};  ///< The column of a label file that holds the labels.
  /// A larger graph is refused. A header of a few bytes can ask for gigabytes.
  Index max_nodes = std::numeric_limits<Node>::max() - 1;
  RunControl run = {};  ///< Threads, progress and cancellation.
  /// Words a remedy for the users of a front end, to follow "use" in an error or a warning.
  /// Unset, a remedy reads as in `ReadOptions::header = true`.
  std::function<std::string(const std::vector<Setting>&)> word_remedy = {};
};

/// What a reader decided, in sentences for the file's owner.
struct Remarks {
  std::vector<std::string> notes = {};     ///< Which columns were used, and what was skipped.
  std::vector<std::string> warnings = {};  ///< Where the owner may have meant something else.
};

}  // namespace cheeger
