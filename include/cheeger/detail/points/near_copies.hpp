#pragma once

// Near-copies use up each other's neighbours, so a graph would show them and not the clusters.

#include <algorithm>
#include <cmath>
#include <vector>

#include <cheeger/detail/cluster/constants.hpp>
#include <cheeger/detail/cluster/grouping.hpp>
#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/neighbours/space.hpp>

namespace cheeger::detail {

struct NearCopies {
  Grouping groups;        ///< Each set of near-copies is one, and so is each other point.
  bool are_most = false;  ///< There are more sets than other points.
};

/// A set of near-copies holds at most a tenth of the points, and all else lies `near_copy_ratio`
/// times farther off than it is wide. One that lies apart from the other points is a tight cluster,
/// and stays as it is.
inline NearCopies group_near_copies(const Context& context, const Space& space,
                                    const NearestLists& lists, Index least_k) {
  const Index n = space.size();
  constexpr double leap = near_copy_ratio * near_copy_ratio;
  constexpr Index most_share = 10;
  // Fewer lie close together by chance, and do no harm.
  constexpr Index fewest = 4;
  const auto distances = [&](Index point) { return &lists.distances[point * lists.count]; };
  Buffer<double> reach(n, 0);  // The squared distance to the last neighbour before any leap.
  parallel_for(context, lists.count > 0 ? n : 0, light_grain, [&](Index point) {
    Index last = lists.count - 1;
    while (last >= fewest - 1 && distances(point)[last] <= leap * distances(point)[last - 1])
      --last;
    reach[point] = distances(point)[last >= fewest - 1 ? last - 1 : lists.count - 1];
  });
  DisjointSets sets(context, n);
  parallel_for(context, n, light_grain, [&](Index point) {
    for (Index j = 0; j < lists.count; ++j) {
      const Node other = lists.of(point)[j];
      if (distances(point)[j] <= std::min(reach[point], near_copy_ratio * reach[other]))
        sets.join(static_cast<Node>(point), other);
    }
  });
  Labels set_of(n);
  std::vector<Index> sizes(n);
  for (Node point = 0; point < n; ++point) ++sizes[set_of[point] = sets.root(point)];
  std::vector<Node> firsts;
  for (Node point = 0; point < n; ++point) {
    if (sizes[point] >= fewest && most_share * sizes[point] <= n) firsts.push_back(point);
  }
  const NearestLists outside =
      space.nearest_outside(without_progress(context), firsts, as_span(set_of));
  std::vector<bool> is_copy(n);
  for (const Node first : firsts) is_copy[first] = true;
  for (Node point = 0; point < n; ++point) {
    const Node first = set_of[point];
    if (is_copy[first] && leap * space.squared_distance(point, first) > outside.distances[first])
      is_copy[first] = false;
  }
  std::erase_if(firsts, [&](Node first) { return !is_copy[first]; });
  std::vector<double> others;
  for (Node point = 0; !firsts.empty() && point < n; ++point) {
    if (!is_copy[set_of[point]]) others.push_back(lists.bound(point));
  }
  const bool are_most = firsts.size() > others.size();
  const double usual = are_most || firsts.empty() ? 0 : quantile(std::move(others), 0.5);
  for (const Node first : firsts) {
    is_copy[first] = are_most
                         ? std::ssize(firsts) >= std::max(many_near_copies, 10 * least_k)
                         : outside.distances[first] <= near_copy_reach * near_copy_reach * usual;
  }
  for (Node point = 0; point < n; ++point) {
    if (!is_copy[set_of[point]]) set_of[point] = point;
  }
  return {Grouping(std::move(set_of)), are_most};
}

}  // namespace cheeger::detail
