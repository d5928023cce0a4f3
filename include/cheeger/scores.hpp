#pragma once

/// @file
/// Scores of a set of nodes, of a labelling, and of the agreement between two labellings.
///
/// cut(S) is the weight that leaves S, and vol S the sum of its degrees. Labels may be any
/// integers. Each call takes about linear time. It throws `InputError` for a node that is out of
/// range or in a set twice, or for the wrong number of labels.

#include <vector>

#include <cheeger/graph.hpp>

namespace cheeger {

/// The scores of a labelling. The vectors have one entry for each cluster, in order of first
/// appearance.
struct Scores {
  std::vector<Index> sizes = {};      ///< The number of nodes.
  Eigen::VectorXd volumes = {};       ///< vol C
  Eigen::VectorXd cuts = {};          ///< cut(C)
  Eigen::VectorXd conductances = {};  ///< cut(C) / min(vol C, vol V∖C), and 0 if no edge is cut.
  double edge_cut = 0;                ///< The weight between clusters, each edge once.
  double normalized_cut = 0;          ///< Σ cut(C) / vol C
  double modularity = 0;              ///< `coverage`, less what the degrees alone would give.
  double coverage = 1;                ///< The share of the weight that lies within clusters.
};

/// Every score of a labelling, in one pass.
CHEEGER_API Scores evaluate(const GraphRef& adjacency, Labels labels, const RunControl& run = {});

/// Σ cut(C) / vol C over the clusters (Shi and Malik, 2000). Lower is better.
CHEEGER_API double normalized_cut(const GraphRef& adjacency, const Labels& labels);

/// The share of the weight that lies within clusters, less the share expected from the degrees
/// (Newman and Girvan, 2004). Higher is better.
CHEEGER_API double modularity(const GraphRef& adjacency, const Labels& labels);

/// cut(S), the weight that leaves the set.
CHEEGER_API double cut_size(const GraphRef& adjacency, const std::vector<Node>& set);

/// vol S, the sum of the set's degrees.
CHEEGER_API double volume(const GraphRef& adjacency, const std::vector<Node>& set);

/// cut(S) / min(|S|, |V∖S|).
/// @throws InputError if a side is empty.
CHEEGER_API double sparsity(const GraphRef& adjacency, const std::vector<Node>& set);

/// cut(S) / min(vol S, vol V∖S), and 0 if no edge is cut.
/// @throws InputError if a side is empty.
CHEEGER_API double conductance(const GraphRef& adjacency, const std::vector<Node>& set);

/// The share of pairs on which two labellings agree, corrected for chance (Hubert and Arabie,
/// 1985): 1 if they are the same partition, and about 0 if they are unrelated.
CHEEGER_API double adjusted_rand_index(const Labels& a, const Labels& b);

/// Mutual information corrected for chance (Vinh, Epps and Bailey, 2010), on the same scale. It is
/// relative to the arithmetic mean of the two entropies, as in scikit-learn.
CHEEGER_API double adjusted_mutual_information(const Labels& a, const Labels& b);

}  // namespace cheeger
