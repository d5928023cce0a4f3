#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/detail/neighbours/point_index.hpp>

namespace cheeger::detail {

/// Lists for every row of a table, from those of its distinct points. Searching the copies too
/// would take time quadratic in their number.
inline NearestLists lists_of_rows(const Context& context, NearestLists distinct,
                                  const Labels& point_of, Index count) {
  const Groups copies(as_span(point_of), point_of.maxCoeff() + 1);
  count = std::min(count, point_of.size() - 1);
  if (copies.count() == point_of.size() && count == distinct.count) return distinct;
  NearestLists lists(context, point_of.size(), count);
  parallel_for(context, point_of.size(), 1024, [&](Index row) {
    const auto offer_copies = [&](Node point, double distance) {
      for (const Node copy :
           copies[point].first(std::min<std::size_t>(copies[point].size(), count + 1))) {
        if (copy != row) lists.offer(row, copy, distance);
      }
    };
    offer_copies(point_of[row], 0);
    for (Index slot = point_of[row] * distinct.count; slot < (point_of[row] + 1) * distinct.count;
         ++slot) {
      if (distinct.distances[slot] > lists.bound(row)) break;
      offer_copies(distinct.targets[slot], distinct.distances[slot]);
    }
  });
  return lists;
}

inline void require_neighbour_count(Index count) {
  require(count >= 1, "the number of neighbours is ", count, "; it must be at least 1");
}

/// A table's distinct points, ready to be searched, and their neighbours.
struct SearchedTable {
  Labels point_of;  ///< For each row.
  std::shared_ptr<PointIndex> index;
  Found found;
};

inline SearchedTable search_table(const Context& context, const PointsRef& points, int count,
                                  Metric metric, Search search, double recall) {
  require_neighbour_count(count);
  PointSet set(context, points, metric);
  Labels point_of = set.drop_copies(context);
  auto index = std::make_shared<PointIndex>(context, set, search, recall);
  return {std::move(point_of), index, index->nearest_others(context, set, count)};
}

/// A squared distance in a frame, as a distance under the metric.
inline double metric_distance(double squared, const Frame& frame, Metric metric) {
  const double length = std::ldexp(std::sqrt(squared), -frame.exponent);
  return metric == Metric::cosine ? length * length / 2 : length;
}

}  // namespace cheeger::detail
