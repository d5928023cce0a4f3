#pragma once

// Points → neighbours → graph → clusters.

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <cheeger/detail/neighbours/affinity.hpp>
#include <cheeger/detail/points/point_clusterer.hpp>

namespace cheeger {

struct PointOptions {
  /// More of them bridge noise and gaps; fewer keep thin shapes apart. 0 takes 10, or fewer where
  /// the clusters must be small.
  int neighbours = 0;
  Metric metric = Metric::euclidean;
  Search search = Search::automatic;
  double recall = 0.98;  ///< The share of true neighbours that an approximate search aims for.
  ClusteringOptions clustering =
      {};  ///< For the graph. The `run` below takes the place of its own.
  RunControl run = {};
};

/// `labels`, `sizes` and `embedding` are of the rows. The other scores are those of the neighbour
/// graph, in which equal rows are one node and outliers may be missing.
struct PointClustering : Clustering {
  Search search = Search::exact;  ///< The method that ran.
  double recall = 1;              ///< Measured on a sample, after an approximate search.
  Index distinct_points = 0;
  Index edges = 0;
};

namespace detail {

struct Neighbourhood : SearchedTable {
  Groups copies;  ///< The rows of each point.
};

/// Fails early if there cannot be `range.min` clusters.
template <class Derived>
Neighbourhood find_neighbourhood(const Context& context, const Eigen::MatrixBase<Derived>& points,
                                 KRange range, const PointOptions& options) {
  if (options.neighbours != 0) require_neighbour_count(options.neighbours);
  require(range.min >= 1, "k is ", range.min, "; it must be at least 1");
  require(range.min <= range.max, "the least k, ", range.min, ", is above the greatest, ",
          range.max);
  const auto& table = evaluated(points);
  PointSet set(context, table, options.metric);
  Neighbourhood result;
  result.point_of = set.drop_copies(context);
  require_distinct_points(range.min, set.rows());
  const bool outgrows_cache = set.rows() > 50000 && set.cols() <= most_tree_dimensions;
  if (outgrows_cache && !options.clustering.textbook) set.sort_by_place(context, result.point_of);
  result.copies = Groups(as_span(result.point_of), set.rows());
  result.index = std::make_shared<PointIndex>(context, set, options.search, options.recall);
  // A point should find most of its neighbours in its own cluster.
  const Index cluster_size = set.rows() / std::clamp(4, range.min, range.max);
  const auto fitting = static_cast<int>(std::clamp<Index>(cluster_size - 1, 3, usual_neighbours));
  result.found = result.index->nearest_others(
      context, set, options.neighbours > 0 ? options.neighbours : fitting);
  return result;
}

inline Graph plain_graph(const Context& context, const Neighbourhood& points) {
  const Buffer<double> scales = scales_of(context, points.found.lists, *points.index, {});
  return graph_of_lists(context, points.found.lists, points.copies.count(), false,
                        [&](Index a, Index b, double distance) {
                          return gaussian_weight(distance, scales[a], scales[b]);
                        });
}

/// Local scales alone make a sparse valley between two clusters cost as much to cut as a dense
/// ridge. So each weight is multiplied by the density at its sparser end, taken as s⁻⁴: a random
/// walk then stays in dense places, as it does under a Gaussian kernel of one width, yet still
/// mixes within a sparse cluster. Copies add weight, so that a volume counts rows. Faint edges are
/// left out.
inline Graph density_graph(const Context& context, const Neighbourhood& points) {
  constexpr double faintest = 1e-5;
  const NearestLists& lists = points.found.lists;
  const Index count = points.copies.count();
  const bool has_copies = count < points.point_of.size();
  const Buffer<double> scales = scales_of(context, lists, *points.index, {});
  const double median = quantile(std::vector<double>(scales.begin(), scales.end()), 0.5);
  return graph_of_lists(context, lists, count, false, [&](Index a, Index b, double distance) {
    const double weight = gaussian_weight(distance, scales[a], scales[b]);
    if (weight < faintest) return 0.0;
    const double scale = std::max(scales[a], scales[b]);
    const double closeness = scale > 0 ? std::clamp(median / scale, 1e-3, 1e3) : 1;
    const double copies =
        has_copies ? std::sqrt(points.copies[a].size() * points.copies[b].size()) : 1;
    return weight * copies * (closeness * closeness) * (closeness * closeness);
  });
}

/// Where every point has more copies than neighbours, the neighbours of a row are all its copies.
inline bool is_only_copies(const Groups& copies, int neighbours) {
  for (Index point = 0; point < copies.count(); ++point) {
    if (std::ssize(copies[point]) <= neighbours) return false;
  }
  return true;
}

/// Uses up the lists of `points`, whose memory the solver needs.
inline PointClustering cluster_every_point(const Context& context, Neighbourhood& points,
                                           KRange range, bool choose_k,
                                           const PointOptions& options) {
  ClusteringOptions for_graph = options.clustering;
  for_graph.run = options.run;
  // A neighbour graph has no dangling trees.
  for_graph.regularization = for_graph.regularization.value_or(0);
  Graph graph = for_graph.textbook ? plain_graph(context, points) : density_graph(context, points);
  points.found.lists = {};
  range.max = static_cast<int>(std::min<Index>(range.max, graph.nodes()));
  if (range.max == graph.nodes() &&
      is_only_copies(points.copies, std::max(options.neighbours, usual_neighbours)))
    range.min = range.max;

  PointClustering result{
      {}, points.found.search, points.found.recall, graph.nodes(), graph.edges()};
  Clustering& clustering = result;
  if (for_graph.textbook) {
    clustering = choose_k ? spectral_clustering(graph, range, for_graph)
                          : spectral_clustering(graph, range.max, for_graph);
  } else {
    PointClusterer clusterer(context, *points.index, std::move(graph), points.copies,
                             points.point_of, for_graph);
    clustering = choose_k ? clusterer.cluster(range) : clusterer.cluster(range.max);
  }

  const Clustering of_points = clustering;
  result.labels.resize(points.point_of.size());
  result.embedding.resize(for_graph.keep_embedding ? result.labels.size() : 0,
                          of_points.embedding.cols());
  result.sizes.assign(result.k, 0);
  for (Index row = 0; row < result.labels.size(); ++row) {
    result.labels[row] = of_points.labels[points.point_of[row]];
    ++result.sizes[result.labels[row]];
    if (for_graph.keep_embedding)
      result.embedding.row(row) = of_points.embedding.row(points.point_of[row]);
  }
  return result;
}

/// One point from each clump of near-copies, if the table is made of more than `most` small clumps.
/// They use up each other's neighbours, so the graph would show them and not the clusters.
inline std::vector<Index> one_of_each_clump(const Context& context, const NearestLists& lists,
                                            Index points, Index most) {
  constexpr double leap = 100;  // In squared distance.
  DisjointSets sets(context, points);
  parallel_for(context, points, light_grain, [&](Index point) {
    const double* const distance = lists.distances.data() + point * lists.count;
    Index near = lists.count - 1;
    while (near > 0 && distance[near] <= leap * distance[near - 1]) --near;
    for (const Node other : lists.of(point).first(near > 0 ? near : lists.count))
      sets.join(static_cast<Node>(point), other);
  });
  std::vector<Index> firsts;
  std::vector<Index> sizes(points);
  for (Node point = 0; point < points; ++point) {
    if (sets.root(point) == point) firsts.push_back(point);
    if (50 * ++sizes[sets.root(point)] > points) return {};
  }
  return std::ssize(firsts) > most ? firsts : std::vector<Index>();
}

/// Some of the points choose k where all of them would not do: one of each clump of near-copies,
/// or a sample of a large table, since the choice takes a vector for each candidate.
inline PointClustering cluster_neighbourhood(const Context& context, Neighbourhood& points,
                                             KRange range, bool choose_k,
                                             const PointOptions& options) {
  if (!choose_k) return cluster_every_point(context, points, range, false, options);
  const Index size = points.index->size();
  const Index count = std::max<Index>(50000, 100 * Index{range.max});
  std::vector<Index> chosen = one_of_each_clump(context, points.found.lists, size, range.max);
  const bool clumped = !chosen.empty();
  if (!clumped) {
    if (size < 4 * count) return cluster_every_point(context, points, range, true, options);
    Random random(context.seed);
    chosen = spread_sample(points.point_of.size(), count, random);
    for (Index& row : chosen) row = points.point_of[row];
  }
  Eigen::MatrixXd sample(std::ssize(chosen), points.index->frame().origin.size());
  points.index->with_rows([&](const auto& block) {
    for (Index s = 0; s < sample.rows(); ++s) {
      for (Index j = 0; j < sample.cols(); ++j) sample(s, j) = block.row(chosen[s])[j];
    }
  });
  // The index holds the points as the metric sees them.
  const PointOptions plain{
      .neighbours = options.neighbours, .search = options.search, .run = options.run};
  Neighbourhood sampled = find_neighbourhood(context, sample, range, plain);
  const PointClustering choice = cluster_neighbourhood(context, sampled, range, true, plain);
  // Large clumps that form no groups are the clusters themselves, and the range is too short.
  if (clumped && choice.k == 1 && size >= least_of_many_clusters * sample.rows())
    return cluster_every_point(context, points, range, true, options);
  PointClustering result =
      cluster_every_point(context, points, {choice.k, choice.k}, false, options);
  result.candidates = choice.candidates;
  result.ambiguous = choice.ambiguous || clumped;
  return result;
}

}  // namespace detail

/// k clusters of the rows of `points`. Equal rows share a label, so fewer than k distinct rows is
/// an InputError.
template <class Derived>
PointClustering cluster_points(const Eigen::MatrixBase<Derived>& points, int k,
                               const PointOptions& options = {}) {
  const detail::Context context(options.run);
  detail::Neighbourhood neighbourhood = find_neighbourhood(context, points, {k, k}, options);
  return cluster_neighbourhood(context, neighbourhood, {k, k}, false, options);
}

/// Chooses the number of clusters too. It may be 1.
template <class Derived>
PointClustering cluster_points(const Eigen::MatrixBase<Derived>& points, KRange range = {},
                               const PointOptions& options = {}) {
  const detail::Context context(options.run);
  detail::Neighbourhood neighbourhood = find_neighbourhood(context, points, range, options);
  return cluster_neighbourhood(context, neighbourhood, range, true, options);
}

}  // namespace cheeger
