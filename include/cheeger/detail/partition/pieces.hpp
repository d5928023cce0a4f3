#pragma once

// The connected pieces of parts.

#include <vector>

#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/multilevel/levels.hpp>

namespace cheeger::detail {

/// For each node, the lowest node of its piece.
inline Buffer<Node> piece_roots(const Context& context, const Csr& graph, const Labels& labels) {
  DisjointSets sets(context, graph.nodes());
  parallel_for(context, graph.nodes(), graph.grain(), [&](Index i) {
    const auto node = static_cast<Node>(i);
    for (const Node neighbour : graph.neighbours(node)) {
      if (neighbour < node && labels[neighbour] == labels[node]) sets.join(node, neighbour);
    }
  });
  Buffer<Node> roots(graph.nodes());
  parallel_for(context, graph.nodes(), light_grain,
               [&](Index node) { roots[node] = sets.root(static_cast<Node>(node)); });
  return roots;
}

inline std::vector<Index> count_pieces(const Context& context, const Csr& graph,
                                       const Labels& labels, Index k) {
  const Buffer<Node> roots = piece_roots(context, graph, labels);
  std::vector<Index> pieces(k, 0);
  for (Node node = 0; node < graph.nodes(); ++node) {
    if (roots[node] == node) ++pieces[labels[node]];
  }
  return pieces;
}

/// Leaves each part of a connected graph its heaviest piece. The other nodes join the nearest part.
inline void absorb_stray_pieces(const Context& context, const MassGraph& graph, Labels& labels,
                                Index k) {
  const Buffer<Node> roots = piece_roots(context, graph.edges, labels);
  Buffer<double> mass(graph.nodes(), 0);
  for (Node node = 0; node < graph.nodes(); ++node) mass[roots[node]] += graph.mass[node];
  std::vector<Node> heaviest(k, -1);
  for (Node node = 0; node < graph.nodes(); ++node) {
    Node& root = heaviest[labels[node]];
    if (roots[node] == node && (root < 0 || mass[node] > mass[root])) root = node;
  }
  constexpr int stray = -1;
  std::vector<Node> front;
  for (Node node = 0; node < graph.nodes(); ++node) {
    if (roots[node] == heaviest[labels[node]]) continue;
    labels[node] = stray;
    for (const Node neighbour : graph.edges.neighbours(node)) front.push_back(neighbour);
  }
  std::erase_if(front, [&](Node node) { return labels[node] == stray; });
  Random(context.seed).shuffle(front);
  for (Index head = 0; head < std::ssize(front); ++head) {
    for (const Node neighbour : graph.edges.neighbours(front[head])) {
      if (labels[neighbour] != stray) continue;
      labels[neighbour] = labels[front[head]];
      front.push_back(neighbour);
    }
  }
}

}  // namespace cheeger::detail
