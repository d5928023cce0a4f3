#pragma once

// The work on one level: bring the parts within their capacities, then lower the cut.

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include <cheeger/detail/multilevel/fm_refiner.hpp>
#include <cheeger/detail/partition/anneal.hpp>
#include <cheeger/detail/partition/pieces.hpp>

namespace cheeger::detail {

/// What the parts must be.
struct PartLimits {
  std::vector<double> capacities;
  bool connected = false;  ///< Only for a connected graph.

  [[nodiscard]] Index count() const { return std::ssize(capacities); }
};

struct Split {
  Labels labels;
  double excess = 0;  ///< The mass beyond the parts' capacities.
  double cut = 0;
  Suspects rim = {};  ///< The nodes on the boundary, if they are known.

  bool operator<(const Split& other) const {
    return std::tie(excess, cut) < std::tie(other.excess, other.cut);
  }
};

/// Gives each empty part a light node from a part that has several, while there are any.
inline void fill_empty_parts(Labels& labels, std::span<const double> mass,
                             std::span<const double> capacities) {
  std::vector<Index> counts(capacities.size(), 0);
  for (const int label : labels) ++counts[label];
  if (std::find(counts.begin(), counts.end(), 0) == counts.end()) return;
  const std::vector<Index> lightest = increasing_order(mass);
  auto node = lightest.begin();
  for (const Index part : increasing_order(capacities)) {
    for (; counts[part] == 0 && node != lightest.end(); ++node) {
      if (counts[labels[*node]] < 2) continue;
      --counts[std::exchange(labels[*node], static_cast<int>(part))];
      ++counts[part];
    }
  }
}

/// A coarse level gets room for one more node in each part, which the finer levels take back.
inline BalancedCut level_objective(const MassGraph& graph, std::vector<double> capacities,
                                   const Boundary& boundary) {
  const Part total = total_of(boundary.parts);
  const double node_mass = total.mass / static_cast<double>(graph.nodes());
  const double even_mass = total.mass / static_cast<double>(capacities.size());
  for (double& capacity : capacities) capacity += graph.sizes.empty() ? 0 : node_mass;
  if (capacities.size() == 2 || boundary.nodes.empty() || total.mass == 0)
    return {std::move(capacities)};
  // From a full part to a lean one, a node gains a small share of a typical cut edge.
  constexpr double share_of_edge = 0.04;
  constexpr double usual_spread = 0.06;  // Twice the default imbalance.
  const double edge = total.cut / 2 / static_cast<double>(boundary.nodes.size());
  const double full_to_lean = std::max(usual_spread * even_mass, 2 * node_mass);
  return {std::move(capacities), share_of_edge * edge / (node_mass * full_to_lean)};
}

/// Moves nodes out of the parts that are over their capacities.
class Balancer {
 public:
  Balancer(const MassGraph& graph, const Labels& labels, BalancedCut& objective,
           FmRefiner<BalancedCut>& refiner)
      : graph_(graph), labels_(labels), objective_(objective), refiner_(refiner) {}

  [[nodiscard]] double excess() const {
    double excess = 0;
    for (Index part = 0; part < count(); ++part) excess += std::max(0.0, -room(part));
    return excess;
  }

  /// To neighbouring parts, and through full ones along the shortest way to a part with room.
  void pass_on() {
    constexpr int most_setbacks = 3;
    double least = excess();
    for (int round = 0, setbacks = 0; least > 0 && setbacks < most_setbacks; ++round) {
      std::vector<Node> nodes;
      for (Node node = 0; node < graph_.nodes(); ++node) {
        if (refiner_.on_boundary(node)) nodes.push_back(node);
      }
      const Groups rims(as_span(labels_), count(), nodes);
      const std::vector<Index> order =
          round == 0 ? decreasing_order(rooms()) : measure_distances(rims);
      for (Index place = std::ssize(order) - 1; place >= 0; --place) {
        if (room(order[place]) < 0) refiner_.drain(rims[order[place]], crowded(), {});
      }
      objective_.distances.clear();
      if (excess() > real_fall * least) {
        ++setbacks;
      } else {
        setbacks = 0;
        least = excess();
      }
    }
  }

