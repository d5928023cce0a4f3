#pragma once

// A graph cannot say where its components belong, but the points can: nearby ones go together.

#include <algorithm>
#include <numeric>
#include <tuple>
#include <vector>

#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/neighbours/point_index.hpp>

namespace cheeger::detail {

/// Sets of points that stay whole. A cluster needs at least one that is marked as a core.
struct Islands {
  Labels of_point;
  std::vector<bool> is_core;

  [[nodiscard]] Index count() const { return std::ssize(is_core); }
};

struct Bridge {
  double squared_length;
  Node from;  ///< A point.
  Node to;

  bool operator<(const Bridge& other) const {
    return std::tie(squared_length, from, to) <
           std::tie(other.squared_length, other.from, other.to);
  }
};

/// A spanning tree of the islands, shortest bridge first, by Borůvka's algorithm. A large island
/// looks for its neighbours from a sample of its points.
inline std::vector<Bridge> spanning_bridges(const Context& context, const PointIndex& index,
                                            const Islands& islands, bool cores_are_one) {
  DisjointSets sets(context, islands.count());
  Index apart = islands.count();
  Node mainland = -1;
  for (Node island = 0; cores_are_one && island < islands.count(); ++island) {
    if (!islands.is_core[island]) continue;
    if (mainland < 0) mainland = island;
    if (mainland != island) --apart;
    sets.join(mainland, island);
  }
  std::vector<Bridge> bridges;
  Buffer<Node> set_of(index.size());
  while (apart > 1) {
    for (Index point = 0; point < index.size(); ++point)
      set_of[point] = sets.root(islands.of_point[point]);
    const Groups members(set_of, islands.count());
    std::vector<Node> asking;
    for (Node set = 0; set < islands.count(); ++set) {
      if (mainland >= 0 && set == sets.root(mainland)) continue;
      const Index size = std::ssize(members[set]);
      const Index count = std::min(size, 1 + 1024 / apart);
      for (Index s = 0; s < count; ++s) asking.push_back(members[set][s * size / count]);
    }
    const NearestLists nearest = index.nearest_outside(without_progress(context), asking, set_of);
    std::vector<Bridge> offers;
    offers.reserve(asking.size());
    for (const Node point : asking) {
      offers.push_back({nearest.distances[point], point, nearest.targets[point]});
    }
    std::sort(offers.begin(), offers.end());
    std::vector<bool> served(islands.count());
    std::vector<Bridge> shortest;
    for (const Bridge& offer : offers) {
      if (!served[set_of[offer.from]]) shortest.push_back(offer);
      served[set_of[offer.from]] = true;
    }
    for (const Bridge& bridge : shortest) {
      if (sets.root(set_of[bridge.from]) == sets.root(set_of[bridge.to])) continue;
      sets.join(set_of[bridge.from], set_of[bridge.to]);
      bridges.push_back(bridge);
      --apart;
    }
  }
  std::sort(bridges.begin(), bridges.end());
  return bridges;
}

/// Makes a core wherever single linkage first gathers `fair` rows; `sizes` counts each island's. If
/// that makes fewer than k, the cores stay as they were.
inline void grow_cores(const Context& context, const PointIndex& index, std::vector<Index> sizes,
                       Index fair, Index k, Islands& islands) {
  std::vector<bool> is_core(islands.count());
  for (Index island = 0; island < islands.count(); ++island)
    is_core[island] = sizes[island] >= fair;
  DisjointSets sets(context, islands.count());
  for (const Bridge& bridge : spanning_bridges(context, index, islands, false)) {
    const Node near = sets.root(islands.of_point[bridge.from]);
    const Node far = sets.root(islands.of_point[bridge.to]);
    const Index size = sizes[near] + sizes[far];
    if (size >= fair && std::max(sizes[near], sizes[far]) < fair) is_core[near] = true;
    sets.join(near, far);
    sizes[sets.root(near)] = size;
  }
  if (std::count(is_core.begin(), is_core.end(), true) >= k) islands.is_core = std::move(is_core);
}

struct JoinedIslands {
  Labels labels;  ///< Of the points: k different numbers.
  /// Where a set of islands without a core reached a cluster; `from` is in that set.
  std::vector<Bridge> landings;
};

/// Single linkage down to k clusters, each of which holds a core.
inline JoinedIslands join_islands(const Context& context, const PointIndex& index,
                                  const Islands& islands, Index k) {
  std::vector<bool> has_core = islands.is_core;
  Index clusters = std::count(has_core.begin(), has_core.end(), true);
  DisjointSets sets(context, islands.count());
  JoinedIslands joined{islands.of_point, {}};
  // With only k cores, no bridge between them could be used.
  for (const Bridge& bridge : spanning_bridges(context, index, islands, clusters == k)) {
    const Node near = sets.root(islands.of_point[bridge.from]);
    const Node far = sets.root(islands.of_point[bridge.to]);
    const bool from = has_core[near];
    const bool to = has_core[far];
    if (from && to && clusters == k) continue;
    if (from && to) --clusters;
    if (from != to)
      joined.landings.push_back(to ? bridge
                                   : Bridge{bridge.squared_length, bridge.to, bridge.from});
    sets.join(near, far);
    has_core[sets.root(near)] = from || to;
  }
  for (int& label : joined.labels) label = sets.root(label);
  return joined;
}

}  // namespace cheeger::detail
