#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <cheeger/detail/neighbours/affinity.hpp>
#include <cheeger/detail/neighbours/space.hpp>

namespace cheeger::detail {

/// Lists for every row of a table, from those of its distinct points. Searching the copies too
/// would take time quadratic in their number.
inline NearestLists lists_of_rows(const Context& context, NearestLists distinct,
                                  const Labels& point_of, Index count) {
  const Groups copies(as_span(point_of), point_of.maxCoeff() + 1);
  count = std::min(count, point_of.size() - 1);
  const bool same_numbers =
      copies.count() == point_of.size() && std::is_sorted(point_of.begin(), point_of.end());
  if (same_numbers && count == distinct.count) return distinct;
  NearestLists lists(context, point_of.size(), count);
  lists.horizon = distinct.horizon;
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

inline SearchedTable search_table(const Context& context, const PointsRef& points, int count,
                                  const SpaceOptions& options) {
  require_neighbour_count(count);
  SearchedTable table = open_table(context, points, options);
  table.found = table.space->nearest_others(context, count);
  return table;
}

/// A node for each row, joined to its `count` nearest. It uses up the table's lists.
inline Graph graph_of_table(const Context& context, SearchedTable& table, Index count,
                            std::optional<double> sigma = {}, bool mutual = false) {
  const Labels& point_of = table.point_of;
  const Buffer<double> scales =
      scales_of(context, table.found.lists, table.space->size(), sigma, table.space->exponent());
  const NearestLists lists = lists_of_rows(context, std::move(table.found.lists), point_of, count);
  return graph_of_lists(context, lists, point_of.size(), mutual,
                        [&](Index a, Index b, double squared) {
                          return gaussian_weight(squared, scales[point_of[a]], scales[point_of[b]]);
                        });
}

/// A squared distance of a space, as a distance under the metric.
inline double metric_distance(double squared, int exponent, double horizon, Metric metric) {
  if (metric == Metric::precomputed && squared >= horizon)
    return std::numeric_limits<double>::infinity();
  const double length = std::ldexp(std::sqrt(squared), -exponent);
  return metric == Metric::cosine ? length * length / 2 : length;
}

}  // namespace cheeger::detail
