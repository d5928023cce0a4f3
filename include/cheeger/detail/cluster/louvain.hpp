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

enum class Moves {
  free,
  /// No group vanishes, and no node moves against its own edges. Modularity favours equal sizes,
  /// and would otherwise undo clear clusters that are unequal.
  conservative,
};

/// Moves each node to the neighbouring group that raises the modularity most. After the first sweep
/// only nodes beside a move are visited.
inline void move_nodes(const Context& context, const Csr& graph, std::span<const double> volumes,
                       Grouping& groups, int sweeps, Moves kind) {
  const Index n = graph.nodes();
  int* const label = groups.labels.data();
  const double total = std::max(sum_of(volumes), tiny);
  struct Group {
    double bond = 0;  ///< To the node in hand.
    double volume = 0;
  };
  std::vector<Group> group(groups.count);
  std::vector<Node> sizes(groups.count);
  for (Index node = 0; node < n; ++node) {
    group[label[node]].volume += volumes[node];
    ++sizes[label[node]];
  }
  Buffer<int> touched(groups.count + 1);
  Buffer<std::uint8_t> due(n, 1);
  for (Index moves = 1; moves > 0 && sweeps-- > 0;) {
    moves = 0;
    for (Index node = 0; node < n; ++node) {
      if (node % light_grain == 0) context.check_cancelled();
      if (std::exchange(due[node], 0) == 0) continue;
      const int own = label[node];
      if (kind == Moves::conservative && sizes[own] == 1) continue;
      int count = 0;
      graph.for_each_neighbour(node, [&](Node neighbour, double weight) CHEEGER_INLINE {
        const int other = label[neighbour];
        touched[count] = other;
        count += static_cast<int>(group[other].bond <= 0);
        group[other].bond += weight;
      });
      const double share = volumes[node] / total;
      group[own].volume -= volumes[node];
      int best = own;
      const double least_bond = kind == Moves::conservative ? group[own].bond : 0;
      double best_gain = group[own].bond - share * group[own].volume + tiny * volumes[node];
      for (int i = 0; i < count; ++i) {
        Group& other = group[touched[i]];
        const double bond = std::exchange(other.bond, 0);
        const double gain = bond <= least_bond ? best_gain : bond - share * other.volume;
        best = gain > best_gain ? touched[i] : best;
        best_gain = std::max(gain, best_gain);
      }
      group[best].volume += volumes[node];
      if (best == own) continue;
      label[node] = best;
      --sizes[own];
      ++sizes[best];
      ++moves;
      for (const Node neighbour : graph.neighbours(node))
        due[neighbour] |= static_cast<std::uint8_t>(label[neighbour] != best);
    }
  }
  groups.count = number_by_first_appearance(groups.labels);
}

/// `volumes` are the degrees, with any weight that contraction has hidden within a node.
inline Grouping louvain(const Context& context, const Csr& graph, std::span<const double> volumes) {
  Grouping groups;
  groups.labels.resize(groups.count = graph.nodes());
  std::iota(groups.labels.begin(), groups.labels.end(), 0);
  move_nodes(context, graph, volumes, groups, coarsening_sweeps, Moves::free);
  if (groups.count == graph.nodes() || groups.count == 1) return groups;
  const Grouping coarse =
      louvain(context, contract(context, graph, groups.aggregation()), groups.sums(volumes));
  groups.labels = groups.expanded(coarse.labels);
  groups.count = coarse.count;
  move_nodes(context, graph, volumes, groups, polishing_sweeps, Moves::free);
  return groups;
}

}  // namespace cheeger::detail
