#pragma once

// Groups of high modularity from local moves (Blondel, Guillaume, Lambiotte and Lefebvre, 2008),
// with the moves repeated on each level on the way back (Rotta and Noack, 2011).

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/cluster/constants.hpp>
#include <cheeger/detail/cluster/grouping.hpp>

namespace cheeger::detail {

struct MoveRule {
  int sweeps = polishing_sweeps;
  bool keeps_groups = false;  ///< None is emptied.
  /// No node moves against its own edges. Modularity favours equal sizes, and would otherwise undo
  /// clear clusters that are unequal.
  bool by_majority = false;
  /// If given, a node joins only groups with the same entry here as its own.
  std::span<const Node> family = {};
};

inline constexpr MoveRule conservative_moves{.keeps_groups = true, .by_majority = true};

/// Moves each node to the neighbouring group that raises the modularity most, and returns the rise.
/// After the first sweep only nodes beside a move are visited. `volumes` are the degrees, with any
/// weight that contraction has hidden within a node.
inline double move_nodes(const Context& context, const Csr& graph, std::span<const double> volumes,
                         Grouping& groups, const MoveRule& rule) {
  const Index n = graph.nodes();
  int* const label = groups.labels.data();
  const double per_volume = 1 / std::max(sum_of(volumes), tiny);
  struct Group {
    double bond = 0;  ///< To the node in hand.
    double volume = 0;
  };
  Buffer<Group> group(groups.count);
  std::vector<Node> sizes(groups.count);
  for (Index node = 0; node < n; ++node) {
    group[label[node]].volume += volumes[node];
    ++sizes[label[node]];
  }
  Buffer<int> touched(groups.count + 1);
  Buffer<std::uint8_t> due(n, 1);
  double rise = 0;
  for (int sweep = 0; sweep < rule.sweeps; ++sweep) {
    // Nearly every lone node moves, so marking its neighbours would be wasted.
    const bool all_stay_due = sweep + 1 == rule.sweeps || (sweep == 0 && groups.count == n);
    const double rise_before = rise;
    for (Index node = 0; node < n; ++node) {
      if (node % light_grain == 0) context.check_cancelled();
      const int own = label[node];
      if (due[node] == 0 || (rule.keeps_groups && sizes[own] == 1)) continue;
      due[node] = static_cast<std::uint8_t>(all_stay_due);
      int count = 0;
      graph.for_each_neighbour(node, [&](Node neighbour, double weight) CHEEGER_INLINE {
        const int other = label[neighbour];
        touched[count] = other;
        count += static_cast<int>(group[other].bond <= 0);
        group[other].bond += weight;
      });
      const double share = volumes[node] * per_volume;
      const double least_bond = rule.by_majority ? group[own].bond : 0;
      const double staying = group[own].bond - share * (group[own].volume - volumes[node]);
      int best = own;
      double best_gain = staying + tiny * volumes[node];
      for (int i = 0; i < count; ++i) {
        const int other = touched[i];
        const double bond = std::exchange(group[other].bond, 0);
        const double gain = bond - share * group[other].volume;
        if (gain > best_gain && bond > least_bond &&
            (rule.family.empty() || rule.family[other] == rule.family[own])) {
          best = other;
          best_gain = gain;
        }
      }
      if (best == own) continue;
      label[node] = best;
      rise += best_gain - staying;
      group[own].volume -= volumes[node];
      group[best].volume += volumes[node];
      --sizes[own];
      ++sizes[best];
      if (all_stay_due) continue;
      for (const Node neighbour : graph.neighbours(node))
        due[neighbour] |= static_cast<std::uint8_t>(label[neighbour] != best);
    }
    if (rise == rise_before) break;
  }
  groups.count = number_by_first_appearance(groups.labels);
  return 2 * rise * per_volume;
}

/// What lone nodes form under the rule.
inline Grouping gather_nodes(const Context& context, const Csr& graph,
                             std::span<const double> volumes, const MoveRule& rule) {
  Grouping groups;
  groups.labels.resize(groups.count = graph.nodes());
  std::iota(groups.labels.begin(), groups.labels.end(), 0);
  move_nodes(context, graph, volumes, groups, rule);
  return groups;
}

inline Grouping louvain(const Context& context, const Csr& graph, std::span<const double> volumes) {
  Grouping groups = gather_nodes(context, graph, volumes, {.sweeps = coarsening_sweeps});
  if (groups.count == graph.nodes() || groups.count == 1) return groups;
  const Grouping coarse =
      louvain(context, contract(context, graph, groups.aggregation()), groups.sums(volumes));
  groups.labels = groups.expanded(coarse.labels);
  groups.count = coarse.count;
  move_nodes(context, graph, volumes, groups, {});
  return groups;
}

/// Gathers nodes within the clusters, and moves the gathered groups and then the nodes between
/// them, much as Traag, Waltman and van Eck (2019) do. Keeps every cluster, and returns the rise.
inline double move_groups(const Context& context, const Csr& graph, std::span<const double> volumes,
                          Grouping& clusters) {
  const Grouping groups =
      gather_nodes(context, graph, volumes, {.sweeps = 1, .family = as_span(clusters.labels)});
  double rise = 0;
  if (groups.count < graph.nodes()) {
    Labels labels(groups.count);
    for (Index node = 0; node < graph.nodes(); ++node)
      labels[groups.labels[node]] = clusters.labels[node];
    Grouping coarse(std::move(labels));
    rise = move_groups(context, contract(context, graph, groups.aggregation()),
                       groups.sums(volumes), coarse);
    clusters.labels = groups.expanded(coarse.labels);
  }
  return rise + move_nodes(context, graph, volumes, clusters,
                           {.sweeps = coarsening_sweeps, .keeps_groups = true});
}

}  // namespace cheeger::detail
