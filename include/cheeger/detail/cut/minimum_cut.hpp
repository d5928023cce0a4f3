#pragma once

// The exact minimum cut. Nodes join a sink one at a time. Some node is the first of the best cut's
// far side to do so, and its maximum flow to the sink reveals that cut. As in Hao and Orlin (1994)
// the flow is kept from node to node, and so its paths stay short.

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <span>
#include <tuple>
#include <vector>

#include <cheeger/detail/cut/two_way.hpp>
#include <cheeger/detail/multilevel/flow.hpp>

namespace cheeger::detail {

/// The nodes of a connected graph, each time the one that needs the fewest paths beyond its edges
/// to those before. So a hub of faint edges waits until they alone will do. Of equals the latest
/// goes first, so that the sink grows on one front and the kept flow still points its way.
class AttachmentOrder {
 public:
  struct Entry {
    double paths;  ///< The missing weight, over that of the node's mean edge, rounded up.
    Index arrival;
    Node node;

    bool operator<(const Entry& other) const {
      return std::tie(other.paths, arrival) < std::tie(paths, other.arrival);
    }
  };

  explicit AttachmentOrder(const Csr& graph)
      : graph_(graph),
        attachment_(graph.nodes(), 0),
        paths_(graph.nodes(), std::numeric_limits<double>::max()) {
    queue_.push({0, 0, 0});
  }

  /// The next node, where each must send `wanted`.
  Node take(double wanted) {
    while (paths_[queue_.top().node] == taken) queue_.pop();
    const Node next = queue_.top().node;
    queue_.pop();
    paths_[next] = taken;
    graph_.for_each_neighbour(next, [&](Node neighbour, double weight) {
      if (paths_[neighbour] <= 0) return;
      const double missing = std::max(0.0, wanted - (attachment_[neighbour] += weight));
      const double paths = std::ceil(missing / graph_.degrees[neighbour] *
                                     static_cast<double>(graph_.row_size(neighbour)));
      if (paths < paths_[neighbour])
        queue_.push({paths_[neighbour] = paths, ++arrivals_, neighbour});
    });
    return next;
  }

 private:
  static constexpr double taken = -1;

  const Csr& graph_;
  std::vector<double> attachment_;
  std::vector<double> paths_;
  std::priority_queue<Entry> queue_;
  Index arrivals_ = 0;
};

/// A flow into a set of nodes that only grows. The set is contracted to one sink, so a path ends at
/// the first node that has capacity left towards it, and that node's row need not be read.
class GrowingSink {
 public:
  GrowingSink(const Context& context, const Csr& graph)
      : context_(context),
        residual_(context, graph),
        nodes_(graph.nodes()),
        arcs_per_turn_(static_cast<Node>(2 * chunk_count(graph.entries(), graph.nodes()))) {}

  void add(Node node) {
    nodes_[node].closed = true;
    for (const Arc& arc : residual_.row(node))
      nodes_[arc.to].to_sink += residual_.opposite(arc).residual;
  }

  /// Sends up to `wanted` from a node to the sink, and returns how much went. If that is less,
  /// `reached` is the node's side of a cut of that weight.
  double send_from(Node source, double wanted) {
    source_ = source;
    missing_ = wanted;
    sent_ = 0;
    if (nodes_[source].to_sink > 0) augment(source);
    // The shortest paths may be many and faint, where one longer path would take everything. So
    // searches for wider paths come in between, as in capacity scaling, with an equal share of
    // work.
    Index credit = 0;
    Index price = 1;
    while (missing_ > 0) {
      Search last = search(0, std::numeric_limits<Index>::max());
      if (last.widest == 0) break;
      credit += last.work;
      while (missing_ > 2 * last.widest && last.widest > 0 && credit >= price) {
        last = search(2 * last.widest, credit);
        if (last.widest > 0) continue;
        price = 2 * last.work;
        credit = 0;
      }
    }
    return missing_ > 0 ? sent_ : wanted;
  }

  [[nodiscard]] const std::vector<Node>& reached() const { return reached_; }

 private:
  using Arc = ResidualGraph::Arc;

  struct State {
    double to_sink = 0;
    Arc* way_back = nullptr;
    /// Where the last reading of its row stopped. The next goes on from there, so that the searches
    /// which pass through a hub do not each start on the arcs that are used up.
    Node resume = 0;
    bool closed = false;  ///< In the sink, or reached by this search.
  };

