#pragma once

// k parts of bounded weight, with few edges between them.

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/core/finite.hpp>
#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/detail/partition/levels.hpp>
#include <cheeger/partition.hpp>

namespace cheeger::detail {

/// Packs items into k parts: the heaviest first, each into the lightest part (Graham, 1969). Where
/// one does not fit, it backtracks for up to `extra_steps`.
inline std::optional<Labels> pack_weights(const Context& context, std::span<const double> mass,
                                          int k, double capacity, Index extra_steps) {
  const Index n = std::ssize(mass);
  const std::vector<Index> order = decreasing_order(mass);
  Labels labels(n);
  std::set<std::pair<double, int>> loads;
  for (int part = 0; part < k; ++part) loads.emplace_hint(loads.end(), 0, part);
  std::vector<double> tried(n + 1, -1);  // The load of the part that each place last took.
  Index place = 0;
  for (Index steps = n + extra_steps; steps > 0 && place < n; --steps) {
    context.check_cancelled();
    const auto lightest = loads.upper_bound({tried[place], k});
    if (lightest != loads.end() && lightest->first + mass[order[place]] <= capacity) {
      const auto [load, part] = *lightest;
      loads.erase(lightest);
      loads.emplace(load + mass[order[place]], part);
      labels[order[place]] = part;
      tried[place] = load;
      tried[++place] = -1;
    } else {
      if (--place < 0) break;
      loads.erase({tried[place] + mass[order[place]], labels[order[place]]});
      loads.emplace(tried[place], labels[order[place]]);
    }
  }
  return place == n ? std::optional(labels) : std::nullopt;
}

/// The heaviest first, each into the fullest part that has room: best fit decreasing. It leaves
/// less room unused than `pack_weights`, and less even parts.
inline std::optional<Labels> pack_tightly(std::span<const double> mass, int k, double capacity) {
  Labels labels(std::ssize(mass));
  std::set<std::pair<double, int>> rooms;
  for (int part = 0; part < k; ++part) rooms.emplace_hint(rooms.end(), capacity, part);
  for (const Index item : decreasing_order(mass)) {
    const auto fullest = rooms.lower_bound({mass[item], 0});
    if (fullest == rooms.end()) return {};
    labels[item] = fullest->second;
    rooms.emplace(rooms.extract(fullest).value().first - mass[item], labels[item]);
  }
  return labels;
}

/// k parts that cut no edge, if the components are easily packed into them.
inline std::optional<Labels> pack_components(const Context& context, const MassGraph& graph, int k,
                                             double capacity) {
  Components pieces = components(context, graph.edges);
  if (pieces.count < k) return {};
  std::vector<double> mass(pieces.count, 0);
  for (Index node = 0; node < graph.nodes(); ++node) mass[pieces.labels[node]] += graph.mass[node];
  std::optional<Labels> parts = pack_weights(context, mass, k, capacity, 0);
  if (!parts) parts = pack_tightly(mass, k, capacity);
  if (!parts) return {};
  fill_empty_parts(*parts, k);
  for (int& label : pieces.labels) label = (*parts)[label];
  return std::move(pieces.labels);
}

/// The weights divided by a power of two, so that their sums neither overflow nor round anew.
inline Buffer<double> checked_node_weights(const Eigen::VectorXd& weights, Index nodes) {
  Buffer<double> mass(nodes, 1);
  if (weights.size() == 0) return mass;
  require(weights.size() == nodes, "there are ", weights.size(), " node weights for ", nodes,
          " nodes");
  for (Index i = 0; i < nodes; ++i) {
    require(is_weight(weights[i]), "node ", i, " has weight ", weights[i],
            ": a weight must be finite and not negative");
  }
  require(weights.maxCoeff() > 0, "every node weight is 0");
  const int exponent = std::ilogb(weights.maxCoeff());
  for (Index i = 0; i < nodes; ++i) mass[i] = std::ldexp(weights[i], -exponent);
  return mass;
}

inline Partition partition(const Context& context, const Graph& graph, int k,
                           const PartitionOptions& options) {
  const Index n = graph.nodes();
  require_part_count(k, n);
  require(is_at_least(options.imbalance, 0), "imbalance is ", options.imbalance,
          "; it must be 0 or more");
  constexpr double bytes_per_entry = 100;  // For two attempts, each with its coarser graphs.
  require_memory(bytes_per_entry * static_cast<double>(graph.csr().entries() + 2 * n),
                 "the partition");
  const bool counted = options.node_weights.size() == 0;
  const Buffer<double> mass = checked_node_weights(options.node_weights, n);
  const MassGraph weighted{graph.csr(), mass};
  const double mean = total_mass(weighted) / k;
  const double even_share = counted ? std::ceil(mean) : mean;
  constexpr double rounding = 1 + 1e-12;
  const double bound = rounding * std::clamp((1 + options.imbalance) * mean, even_share, k * mean);
  const double capacity = counted ? std::floor(bound) : bound;
  const auto heaviest = std::max_element(mass.begin(), mass.end());
  require(*heaviest <= capacity, "node ", heaviest - mass.begin(), " alone weighs ",
          *heaviest / mean, " times an even share of ", k, " parts, so an imbalance of ",
          options.imbalance, " cannot be met");

  std::optional<Labels> uncut =
      k == 1 ? Labels::Zero(n) : pack_components(context, weighted, k, capacity);
  Split split = uncut ? Split{std::move(*uncut)} : balanced_split(context, weighted, k, capacity);
  if (split.excess > 0) {
    constexpr Index backtracking = 4'000'000;  // Steps, which take a fraction of a second.
    std::optional<Labels> packed = pack_weights(context, mass, k, capacity, backtracking);
    require(packed.has_value(), "found no way to pack the node weights into ", k,
            " parts within an imbalance of ", options.imbalance, "; an imbalance of ",
            *heaviest / mean, " can always be met");
    split = balance_and_refine(context, weighted, std::vector<double>(k, capacity),
                               std::move(packed).value_or(Labels()), full_effort);
  }
  context.report("partition", 1);

  number_by_first_appearance(split.labels);
  Partition result{scores(context, graph, split.labels, k), split.labels, Eigen::VectorXd::Zero(k)};
  Eigen::VectorXd part_mass = Eigen::VectorXd::Zero(k);
  for (Index i = 0; i < n; ++i) {
    part_mass[result.labels[i]] += mass[i];
    result.part_weights[result.labels[i]] += counted ? 1 : options.node_weights[i];
  }
  result.imbalance = std::max(0.0, part_mass.maxCoeff() / even_share - 1);
  return result;
}

}  // namespace cheeger::detail
