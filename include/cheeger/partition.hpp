#pragma once

/// @file
/// k parts of bounded weight, with few edges between them.

#include <vector>

#include <cheeger/scores.hpp>

namespace cheeger {

/// Options of `partition`.
struct PartitionOptions {
  /// No part weighs more than 1 + `imbalance` times its share.
  double imbalance = 0.03;
  /// One for each node, finite and not negative. If empty, each node weighs 1.
  Eigen::VectorXd node_weights = {};
  /// One for each part, finite and above 0: {1, 2, 1} gives part 1 half of the weight. If empty,
  /// the shares are even.
  std::vector<double> shares = {};
  /// Whether each part must be in one piece.
  bool connected = false;
  RunControl run = {};  ///< Seed, threads, progress and cancellation.
};

/// Balanced parts, with their scores.
struct Partition : Scores {
  /// 0 … k − 1, in the order of `PartitionOptions::shares`, or else by first appearance.
  Labels labels = {};
  Eigen::VectorXd part_weights = {};  ///< The node weights of each part.
  /// The most that a part weighs over its share, less 1. Without node weights, a share is rounded
  /// up to whole nodes.
  double imbalance = 0;
  std::vector<Index> pieces = {};  ///< For each part, its number of connected pieces.
};

/// Splits a graph into k parts within the bound on imbalance, with a low `edge_cut`.
///
/// No part is empty. The method is multilevel (Karypis and Kumar,
/// 1998) and uses no eigenvectors. Time and memory grow with the edges, and with log k.
/// @throws InputError unless k lies from 1 to the number of nodes, or if the node weights cannot be
///   packed within the bound. The message then names a node, or an imbalance that is sure to work.
/// @throws InputError if the parts must be `connected` and none are found within the bound, as in a
///   star or a graph of more than k components. The message gives the cause or the best imbalance.
CHEEGER_API Partition partition(const GraphRef& adjacency, int k,
                                const PartitionOptions& options = {});

}  // namespace cheeger
