#pragma once

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include <cheeger/graph/breadth_first.hpp>
#include <cheeger/graph/graph.hpp>
#include <cheeger/graph/labels.hpp>

namespace cheeger {

struct Components {
  Labels labels;  ///< Numbered by first appearance.
  Index count = 0;
};

namespace detail {

/// Union-find that threads may share. A set's root is its lowest node, whatever their order.
class DisjointSets {
 public:
  DisjointSets(const Context& context, Index nodes) : parent_(nodes) {
    parallel_for(context, nodes, light_grain, [&](Index i) { parent_[i] = static_cast<Node>(i); });
  }

  Node root(Node node) {
    for (Node above = parent(node); above != node; above = parent(node)) {
      const Node next = parent(above);
      if (next != above) std::atomic_ref(parent_[node]).store(next, std::memory_order_relaxed);
      node = next;
    }
    return node;
  }

  void join(Node a, Node b) {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      Node high = std::max(a, b);
      if (std::atomic_ref(parent_[high]).compare_exchange_strong(high, std::min(a, b))) return;
    }
  }

 private:
  Node parent(Node node) { return std::atomic_ref(parent_[node]).load(std::memory_order_relaxed); }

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

enum class Numbering {
  kept,   ///< In the graph's order, so that rows stay sorted.
  local,  ///< Breadth first, where that brings neighbours closer in memory.
};

/// A graph's components, each of which can be taken out in time that depends on its own size.
class ComponentGraphs {
 public:
  /// The graph has a node.
  ComponentGraphs(const Context& context, const Csr& graph, Numbering numbering = Numbering::local)
      : graph_(graph) {
    BreadthFirstSearch search = search_around_hub(graph);
    small_world_ = search.has_reached_half();
    renumbered_ = numbering == Numbering::local && !small_world_ && is_scattered(graph);
    if (renumbered_) search.reset();
    if (renumbered_ && search.finish(context) == 1) {
      components_.count = 1;
      groups_.starts = {0, static_cast<Node>(graph.nodes())};
      groups_.members = std::move(search).order();
    } else {
      components_ = components(context, graph, small_world_ ? &search : nullptr);
      if (is_whole()) return;
      groups_ = renumbered_
                    ? Groups(as_span(components_.labels), count(), std::move(search).order())
                    : Groups(as_span(components_.labels), count());
    }
    place_.resize(graph.nodes());
    // On one thread, since two would pass these lines back and forth.
    for (Index component = 0; component < count(); ++component) {
      Node place = 0;
      for (const Node node : groups_[component]) place_[node] = place++;
    }
  }

  [[nodiscard]] Index count() const { return components_.count; }
  [[nodiscard]] const Components& labels() const { return components_; }  ///< If count() > 1.
  [[nodiscard]] bool renumbered() const { return renumbered_; }

  [[nodiscard]] Index size(Index component) const {
    return is_whole() ? graph_.nodes() : std::ssize(groups_[component]);
  }

  /// The whole graph's number for a component's i-th node.
  [[nodiscard]] Index node(Index component, Index i) const {
    return is_whole() ? i : groups_[component][i];
  }

  /// All of them, if `renumbered`.
  [[nodiscard]] std::span<const Node> nodes(Index component) const { return groups_[component]; }

  /// The other way.
  [[nodiscard]] Index component_of(Index node) const {
    return count() == 1 ? 0 : components_.labels[node];
  }
  [[nodiscard]] Index place_of(Index node) const { return is_whole() ? node : place_[node]; }

  /// The component's graph, which is built in `storage` unless it is the whole graph.
  const Csr& graph(const Context& context, Index component, Csr& storage) const {
    if (is_whole()) return graph_;
    return storage = subgraph(context, graph_, groups_[component], place_);
  }

  /// For a component's graph.
  [[nodiscard]] bool small_world(const Csr& part) const {
    return count() == 1 ? small_world_ : is_small_world(part);
  }

 private:
  [[nodiscard]] bool is_whole() const { return count() == 1 && !renumbered_; }

  const Csr& graph_;
  bool small_world_;
  bool renumbered_;
  Components components_;
  Groups groups_;
  Buffer<Node> place_;
};

}  // namespace detail

Components connected_components(const Adjacency auto& adjacency, const RunControl& run = {}) {
  return components(detail::Context(run), detail::as_graph(adjacency, run).csr());
}

}  // namespace cheeger
