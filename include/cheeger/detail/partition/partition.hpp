#pragma once

// k parts of bounded weight, with few edges between them.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/core/finite.hpp>
#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/detail/partition/levels.hpp>
#include <cheeger/partition.hpp>

namespace cheeger::detail {

/// Packs nodes into k parts whatever their edges: the heaviest first, each into the lightest part
/// not yet tried, with backtracking up to a limit.
inline std::optional<Labels> pack_weights(const Context& context, std::span<const double> mass,
                                          int k, double capacity) {
  const Index n = std::ssize(mass);
  const std::vector<Index> order = decreasing_order(mass);
  Labels labels(n);
  std::vector<double> loads(k, 0);
  std::vector<double> tried(n + 1, -1);  // The load of the part that each place last took.
  Index place = 0;
  for (Index steps = n + 20'000'000 / k; steps > 0 && place < n; --steps) {
    context.check_cancelled();
    int part = -1;
    for (int i = 0; i < k; ++i) {
      if (loads[i] > tried[place] && (part < 0 || loads[i] < loads[part])) part = i;
    }
    if (part >= 0 && loads[part] + mass[order[place]] <= capacity) {
      labels[order[place]] = part;
      tried[place] = loads[part];
      loads[part] += mass[order[place]];
      tried[++place] = -1;
    } else {
      if (--place < 0) break;
      loads[labels[order[place]]] = tried[place];
    }
  }
  return place == n ? std::optional(labels) : std::nullopt;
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
  require(options.imbalance >= 0, "imbalance is ", options.imbalance, "; it must be 0 or more");
  require_memory(100 * static_cast<double>(graph.csr().entries() + 2 * n), "the partition");
  const bool counted = options.node_weights.size() == 0;
  const Buffer<double> mass = checked_node_weights(options.node_weights, n);
  const MassGraph weighted{graph.csr(), mass};
  const double mean = total_mass(weighted) / k;
  const double even_share = counted ? std::ceil(mean) : mean;
  constexpr double rounding = 1 + 1e-12;
  const double capacity =
      rounding * std::clamp((1 + options.imbalance) * mean, even_share, k * mean);
  const auto heaviest = std::max_element(mass.begin(), mass.end());
  require(*heaviest <= capacity, "node ", heaviest - mass.begin(), " alone weighs ",
          *heaviest / mean, " times an even share of ", k, " parts, so an imbalance of ",
          options.imbalance, " cannot be met");

  Split split = k == 1 ? Split{Labels::Zero(n)} : balanced_split(context, weighted, k, capacity);
  if (split.excess > 0) {
    std::optional<Labels> packed = pack_weights(context, mass, k, capacity);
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
