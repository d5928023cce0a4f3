#pragma once

// What graphs and clusters ask of points, however a table gives them.

#include <memory>
#include <span>

#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/detail/neighbours/collectors.hpp>
#include <cheeger/neighbours.hpp>

namespace cheeger::detail {

/// A search's result.
struct Found {
  NearestLists lists;
  Search search = Search::exact;
  double recall = 1;
};

/// A table's distinct points. Its distances are squares, of the table's times 2^`exponent()`.
/// Only `nearest_to` may be called once the table is gone.
class Space {
 public:
  Space() = default;
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;
  virtual ~Space() = default;

  [[nodiscard]] virtual Index size() const = 0;
  [[nodiscard]] virtual int exponent() const = 0;
  [[nodiscard]] virtual double squared_distance(Node a, Node b) const = 0;

  /// Each point's nearest others, or all if there are fewer.
  virtual Found nearest_others(const Context& context, Index count) = 0;

  /// For each of the `asking` points, the very nearest in another group.
  [[nodiscard]] virtual NearestLists nearest_outside(const Context& context,
                                                     std::span<const Node> asking,
                                                     std::span<const Node> group) const = 0;

  /// The nearest to each row of a table with the same columns.
  [[nodiscard]] virtual NearestLists nearest_to(const Context& context, const PointsRef& points,
                                                Index count) const = 0;
};

struct SpaceOptions {
  Metric metric;
  Search search;
  double recall;
  /// The points need not be numbered in the order of their rows, nor neighbours be the very
  /// nearest.
  bool for_clusters = false;
};

/// A table's distinct points, ready to be searched, and their neighbours.
struct SearchedTable {
  Labels point_of;  ///< For each row.
  std::shared_ptr<Space> space = {};
  Found found = {};
};

/// Equal rows become one point. If `groups` is not empty, each of those does; they must be numbered
/// by first appearance.
CHEEGER_API SearchedTable open_table(const Context& context, const PointsRef& points,
                                     SpaceOptions options, Labels groups = {});

inline Metric metric_for(const PointsRef& points, Metric metric) {
  if (metric != Metric::automatic) return metric;
  return points.is_mostly_zeros() ? Metric::cosine : Metric::euclidean;
}

inline void require_neighbour_count(Index count) {
  require(count >= 1, "the number of neighbours is ", count, "; it must be at least 1");
}

/// The first row of each point, where those are numbered by first appearance.
inline Buffer<Node> first_rows(const Labels& point_of) {
  Buffer<Node> firsts;
  for (Node row = 0; row < point_of.size(); ++row) {
    if (point_of[row] == std::ssize(firsts)) firsts.push_back(row);
  }
  return firsts;
}

}  // namespace cheeger::detail
