#pragma once

// Maximum flow by push–relabel (Goldberg and Tarjan, 1988), first in first out, with global
// relabelling. The source and sink are implicit: each node starts with a supply or a demand.

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/graph/csr.hpp>

namespace cheeger::detail {

/// The capacity that a flow leaves on each edge, in each direction.
class ResidualGraph {
 public:
  struct Arc {
    double residual;
    Node to;
    Node twin;  ///< The opposite arc's place in its row.
  };

  ResidualGraph(const Context& context, const Csr& graph) : graph_(graph), arcs_(graph.entries()) {
    std::vector<Node> filled(graph.nodes(), 0);
    for (Node node = 0; node < graph.nodes(); ++node) {
      context.check_cancelled();
      graph.for_each_neighbour(node, [&](Node neighbour, double weight) {
        if (neighbour < node) return;
        row(node)[filled[node]] = {weight, neighbour, filled[neighbour]};
        row(neighbour)[filled[neighbour]++] = {weight, node, filled[node]++};
      });
    }
  }

  std::span<Arc> row(Node node) {
    return {arcs_.data() + graph_.offsets[node], arcs_.data() + graph_.offsets[node + 1]};
  }

  Arc& opposite(const Arc& arc) { return row(arc.to)[arc.twin]; }

  void send(Arc& arc, double amount) {
    arc.residual -= amount;
    opposite(arc).residual += amount;
  }

 private:
  const Csr& graph_;
  Buffer<Arc> arcs_;
};

class PushRelabel {
 public:
  /// A negative supply is a demand, which may be as large as a double goes.
  PushRelabel(const Context& context, const Csr& graph, std::vector<double> supply)
      : context_(context),
        residual_(context, graph),
        nodes_(static_cast<Node>(graph.nodes())),
        excess_(std::move(supply)),
        height_(graph.nodes()),
        next_arc_(graph.nodes()) {}

  /// Label 1 on the largest set T that minimizes cut(T) − supply(T): the nodes from which no more
  /// flow can reach a demand. After `passes` global relabellings it settles for the set so far.
  Labels source_side(int passes) {
    std::vector<Node> active;
    for (measure_heights(); !waiting_.empty() && passes > 0; --passes) {
      while (!waiting_.empty() && 2 * relabels_ <= nodes_) {
        context_.check_cancelled();
        active.swap(waiting_);
        waiting_.clear();
        for (const Node node : active) discharge(node);
      }
      measure_heights();
    }
    Labels side(nodes_);
    for (Node node = 0; node < nodes_; ++node) side[node] = height_[node] < nodes_ ? 0 : 1;
    return side;
  }

 private:
  using Arc = ResidualGraph::Arc;

  /// Sets each height to the distance from a demand, and queues the nodes that can send there.
  void measure_heights() {
    reached_.clear();
    waiting_.clear();
    relabels_ = 0;
    for (Node node = 0; node < nodes_; ++node) {
      height_[node] = excess_[node] < 0 ? 0 : nodes_;
      next_arc_[node] = 0;
      if (excess_[node] < 0) reached_.push_back(node);
    }
    for (Index head = 0; head < std::ssize(reached_); ++head) {
      context_.check_cancelled();
      const Node node = reached_[head];
      for (const Arc& arc : residual_.row(node)) {
        if (height_[arc.to] < nodes_ || residual_.opposite(arc).residual <= 0) continue;
        height_[arc.to] = height_[node] + 1;
        reached_.push_back(arc.to);
        if (excess_[arc.to] > 0) waiting_.push_back(arc.to);
      }
    }
    // The farthest go first, so that supplies merge on their way down.
    std::reverse(waiting_.begin(), waiting_.end());
  }

  void discharge(Node node) {
    const std::span<Arc> row = residual_.row(node);
    Node& next = next_arc_[node];
    while (excess_[node] > 0 && height_[node] < nodes_) {
      if (next == std::ssize(row)) {
        relabel(node);
      } else if (row[next].residual > 0 && height_[row[next].to] < height_[node]) {
        push(node, row[next]);
      } else {
        ++next;
      }
    }
  }

  void push(Node node, Arc& arc) {
    const double amount = std::min(excess_[node], arc.residual);
    residual_.send(arc, amount);
    excess_[node] -= amount;
    const double before = std::exchange(excess_[arc.to], excess_[arc.to] + amount);
    if (before <= 0 && excess_[arc.to] > 0) waiting_.push_back(arc.to);
  }

  void relabel(Node node) {
    Node lowest = nodes_ - 1;
    for (const Arc& arc : residual_.row(node)) {
      if (arc.residual > 0) lowest = std::min(lowest, height_[arc.to]);
    }
    height_[node] = lowest + 1;
    next_arc_[node] = 0;
    ++relabels_;
  }

  const Context& context_;
  ResidualGraph residual_;
  Node nodes_;
  std::vector<double> excess_;
  Buffer<Node> height_;
  Buffer<Node> next_arc_;
  std::vector<Node> waiting_;
  std::vector<Node> reached_;
  Index relabels_ = 0;
};

}  // namespace cheeger::detail
