#pragma once

// On a social or citation network, the lowest eigenvectors of the plain Laplacian sit on dangling
// trees. Adding τ to every degree (Qin and Rohe, 2013) pushes those up the spectrum, but it spoils
// the cuts of meshes and roads. So the graph decides.

#include <algorithm>
#include <cmath>
#include <optional>

#include <cheeger/detail/core/order.hpp>
#include <cheeger/detail/eigen/shape.hpp>

namespace cheeger::detail {

/// Whether there are parts that could dangle: many nodes far below the mean degree, or such nodes
/// next to each other. Weights play no part, since a faint cluster is still a cluster.
inline bool has_fringe(const Context& context, const Csr& graph, double low_degree) {
  const auto is_low = [&](Index node) {
    return static_cast<double>(graph.row_size(node)) <= low_degree;
  };
  const Index n = graph.nodes();
  const Index evidence = parallel_sum(context, n, 4 * light_grain, Index{0}, [&](Chunk chunk) {
    Index sum = 0;
    for (Index node = chunk.begin; node < chunk.end && sum < n; ++node) {
      if (!is_low(node)) continue;
      const auto row = graph.neighbours(node);
      sum += std::any_of(row.begin(), row.end(), is_low) ? n : 50;
    }
    return sum;
  });
  return evidence >= n;
}

inline double mean_degree(const Csr& graph) {
  return static_cast<double>(graph.entries()) / static_cast<double>(graph.nodes());
}

/// How many times the mean degree a neighbour has on average: 1 if all degrees are equal.
inline double hubness(const Context& context, const Csr& graph) {
  const double squares =
      parallel_sum(context, graph.nodes(), 4 * light_grain, 0.0, [&](Chunk chunk) {
        Index sum = 0;
        for (Index node = chunk.begin; node < chunk.end; ++node)
          sum += graph.row_size(node) * graph.row_size(node);
        return static_cast<double>(sum);
      });
  return squares / static_cast<double>(graph.entries()) / mean_degree(graph);
}

/// The median of a sample.
inline double typical_weight(const Csr& graph) {
  return sampled_quantile(graph.entries(), 255, 0.5, [&](Index e) { return graph.weight(e); });
}

/// Whether a sparse graph has an edge that outweighs all others at its well-connected ends, as
/// counts of messages do. Such a pair would be a better cut than any community.
inline bool has_spikes(const Context& context, const Csr& graph) {
  if (!graph.weighted() || 8 * mean_degree(graph) > static_cast<double>(graph.nodes()))
    return false;
  const double heavy = 10 * typical_weight(graph);
  return parallel_sum(context, graph.nodes(), graph.grain(), Index{0}, [&](Chunk chunk) {
           Index spikes = 0;
           for (Index u = chunk.begin; u < chunk.end; ++u) {
             graph.for_each_neighbour(u, [&](Node v, double w) {
               spikes +=
                   static_cast<Index>(w > heavy && 3 * w > graph.degrees[u] + graph.degrees[v] &&
                                      std::min(graph.row_size(u), graph.row_size(v)) >= 4);
             });
           }
           return spikes;
         }) > 0;
}

inline constexpr double least_regularization = 0.1;

/// The share of the mean degree to add: 0, unless the graph is a network, which has a fringe and
/// either short paths or hubs. Hubs pull small dense groups down the spectrum too, and need more.
inline double choose_regularization(const Context& context, const Csr& graph, bool small_world) {
  const double hubs = hubness(context, graph);
  const bool has_hubs = hubs > 2;
  const double low_degree = has_hubs ? mean_degree(graph) / 2 + 0.1 : mean_degree(graph) / 3;
  if (!(small_world || has_hubs) || !has_fringe(context, graph, low_degree)) return 0;
  return std::min(1.0, std::max(least_regularization, 0.02 * hubs));
}

inline void require_regularization(std::optional<double> share) {
  require(!share || (*share >= 0 && *share <= 1e6), "regularization is ", share.value_or(0),
          "; it must lie from 0 to 1e6");
}

/// τ, in the unit of the rows.
inline double added_degree(const Csr& graph, double share) {
  return share > 0 ? share * (graph.volume() / static_cast<double>(graph.nodes())) : 0;
}

}  // namespace cheeger::detail
