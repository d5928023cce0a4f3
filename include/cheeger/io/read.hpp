#pragma once

/// \file
/// Readers of graphs, points, matrices and labels. docs/formats.md describes the formats.
///
/// Each reader finds the format and the layout from the file. Bad or ambiguous content throws
/// `InputError`, which names the line; a file too large for memory throws `LimitError`. Time and
/// memory are linear in the size of the file and the number of nodes that it declares.

#include <string>
#include <string_view>
#include <vector>

#include <Eigen/SparseCore>

#include <cheeger/graph.hpp>
#include <cheeger/io/node_names.hpp>
#include <cheeger/io/read_options.hpp>
#include <cheeger/io/source.hpp>
#include <cheeger/points_ref.hpp>

namespace cheeger {

/// A dense matrix that is stored row by row.
using NumberRows = RowMatrix<double>;

/// A row for each point, in one of two forms. The other is empty.
struct PointTable {
  NumberRows points = {};  ///< The dense form.
  SparseRows sparse = {};  ///< The sparse form.

  /// Whichever it has, as the argument of a call.
  [[nodiscard]] PointsRef table() const {
    return sparse.rows() > 0 ? PointsRef(sparse) : PointsRef(points);
  }
};

/// A graph as it was read. Each entry of the file became an edge, a dropped loop (see `Graph`), a
/// zero or a repeat.
struct GraphFile : Remarks {
  Graph graph = {};                             ///< Undirected, whatever the file says.
  NodeNames names = {};                         ///< What the file calls each node.
  GraphFormat format = GraphFormat::automatic;  ///< The format that was read.
  /// A row for each node and a column for each of METIS's constraints, or empty.
  Eigen::MatrixXd node_weights = {};
  bool weighted = false;  ///< Whether weights were read.
  /// Every edge was listed both ways with equal weight, up to rounding, and counts once.
  bool mirrored = false;
  Index entries = 0;  ///< The edges as the file lists them.
  Index zeros = 0;    ///< Entries of weight 0, which were dropped.
  /// Entries merged into an earlier one, mirror images aside. With weights, they add up.
  Index repeats = 0;
  /// With `ReadOptions::distances`, those between the nodes, for `cluster_points` under
  /// `Metric::precomputed`. They are dense if every pair has one.
  PointTable distances = {};
};

/// Points as they were read.
struct PointFile : Remarks, PointTable {
  NodeNames names = {};  ///< From a column of distinct names, or else the rows' numbers from 1.
  /// What the header calls each coordinate, if it tells them apart.
  std::vector<std::string> headings = {};
  Eigen::RowVectorXd means = {};       ///< Before the coordinates were standardized, if they were.
  Eigen::RowVectorXd deviations = {};  ///< Likewise.
};

/// A symmetric matrix as it was read.
struct MatrixFile : Remarks {
  Eigen::SparseMatrix<double> matrix = {};  ///< Both triangles and the diagonal.
  NodeNames names = {};                     ///< What the file calls each row.
};

/// Labels as they were read.
struct LabelFile : Remarks {
  Labels labels = {};  ///< For each node, from 0 by first appearance among the nodes.
  std::vector<std::string> clusters = {};  ///< What the file calls each label.
};

/// Reads an edge list, Matrix Market, METIS, GML, Pajek or a dense adjacency matrix (a table or
/// .npy). GraphML has a reader of its own, in io/graphml.hpp.
CHEEGER_API GraphFile read_graph(const Source& source, const ReadOptions& options = {});

/// Reads a table, a NumPy .npy array or a Matrix Market matrix with a row for each point. A table's
/// text, ids, row numbers and classes are no coordinates, unless `options.columns` says so.
CHEEGER_API PointFile read_points(const Source& source, const ReadOptions& options = {});

/// Reads more points like `known`, for `PointModel::predict`. Where both files have headings, the
/// coordinates are found by those, in any order. They are standardized as `known` was.
CHEEGER_API PointFile read_new_points(const Source& source, const PointFile& known,
                                      const ReadOptions& options = {});

/// Reads a symmetric matrix with entries of either sign, for `smallest_eigenpairs`, from Matrix
/// Market, a table or .npy. One triangle stands for both, and one column for a diagonal matrix.
/// A matrix that is not symmetric, up to rounding, is an error.
CHEEGER_API MatrixFile read_matrix(const Source& source, const ReadOptions& options = {});

/// Reads a label for each of `names`: rows of a node and its label, in any order, or one label a
/// line. A label is any text. A node without a label is an error. Of the options, `label` and those
/// for tables apply.
CHEEGER_API LabelFile read_labels(const Source& source, const NodeNames& names,
                                  const ReadOptions& options = {});

/// The first node with this name, or else with the same whole number (7 finds "7.0"), or else −1.
/// It looks at every name.
CHEEGER_API Node find_node(const NodeNames& names, std::string_view name);

}  // namespace cheeger
