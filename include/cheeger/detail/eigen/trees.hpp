#pragma once

// The trees that hang from a graph.

#include <algorithm>
#include <utility>

#include <cheeger/detail/graph/csr.hpp>

namespace cheeger::detail {

inline Buffer<Node> row_sizes(const Csr& graph) {
  Buffer<Node> sizes(graph.nodes());
  for (Index node = 0; node < graph.nodes(); ++node)
    sizes[node] = static_cast<Node>(graph.row_size(node));
  return sizes;
}

/// Removes leaves until there are none, and calls `visit(leaf, parent)` for each. `degrees` counts
/// the neighbours that are left, and is 0 for a node that is gone.
template <class Visit>
void peel_trees(const Csr& graph, Buffer<Node>& degrees, const Visit& visit) {
  for (Node first = 0; first < graph.nodes(); ++first) {
    for (Node leaf = first; degrees[leaf] == 1;) {
      const auto row = graph.neighbours(leaf);
      const Node parent =
          *std::find_if(row.begin(), row.end(), [&](Node v) { return degrees[v] > 0; });
      degrees[leaf] = 0;
      --degrees[parent];
      visit(leaf, parent);
      leaf = parent;
    }
  }
}

/// The nodes in the second largest tree that hangs from each node; empty if no tree hangs at all.
/// At most one node in s has more than s.
inline Buffer<Node> fork_sizes(const Csr& graph) {
  Buffer<Node> degrees = row_sizes(graph);
  if (std::find(degrees.begin(), degrees.end(), 1) == degrees.end()) return {};
  Buffer<Node> below(graph.nodes(), 0);
  Buffer<Node> largest(graph.nodes(), 0);
  Buffer<Node> second(graph.nodes(), 0);
  peel_trees(graph, degrees, [&](Node leaf, Node parent) {
    const Node size = below[leaf] + 1;
    below[parent] += size;
    second[parent] = std::max(second[parent], std::min(size, largest[parent]));
    largest[parent] = std::max(largest[parent], size);
  });
  return second;
}

}  // namespace cheeger::detail