  struct Search {
    double widest = 0;  ///< The most that one path took.
    Index work = 0;     ///< The arcs that were read.
  };

  struct Turn {
    Node node;
    Node unread;
  };

  /// Searches breadth first over the arcs with more than `floor` left, and uses each way into the
  /// sink that it meets. A hub's row is read in several turns, or every search near it would read
  /// all.
  Search search(double floor, Index most_work) {
    context_.check_cancelled();
    Search result;
    reached_.clear();
    turns_.clear();
    reach(source_);
    for (std::size_t head = 0; head < turns_.size() && missing_ > 0 && result.work < most_work;
         ++head) {
      const Node node = turns_[head].node;
      Node unread = turns_[head].unread;
      const std::span<Arc> row = residual_.row(node);
      Node& place = nodes_[node].resume;
      for (const Node stop = std::max(0, unread - arcs_per_turn_); unread > stop; --unread) {
        const Arc& arc = row[place];
        ++result.work;
        if (State& next = nodes_[arc.to]; arc.residual > floor && !next.closed) {
          next.way_back = &residual_.opposite(arc);
          reach(arc.to);
          if (next.to_sink > floor) {
            // A path is found, so the search ends before much more is read.
            if (result.widest == 0) most_work = std::min(most_work, 2 * result.work);
            result.widest = std::max(result.widest, augment(arc.to));
            const bool path_to_row_is_full = next.to_sink > 0 && arc.residual > 0;
            if (missing_ == 0 || path_to_row_is_full) unread = 0;
          }
        }
        if (unread > 0 && ++place == std::ssize(row)) place = 0;
      }
      if (unread > 0) turns_.push_back({node, unread});
    }
    for (const Node node : reached_) nodes_[node].closed = false;
    return result;
  }

  void reach(Node node) {
    nodes_[node].closed = true;
    reached_.push_back(node);
    turns_.push_back({node, static_cast<Node>(residual_.row(node).size())});
  }

  /// Sends what fits along the search's path to `last`, and on to the sink.
  double augment(Node last) {
    double amount = std::min(missing_, nodes_[last].to_sink);
    for (Node at = last; at != source_ && amount > 0; at = nodes_[at].way_back->to) {
      amount = std::min(amount, residual_.opposite(*nodes_[at].way_back).residual);
    }
    for (Node at = last; at != source_ && amount > 0; at = nodes_[at].way_back->to) {
      residual_.send(*nodes_[at].way_back, -amount);
    }
    nodes_[last].to_sink -= amount;
    missing_ -= amount;
    sent_ += amount;
    return amount;
  }

  const Context& context_;
  ResidualGraph residual_;
  std::vector<State> nodes_;
  Node arcs_per_turn_;  ///< Twice the mean of a row.
  std::vector<Node> reached_;
  std::vector<Turn> turns_;
  Node source_ = 0;
  double missing_ = 0;
  double sent_ = 0;  ///< Summed apart, since a faint flow would round away in `missing_`.
};

inline Labels minimum_sides(const Context& context, const Csr& graph) {
  const Components pieces = components(context, graph);
  if (pieces.count > 1) return largest_against_rest(pieces);
  constexpr Index nodes_per_report = 1024;
  constexpr double rounding = 1e-13;  // It must not pass for a lighter cut.
  const Index n = graph.nodes();
  const auto least = std::min_element(graph.degrees.begin(), graph.degrees.end());
  double lightest = *least;
  std::vector<Node> side{static_cast<Node>(least - graph.degrees.begin())};
  AttachmentOrder order(graph);
  GrowingSink sink(context, graph);
  sink.add(order.take(lightest));
  for (Index i = 1; i < n; ++i) {
    if (i % nodes_per_report == 1)
      context.report("minimum cut", static_cast<double>(i) / static_cast<double>(n));
    const Node next = order.take(lightest);
    const double wanted = graph.weighted() ? (1 - rounding) * lightest : lightest;
    const double sent = sink.send_from(next, wanted);
    if (sent < wanted) {
      lightest = sent;
      side = sink.reached();
    }
    sink.add(next);
  }
  context.report("minimum cut", 1);
  return side_labels(n, side);
}

}  // namespace cheeger::detail
