#pragma once

// Parts that are each in one piece. To find them within a bound is NP-hard (Dyer and Frieze, 1985).

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/partition/levels.hpp>
#include <cheeger/detail/partition/packing.hpp>

namespace cheeger::detail {

/// Single moves cannot relieve a part whose boundary nodes all hold it together, as in a tree. Such
/// a part is merged with some around it, and the region is split anew.
class RegionResplitter {
 public:
  RegionResplitter(const MassGraph& graph, const PartLimits& limits, Labels& labels)
      : graph_(graph),
        limits_(limits),
        labels_(labels),
        members_(limits.count()),
        in_region_(Labels::Zero(graph.nodes())),
        place_(graph.nodes()) {
    for (Node node = 0; node < graph.nodes(); ++node) members_[labels[node]].push_back(node);
  }

  /// Tries ever larger regions, for a few times the work of one pass. Returns the excess left.
  double run(const Context& context) {
    constexpr Index passes = 10;
    constexpr Index least_work = 1'000'000;  // Entries: a fraction of a second.
    constexpr int most_rounds = 300;
    Index work_left = std::max(least_work, passes * graph_.edges.entries());
    Random random(context.seed);
    std::vector<int> open(limits_.count());
    std::iota(open.begin(), open.end(), 0);
    for (int round = 0; round < most_rounds && work_left > 0; ++round) {
      for (const int part : std::exchange(open, {})) {
        if (excess(part) == 0 || work_left <= 0) continue;
        const std::vector<int> region =
            region_around(part, 2 + random.below(2 + round / 3), random);
        work_left -= resplit(task_context(context, 1, work_left), region);
        for (const int other : region) {
          if (excess(other) > 0 && std::count(open.begin(), open.end(), other) == 0)
            open.push_back(other);
        }
      }
    }
    double total = 0;
    for (int part = 0; part < limits_.count(); ++part) total += excess(part);
    return total;
  }

 private:
  [[nodiscard]] double room(int part) const {
    double mass = 0;
    for (const Node node : members_[part]) mass += graph_.mass[node];
    return limits_.capacities[part] - mass;
  }

  [[nodiscard]] double excess(int part) const { return std::max(0.0, -room(part)); }

  /// Adds neighbouring parts at random, until there are `least` and they have room for their nodes.
  std::vector<int> region_around(int first, Index least, Random& random) {
    std::vector<int> region;
    std::vector<int> near{first};
    for (double spare = 0; !near.empty() && (std::ssize(region) < least || spare < 0);) {
      const int part = region.emplace_back(near[random.below(std::ssize(near))]);
      spare += room(part);
      std::erase(near, part);
      for (const Node node : members_[part]) in_region_[node] = 1;
      for (const Node node : members_[part]) {
        for (const Node other : graph_.edges.neighbours(node)) {
          if (in_region_[other] == 0) near.push_back(labels_[other]);
        }
      }
    }
    return region;
  }

  /// Keeps the new parts unless they have more excess. Returns the region's entries.
  Index resplit(const Context& context, const std::vector<int>& region) {
    std::vector<Node> nodes;
    PartLimits limits{{}, true};
    double before = 0;
    for (const int part : region) {
      nodes.insert(nodes.end(), members_[part].begin(), members_[part].end());
      limits.capacities.push_back(limits_.capacities[part]);
      before += excess(part);
    }
    const MassSubgraph among(graph_, in_region_, nodes, place_);
    for (const Node node : nodes) in_region_[node] = 0;
    const Split split = multilevel_split(context, among.view(), limits);
    if (split.excess <= before) {
      for (const int part : region) members_[part].clear();
      for (Index i = 0; i < std::ssize(nodes); ++i) {
        labels_[nodes[i]] = region[split.labels[i]];
        members_[labels_[nodes[i]]].push_back(nodes[i]);
      }
    }
    return among.edges.entries();
  }

  const MassGraph& graph_;
  const PartLimits& limits_;
  Labels& labels_;
  std::vector<std::vector<Node>> members_;
  Labels in_region_;
  Buffer<Node> place_;
};

inline Split split_component(const Context& context, const MassGraph& graph,
                             const PartLimits& limits) {
  Split split = balanced_split(context, graph, limits);
  if (split.excess > 0 && limits.count() > 1)
    split.excess = RegionResplitter(graph, limits, split.labels).run(context);
  return split;
}

/// Connected parts: each component is split on its own, among the parts that it is allotted.
inline Split connected_split(const Context& context, const MassGraph& graph,
                             const Components& pieces, const std::vector<double>& capacities) {
  require(pieces.count <= std::ssize(capacities), "the graph has ", pieces.count,
          " components, so it has no ", capacities.size(), " connected parts");
  if (pieces.count == 1) return split_component(context, graph, {capacities, true});
  const Groups members(as_span(pieces.labels), pieces.count);
  const Groups parts(as_span(allot_parts(graph, members, pieces, capacities)), pieces.count);
  Buffer<Node> place(graph.nodes());
  Split split{Labels(graph.nodes())};
  for (Index piece = 0; piece < pieces.count; ++piece) {
    const std::span<const Node> nodes = members[piece];
    const MassSubgraph component(graph, pieces.labels, nodes, place);
    PartLimits limits{{}, true};
    for (const Node part : parts[piece]) limits.capacities.push_back(capacities[part]);
    const double lacking = sum_of(component.mass) - sum_of(limits.capacities);
    require(lacking <= 0, "found no way to share ", capacities.size(),
            " connected parts among the ", pieces.count,
            " components within the imbalance: each component needs parts of its own");
    const Split own = split_component(without_progress(context), component.view(), limits);
    for (Node i = 0; i < std::ssize(nodes); ++i)
      split.labels[nodes[i]] = parts[piece][own.labels[i]];
    split.excess += own.excess;
  }
  return split;
}

}  // namespace cheeger::detail
