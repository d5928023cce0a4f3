#pragma once

#include <algorithm>

#include <cheeger/detail/graph/breadth_first.hpp>
#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/graph.hpp>

namespace cheeger::detail {

/// Union-find that threads may share. A set's root is its lowest node, whatever their order. The
/// built-ins stand for std::atomic_ref, which libc++ 14 lacks.
class DisjointSets {
 public:
  DisjointSets(const Context& context, Index nodes) : parent_(nodes) {
    parallel_for(context, nodes, light_grain, [&](Index i) { parent_[i] = static_cast<Node>(i); });
  }

  Node root(Node node) {
    for (Node above = parent(node); above != node; above = parent(node)) {
      const Node next = parent(above);
      if (next != above) __atomic_store_n(&parent_[node], next, __ATOMIC_RELAXED);
      node = next;
    }
    return node;
  }

  void join(Node a, Node b) {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      Node high = std::max(a, b);
      if (__atomic_compare_exchange_n(&parent_[high], &high, std::min(a, b), false,
                                      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        return;
    }
  }

 private:
  Node parent(Node node) { return __atomic_load_n(&parent_[node], __ATOMIC_RELAXED); }

  Buffer<Node> parent_;
};

/// Afforest (Sutton, Ben-Nun and Barak, 2018): two edges a node mostly form the largest component,
/// whose other edges then need no visit. A `search` that has reached half of the nodes forms it
/// sooner.
inline Components components(const Context& context, const Csr& graph,
                             const BreadthFirstSearch* search = nullptr) {
  const Index n = graph.nodes();
  if (n == 0) return {};
  DisjointSets sets(context, n);
  const auto reached = [&](Index node) { return search->has_reached(node); };
  const bool has_core = search != nullptr && search->has_reached_half();
  parallel_for(context, n, 4 * light_grain, [&](Index node) {
    const auto row = graph.neighbours(node);
    if (has_core) {
      if (reached(node) || std::any_of(row.begin(), row.end(), reached))
        sets.join(static_cast<Node>(node), search->source());
    } else if (!row.empty()) {
      sets.join(static_cast<Node>(node), row.front());
      sets.join(static_cast<Node>(node), row[row.size() / 2]);
    }
  });
  const auto sample = [&](Index i) { return sets.root(static_cast<Node>(n * i / 4)); };
  const Node common = sample(1) == sample(3) ? sample(1) : sample(2);
  parallel_for(context, n, graph.grain(), [&](Index node) {
    if (sets.root(static_cast<Node>(node)) == sets.root(common)) return;
    for (const Node neighbour : graph.neighbours(node)) {
      sets.join(static_cast<Node>(node), neighbour);
    }
  });
  Components result{Labels(n), 1};
  parallel_for(context, n, light_grain,
               [&](Index node) { result.labels[node] = sets.root(static_cast<Node>(node)); });
  if (result.labels.maxCoeff() > 0) result.count = number_by_first_appearance(result.labels);
  return result;
}

}  // namespace cheeger::detail
