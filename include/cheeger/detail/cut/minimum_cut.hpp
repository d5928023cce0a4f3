#pragma once

// The exact minimum cut. Nodes join a sink one at a time. Some node is the first of the best cut's
// far side to do so, and its maximum flow to the sink reveals that cut. As in Hao and Orlin (1994)
// the flow is kept from node to node, and so its paths stay short.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <queue>
#include <tuple>
#include <vector>

#include <cheeger/detail/cut/two_way.hpp>
#include <cheeger/detail/multilevel/flow.hpp>

namespace cheeger::detail {

/// The nodes of a connected graph, each time the one with most weight to those before. Of equals
/// the latest goes first, so that the sink grows on one front and the kept flow still points its
/// way.
class AttachmentOrder {
 public:
  struct Entry {
    double attachment;
    Index arrival;
    Node node;

    bool operator<(const Entry& other) const {
      return std::tie(attachment, arrival) < std::tie(other.attachment, other.arrival);
    }
  };

  explicit AttachmentOrder(const Csr& graph) : graph_(graph), attachment_(graph.nodes(), 0) {
    queue_.push({0, 0, 0});
  }

  /// Attachments beyond `enough` are not told apart.
  Entry take(double enough) {
    while (attachment_[queue_.top().node] == taken) queue_.pop();
    const Entry next = queue_.top();
    queue_.pop();
    attachment_[next.node] = taken;
    graph_.for_each_neighbour(next.node, [&](Node neighbour, double weight) {
      double& attachment = attachment_[neighbour];
      if (attachment < enough) queue_.push({attachment += weight, ++arrivals_, neighbour});
    });
    return next;
  }

 private:
  static constexpr double taken = std::numeric_limits<double>::infinity();

  const Csr& graph_;
  std::vector<double> attachment_;
  std::priority_queue<Entry> queue_;
  Index arrivals_ = 0;
};

class GrowingSink {
 public:
  GrowingSink(const Context& context, const Csr& graph)
      : context_(context),
        residual_(context, graph),
        state_(graph.nodes(), State::unseen),
        way_back_(graph.nodes()) {}

  void add(Node node) { state_[node] = State::in_sink; }

  /// Sends up to `wanted` from a node to the sink, and returns how much went. If that is less,
  /// `reached` is the node's side of a cut of that weight.
  double send_from(Node source, double wanted) {
    double sent = 0;
    for (bool more = true; more && sent < wanted;) more = search(source, wanted, sent);
    return sent;
  }

  [[nodiscard]] const std::vector<Node>& reached() const { return reached_; }

 private:
  using Arc = ResidualGraph::Arc;
  enum class State : std::uint8_t { unseen, seen, in_sink };

  /// Searches breadth first, and uses each way into the sink that it meets. Says if there was one.
  bool search(Node source, double wanted, double& sent) {
    context_.check_cancelled();
    reached_.assign(1, source);
    state_[source] = State::seen;
    Index first_found = 0;  // Once set, it ends the search before much more is read.
    for (Index head = 0; head < std::ssize(reached_) && sent < wanted; ++head) {
      if (first_found > 0 && head >= 2 * first_found) break;
      const Node node = reached_[head];
      for (Arc& arc : residual_.row(node)) {
        if (arc.room <= 0 || state_[arc.to] == State::seen) continue;
        if (state_[arc.to] == State::unseen) {
          state_[arc.to] = State::seen;
          way_back_[arc.to] = &residual_.opposite(arc);
          reached_.push_back(arc.to);
          continue;
        }
        if (first_found == 0) first_found = std::ssize(reached_);
        const double missing = wanted - sent;
        const double amount = augment(source, node, arc, missing);
        sent = amount < missing ? sent + amount : wanted;
        if (arc.room > 0 || sent >= wanted) break;  // The path to this node is full.
      }
    }
    for (const Node node : reached_) state_[node] = State::unseen;
    return first_found > 0;
  }

  /// Sends what fits along the search's path to `node`, and on over `last`.
  double augment(Node source, Node node, Arc& last, double most) {
    double amount = std::min(most, last.room);
    for (Node at = node; at != source && amount > 0; at = way_back_[at]->to) {
      amount = std::min(amount, residual_.opposite(*way_back_[at]).room);
    }
    for (Node at = node; at != source && amount > 0; at = way_back_[at]->to) {
      residual_.send(*way_back_[at], -amount);
    }
    residual_.send(last, amount);
    return amount;
  }

  const Context& context_;
  ResidualGraph residual_;
  std::vector<State> state_;
  std::vector<Arc*> way_back_;
  std::vector<Node> reached_;
};

inline Labels minimum_sides(const Context& context, const Csr& graph) {
  const Components pieces = components(context, graph);
  if (pieces.count > 1) return largest_against_rest(pieces);
  const Index n = graph.nodes();
  const auto least = std::min_element(graph.degrees.begin(), graph.degrees.end());
  double lightest = *least;
  std::vector<Node> side{static_cast<Node>(least - graph.degrees.begin())};
  AttachmentOrder order(graph);
  GrowingSink sink(context, graph);
  sink.add(order.take(lightest).node);
  for (Index i = 1; i < n; ++i) {
    if (i % 1024 == 1)
      context.report("minimum cut", static_cast<double>(i) / static_cast<double>(n));
    const auto next = order.take(lightest);
    // Rounding must not pass for a lighter cut.
    const double wanted = graph.weighted() ? (1 - 1e-13) * lightest : lightest;
    const double sent = next.attachment < wanted ? sink.send_from(next.node, wanted) : wanted;
    if (sent < wanted) {
      lightest = sent;
      side = sink.reached();
    }
    sink.add(next.node);
  }
  context.report("minimum cut", 1);
  return side_labels(n, side);
}

}  // namespace cheeger::detail
