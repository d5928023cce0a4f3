#pragma once

/// @file
/// The usual families of graphs. Every edge weighs 1, and the same seed gives the same graph.
///
/// Each takes time linear in its result. It throws `InputError` for a negative size or a
/// probability outside 0 to 1, and `LimitError` for a graph that would not fit in memory.

#include <cstdint>
#include <vector>

#include <cheeger/graph.hpp>

namespace cheeger {

/// A lattice with the given sides. The last coordinate changes fastest.
CHEEGER_API Graph grid_graph(const std::vector<Index>& sides);

/// A grid whose sides wrap around.
CHEEGER_API Graph torus_graph(const std::vector<Index>& sides);

/// Node i is joined to node i + 1.
CHEEGER_API Graph path_graph(Index nodes);

/// A path whose last node is joined to its first.
CHEEGER_API Graph cycle_graph(Index nodes);

/// Two nodes are joined if their numbers differ in one bit. It has 0 to 30 dimensions.
CHEEGER_API Graph hypercube_graph(int dimensions);

/// Every pair is joined.
CHEEGER_API Graph complete_graph(Index nodes);

/// Each of the first `left` nodes is joined to each of the `right` others.
CHEEGER_API Graph complete_bipartite_graph(Index left, Index right);

/// Node 0 is the centre.
CHEEGER_API Graph star_graph(Index leaves);

/// Node i hangs from node (i − 1) / 2.
CHEEGER_API Graph binary_tree_graph(Index nodes);

/// Two cliques, joined through a path of `path_nodes` further nodes.
CHEEGER_API Graph barbell_graph(Index clique_size, Index path_nodes = 0);

/// The last node of each clique is joined to the first of the next.
CHEEGER_API Graph ring_of_cliques(Index cliques, Index clique_size);

/// A graph with the clusters that it was drawn from.
struct PlantedGraph {
  Graph graph;    ///< What was drawn.
  Labels labels;  ///< Each node's block.
};

/// The stochastic block model (Holland, Laskey and Leinhardt, 1983).
/// @param sizes The blocks, each of consecutive nodes.
/// @param inside The probability that two nodes of one block are joined.
/// @param between The same for two nodes of different blocks.
/// @param seed Chooses the graph.
CHEEGER_API PlantedGraph planted_partition(const std::vector<Index>& sizes, double inside,
                                           double between, std::uint64_t seed = 0);

/// The Erdős–Rényi graph G(n, p): each pair is joined with the given probability.
CHEEGER_API Graph random_graph(Index nodes, double probability, std::uint64_t seed = 0);

/// Each new node joins `links` older ones, from 1 to `nodes` − 1, chosen in proportion to their
/// degrees (Barabási and Albert, 1999).
CHEEGER_API Graph preferential_attachment_graph(Index nodes, Index links, std::uint64_t seed = 0);

/// A ring where each node joins the next `reach`, with the far end of each edge moved to a random
/// node with probability `rewiring` (Watts and Strogatz, 1998).
CHEEGER_API Graph small_world_graph(Index nodes, Index reach, double rewiring,
                                    std::uint64_t seed = 0);

}  // namespace cheeger
