#pragma once

// Graphs from points.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <cheeger/detail/core/finite.hpp>
#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/detail/neighbours/collectors.hpp>
#include <cheeger/graph.hpp>

namespace cheeger::detail {

inline constexpr int usual_neighbours = 10;

/// A mean varies less from point to point than the distance to any one neighbour.
inline double local_scale(const NearestLists& lists, Index point) {
  if (lists.count == 0) return 1;
  return std::sqrt(Eigen::ArrayXd::Map(&lists.distances[point * lists.count], lists.count).mean());
}

/// Never 0, so that underflow cannot take an edge away.
inline double gaussian_weight(double squared_distance, double scale, double other_scale) {
  constexpr double largest_exponent = 230;  // A weight of 1e-100.
  if (squared_distance == 0) return 1;
  return std::exp(-std::min(2 * squared_distance / (scale * other_scale), largest_exponent));
}

/// Each point's scale: 2σ times 2^exponent, or its own (Zelnik-Manor and Perona, 2004).
inline Buffer<double> scales_of(const Context& context, const NearestLists& lists, Index points,
                                std::optional<double> sigma = {}, int exponent = 0) {
  require(is_above(sigma.value_or(1), 0), "sigma is ", sigma.value_or(1), "; it must be above 0");
  Buffer<double> scales(points);
  const double fixed = std::ldexp(2 * sigma.value_or(0), exponent);
  parallel_for(context, points, light_grain,
               [&](Index point) { scales[point] = sigma ? fixed : local_scale(lists, point); });
  return scales;
}

/// A node's neighbours and their squared distances.
using DistanceRow = std::vector<std::pair<Node, double>>;

/// The graph in which `list(node, row)` appends a node's edges, in any order but from both ends,
/// and `weigh(a, b, squared_distance)` gives their weights. A weight of 0 is no edge.
template <class List, class Weigh>
Graph graph_of_rows(const Context& context, Index nodes, const List& list, const Weigh& weigh) {
  RawRows raw;
  Csr& rows = raw.rows;
  rows.offsets.resize(nodes + 1);
  // Making each row twice, first for its size, spares a second copy of the graph.
  const auto for_each_row = [&](const auto& use) {
    parallel_chunks(context, nodes, 256, [&](Chunk chunk) {
      DistanceRow row;
      for (Index node = chunk.begin; node < chunk.end; ++node) {
        row.clear();
        list(node, row);
        for (auto& [neighbour, value] : row) value = weigh(node, neighbour, value);
        std::erase_if(row, [](const auto& edge) { return edge.second == 0; });
        use(node, row);
      }
    });
  };
  for_each_row(
      [&](Index node, const DistanceRow& row) { rows.offsets[node + 1] = std::ssize(row); });
  rows.allocate_rows(true);
  for_each_row([&](Index node, DistanceRow& row) {
    std::sort(row.begin(), row.end());
    Index entry = rows.offsets[node];
    for (const auto& [neighbour, weight] : row) {
      rows.targets[entry] = neighbour;
      rows.weights[entry++] = weight;
    }
  });
  return {context, std::move(raw)};
}

/// Joins two points if either lists the other, or if both do.
template <class Weigh>
Graph graph_of_lists(const Context& context, const NearestLists& lists, Index nodes, bool mutual,
                     const Weigh& weigh) {
  require<LimitError>(nodes * lists.count < std::numeric_limits<Node>::max(),
                      "points times neighbours must be below 2^31");
  require_memory(64.0 * static_cast<double>(nodes * lists.count), "the neighbour graph");
  const Groups listed_in(lists.targets, nodes);
  const auto list = [&](Index node, DistanceRow& row) {
    const auto own = lists.of(node);
    if (!mutual) {
      for (Index slot = node * lists.count; slot < (node + 1) * lists.count; ++slot) {
        row.emplace_back(lists.targets[slot], lists.distances[slot]);
      }
    }
    for (const Node slot : listed_in[node]) {
      const Node other = slot / static_cast<Node>(lists.count);
      const Index place = std::find(own.begin(), own.end(), other) - own.begin();
      if (place == lists.count) {
        if (!mutual) row.emplace_back(other, lists.distances[slot]);
        continue;
      }
      // Two searches may have found different paths.
      const double shorter =
          std::min(lists.distances[slot], lists.distances[node * lists.count + place]);
      (mutual ? row.emplace_back(other, 0) : row[place]).second = shorter;
    }
  };
  return graph_of_rows(context, nodes, list, [&](Index a, Index b, double squared) {
    return squared < lists.horizon ? weigh(a, b, squared) : 0;
  });
}

}  // namespace cheeger::detail
