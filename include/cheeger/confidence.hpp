#pragma once

/// @file
/// Which nodes are borderline, and where else they could go.

#include <cheeger/graph.hpp>

namespace cheeger {

/// Stands where no cluster fits.
inline constexpr int no_cluster = -1;

/// One entry for each node.
struct Confidence {
  /// From 0 to 1: how its own cluster's pull compares with the runner-up's. 0.5 is a tie, and less
  /// means that the runner-up pulls harder. It ranks the nodes, and is not a probability.
  Eigen::VectorXd confidence;
  /// The label of the other cluster that pulls hardest, or `no_cluster` if none is within four
  /// edges.
  Labels runner_up;
};

/// How firmly each node belongs to its cluster, for labels from anywhere.
///
/// A cluster's pull is the time that a random walk of four steps from the node spends in it, over
/// the root of its volume. Each of the node's edges then casts a vote, split between the two pulls,
/// beside one vote that is split evenly. So a node with few edges is never sure, and one with none
/// gets 0.5. It takes four passes over the edges, for any number of clusters.
///
/// It sees nodes on a border. It cannot see that a whole cluster should be split or merged.
/// @throws InputError for the wrong number of labels, which may be any integers.
CHEEGER_API Confidence label_confidence(const GraphRef& adjacency, const Labels& labels,
                                        const RunControl& run = {});

}  // namespace cheeger
