#pragma once

// Breadth-first search, for a numbering that keeps neighbours close and for a graph's shape.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

#include <cheeger/detail/graph/csr.hpp>

namespace cheeger::detail {

class BreadthFirstSearch {
 public:
  explicit BreadthFirstSearch(const Csr& graph)
      : graph_(graph), order_(graph.nodes() + 1), seen_(graph.nodes(), 0) {}

  /// Adds a node to the frontier, unless it has been reached.
  void start_from(Index node) {
    if (seen_[node] == 0) order_[reached_++] = static_cast<Node>(node);
    seen_[node] = 1;
  }

  /// Moves the frontier one step out, stopping early once `enough` nodes are reached.
  void step(Index enough) {
    constexpr Index lookahead = 6;
    Node* const order = order_.data();
    std::uint8_t* const seen = seen_.data();
    const Index* const offsets = graph_.offsets.data();
    const Node* const targets = graph_.targets.data();
    Index head = expanded_;
    Index tail = reached_;
    for (const Index end = tail; head < end && tail < enough; ++head) {
      if (head + 2 * lookahead < tail) {
        __builtin_prefetch(offsets + order[head + 2 * lookahead]);
        __builtin_prefetch(targets + offsets[order[head + lookahead]]);
      }
      for (Index e = offsets[order[head]], last = offsets[order[head] + 1]; e < last; ++e) {
        const Node neighbour = targets[e];
        order[tail] = neighbour;
        tail += 1 - seen[neighbour];
        seen[neighbour] = 1;
      }
    }
    expanded_ = head;
    reached_ = tail;
  }

  /// A whole step, to the same order. Threads read the rows of a wide frontier, which is where the
  /// search waits for memory, and leave one thread the nodes that are new.
  void step(const Context& context) {
    constexpr Index grain = 512;
    context.check_cancelled();
    const std::span<const Node> nodes = frontier();
    if (context.threads == 1 || std::ssize(nodes) < 2 * grain) return step(graph_.nodes() + 1);
    const auto found = parallel_map(context, std::ssize(nodes), grain, [&](Chunk chunk) {
      const std::span<const Node> own = nodes.subspan(chunk.begin, chunk.end - chunk.begin);
      Index entries = 0;
      for (const Node node : own) {
        entries += graph_.row_size(node);
        __builtin_prefetch(graph_.neighbours(node).data());
      }
      Buffer<Node> fresh(entries + 1);
      Node* next = fresh.data();
      for (const Node node : own) {
        for (const Node neighbour : graph_.neighbours(node)) {
          *next = neighbour;
          next += 1 - seen_[neighbour];
        }
      }
      fresh.resize(next - fresh.data());
      return fresh;
    });
    expanded_ = reached_;
    Node* const order = order_.data();
    std::uint8_t* const seen = seen_.data();
    Index tail = reached_;
    for (const Buffer<Node>& fresh : found) {
      for (const Node node : fresh) {
        order[tail] = node;
        tail += 1 - std::exchange(seen[node], 1);
      }
    }
    reached_ = tail;
  }

  /// Keeps the search away from a node that it has not reached.
  void exclude(Index node) { seen_[node] = 1; }

  void reset() {
    for (; reached_ > 0; --reached_) seen_[order_[reached_ - 1]] = 0;
    expanded_ = 0;
  }

  /// Goes on to all nodes, one component after another, and returns how many there are.
  Index finish(const Context& context) {
    Index components = reached_ > 0 ? 1 : 0;
    for (Index node = 0; reached_ < graph_.nodes(); step(context)) {
      if (!exhausted()) continue;
      while (has_reached(node)) ++node;
      start_from(node);
      ++components;
    }
    return components;
  }

  [[nodiscard]] std::span<const Node> frontier() const {
    return {order_.data() + expanded_, order_.data() + reached_};
  }

  [[nodiscard]] Index reached() const { return reached_; }
  [[nodiscard]] bool has_reached(Index node) const { return seen_[node] != 0; }
  [[nodiscard]] bool has_reached_half() const { return 2 * reached_ >= graph_.nodes(); }
  [[nodiscard]] Node source() const { return order_[0]; }
  [[nodiscard]] bool exhausted() const { return expanded_ == reached_; }

  Buffer<Node> order() && {
    order_.resize(reached_);
    return std::move(order_);
  }

 private:
  const Csr& graph_;
  Buffer<Node> order_;
  Buffer<std::uint8_t> seen_;
  Index expanded_ = 0;
  Index reached_ = 0;
};

/// All nodes, one component after another. `subgraph` renumbers a graph by it.
inline Buffer<Node> breadth_first_order(const Context& context, const Csr& graph) {
  BreadthFirstSearch search(graph);
  search.finish(context);
  return std::move(search).order();
}

/// From the best-connected node, for the steps that would reach half of a random graph of the same
/// degrees.
inline BreadthFirstSearch search_around_hub(const Csr& graph) {
  Index hub = 0;
  for (Index node = 1, most = graph.row_size(0); node < graph.nodes(); ++node) {
    if (graph.row_size(node) > most) most = graph.row_size(hub = node);
  }
  const auto n = static_cast<double>(graph.nodes());
  const double mean_degree = std::max(2.5, static_cast<double>(graph.entries()) / n);
  const int steps = std::max(mean_degree >= 30 ? 3 : 2,
                             static_cast<int>(1.5 * std::log(n) / std::log(mean_degree)));
  BreadthFirstSearch search(graph);
  search.start_from(hub);
  for (int step = 0; step < steps; ++step) search.step((graph.nodes() + 1) / 2);
  return search;
}

/// Meshes, roads and other graphs that live in a few dimensions are far wider than a random one.
inline bool is_small_world(const Csr& graph) { return search_around_hub(graph).has_reached_half(); }

/// The share of edges, in a sample, whose ends are numbered within `reach` of each other.
inline double share_of_near_edges(const Csr& graph, Index reach) {
  constexpr Index samples = 509;
  double near = 1;
  double all = 1;
  for (Index sample = 0; sample < std::min(samples, graph.nodes()); ++sample) {
    const Index node = sample * graph.nodes() / std::min(samples, graph.nodes());
    for (const Node neighbour : graph.neighbours(node)) {
      near += static_cast<double>(std::abs(neighbour - node) <= reach);
      all += 1;
    }
  }
  return near / all;
}

/// Whether neighbours lie far apart in memory, in a graph large enough for that to matter.
inline bool is_scattered(const Csr& graph) {
  const Index near = graph.nodes() / 16;
  constexpr double nearly_all = 0.9;
  return graph.nodes() > 2 * light_grain && share_of_near_edges(graph, near) < nearly_all;
}

}  // namespace cheeger::detail