  /// To any part with room, as pieces that fell apart must. One part takes nodes until it is full,
  /// which keeps neighbours together, and then the next.
  void scatter() {
    while (excess() > 0) {
      const double before = excess();
      const std::vector<Index> roomiest = decreasing_order(rooms());
      std::vector<Node> nodes(graph_.nodes());
      std::iota(nodes.begin(), nodes.end(), 0);
      Index turn = 0;
      refiner_.drain(nodes, crowded(), [&](Node node) {
        const double mass = graph_.mass[node];
        while (turn + 1 < count() && room(roomiest[turn]) < mass &&
               room(roomiest[turn + 1]) >= mass)
          ++turn;
        return static_cast<int>(roomiest[turn]);
      });
      if (excess() > real_fall * before) break;
    }
  }

 private:
  /// A round must leave less than this share of the excess, or rounding could pass for progress.
  static constexpr double real_fall = 0.99;

  [[nodiscard]] Index count() const { return std::ssize(objective_.capacities); }

  [[nodiscard]] double room(Index part) const {
    return objective_.capacities[part] - refiner_.parts()[part].mass;
  }

  [[nodiscard]] std::vector<double> rooms() const {
    std::vector<double> rooms(count());
    for (Index part = 0; part < count(); ++part) rooms[part] = room(part);
    return rooms;
  }

  [[nodiscard]] std::function<bool(Node)> crowded() const {
    return [this](Node node) { return room(labels_[node]) < 0; };
  }

  /// Sets each part's distance from one with room for a node. Returns the parts, nearest first.
  std::vector<Index> measure_distances(const Groups& rims) {
    const std::vector<double> room = rooms();
    const double node_mass = total_of(refiner_.parts()).mass / static_cast<double>(graph_.nodes());
    const double enough = std::min(node_mass, room[place_of_largest(room)]);
    std::vector<Index>& distances = objective_.distances;
    distances.assign(count(), count());
    std::vector<Index> order;
    for (Index part = 0; part < count(); ++part) {
      if (room[part] >= enough) distances[order.emplace_back(part)] = 0;
    }
    for (Index head = 0; head < std::ssize(order); ++head) {
      for (const Node node : rims[order[head]]) {
        for (const Node neighbour : graph_.edges.neighbours(node)) {
          if (distances[labels_[neighbour]] < count() || !refiner_.can_spare(neighbour)) continue;
          const Index distance = distances[order[head]] + 1;
          distances[order.emplace_back(labels_[neighbour])] = distance;
        }
      }
    }
    return order;
  }

  const MassGraph& graph_;
  const Labels& labels_;
  BalancedCut& objective_;
  FmRefiner<BalancedCut>& refiner_;
};

/// Anneals for `sweeps`, which needs the `rim` of `split`. Then brings the parts within their
/// limits, as far as single moves can, and lowers the cut.
inline Split balance_and_refine(const Context& context, const MassGraph& graph,
                                const PartLimits& limits, Split split, const Effort& effort,
                                int sweeps = 0) {
  Labels& labels = split.labels;
  Boundary boundary = find_boundary(context, graph, labels, limits.count(), split.rim);
  BalancedCut objective = level_objective(graph, limits.capacities, boundary);
  if (sweeps > 0 && !boundary.nodes.empty()) {
    anneal(context, graph, objective, boundary, labels, split.rim, sweeps);
    boundary = find_boundary(context, graph, labels, limits.count(), split.rim);
  }
  const auto is_empty = [](const Part& part) { return part.size == 0; };
  if (limits.connected || std::any_of(boundary.parts.begin(), boundary.parts.end(), is_empty)) {
    fill_empty_parts(labels, graph.mass, limits.capacities);
    if (limits.connected) absorb_stray_pieces(context, graph, labels, limits.count());
    boundary = find_boundary(context, graph, labels, limits.count());
  }
  FmRefiner refiner(context, graph, objective, labels, std::move(boundary));
  refiner.keep_connected(limits.connected);
  Balancer balancer(graph, labels, objective, refiner);
  balancer.pass_on();
  if (!limits.connected) balancer.scatter();
  refiner.refine(effort);
  split.excess = balancer.excess();
  split.cut = total_of(refiner.parts()).cut / 2;
  split.rim.resize(graph.nodes());
  parallel_for(context, graph.nodes(), 4 * light_grain,
               [&](Index node) { split.rim[node] = refiner.on_boundary(node) ? 1 : 0; });
  return split;
}

}  // namespace cheeger::detail
