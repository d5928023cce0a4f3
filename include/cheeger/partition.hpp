#pragma once

/// @file
/// k parts of bounded weight, with few edges between them.

#include <cheeger/scores.hpp>

namespace cheeger {

/// Options of `partition`.
struct PartitionOptions {
  /// No part weighs more than 1 + `imbalance` times an even share.
  double imbalance = 0.03;
  /// One for each node, finite and not negative. If empty, each node weighs 1.
  Eigen::VectorXd node_weights = {};
  RunControl run = {};  ///< Seed, threads, progress and cancellation.
};

/// Balanced parts, with their scores.
struct Partition : Scores {
  Labels labels = {};                 ///< 0 … k − 1, numbered by first appearance.
  Eigen::VectorXd part_weights = {};  ///< The node weights of each part.
  /// The heaviest part over an even share, less 1. Without node weights, that share is ⌈n / k⌉.
  double imbalance = 0;
};

/// Splits a graph into k parts within the bound on imbalance, with a low `edge_cut`.
///
/// No part is empty, and a part need not be connected. The method is multilevel (Karypis and Kumar,
/// 1998) and uses no eigenvectors. It takes about linear time, on at most two threads.
/// @throws InputError unless k lies from 1 to the number of nodes, or if the node weights cannot be
///   packed within the bound. The message then names a node, or an imbalance that is sure to work.
CHEEGER_API Partition partition(const GraphRef& adjacency, int k,
                                const PartitionOptions& options = {});

}  // namespace cheeger
