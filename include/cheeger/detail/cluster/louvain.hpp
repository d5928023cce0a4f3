#pragma once

// Groups of high modularity from local moves (Blondel, Guillaume, Lambiotte and Lefebvre, 2008),
// with the moves repeated on each level on the way back (Rotta and Noack, 2011).

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/cluster/local_moves.hpp>

namespace cheeger::detail {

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

/// Modularity would drain clusters that are finer than its resolution (Fortunato and Barthélemy,
/// 2007). This one lies within a factor of two of where a typical cluster would merge.
inline double resolution_for(const Context& context, const Csr& graph, const Grouping& clusters) {
  const Csr quotient = contract(context, graph, clusters.aggregation());
  const Buffer<double> volumes = clusters.sums(graph.degrees);
  const double total = sum_of(volumes);
  std::vector<double> merges_at(clusters.count);
  for (Index a = 0; a < clusters.count; ++a) {
    quotient.for_each_neighbour(a, [&](Node b, double bond) {
      merges_at[a] = std::max(merges_at[a], (bond / volumes[a]) * (total / volumes[b]));
    });
  }
  return std::max(1.0, quantile(std::move(merges_at), 0.5) / 2);
}

/// Gathers nodes within the clusters, and moves the gathered groups and then the nodes between
/// them, much as Traag, Waltman and van Eck (2019) do. Keeps every cluster, and returns the rise.
inline double move_groups(const Context& context, const Csr& graph, std::span<const double> volumes,
                          Grouping& clusters, double resolution) {
  const Grouping groups =
      gather_nodes(context, graph, volumes,
                   {.sweeps = 1, .family = as_span(clusters.labels), .resolution = resolution});
  double rise = 0;
  if (groups.count < graph.nodes()) {
    Labels labels(groups.count);
    for (Index node = 0; node < graph.nodes(); ++node)
      labels[groups.labels[node]] = clusters.labels[node];
    Grouping coarse(std::move(labels));
    rise = move_groups(context, contract(context, graph, groups.aggregation()),
                       groups.sums(volumes), coarse, resolution);
    clusters.labels = groups.expanded(coarse.labels);
  }
  return rise +
         move_nodes(context, graph, volumes, clusters,
                    {.sweeps = coarsening_sweeps, .keeps_groups = true, .resolution = resolution});
}

}  // namespace cheeger::detail
