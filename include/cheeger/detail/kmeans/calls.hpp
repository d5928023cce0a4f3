#pragma once

#include <utility>

#include <cheeger/detail/kmeans/kmeans.hpp>
#include <cheeger/kmeans.hpp>

namespace cheeger {

CHEEGER_API KMeans kmeans(const PointsRef& points, int k, const KMeansOptions& options) {
  using namespace detail;
  const Context context(options.run);
  require(k >= 1, "k is ", k, "; it must be at least 1");
  require(options.starts >= 0, "starts is ", options.starts, "; it must be 0 (automatic) or more");
  require(options.max_iterations >= 1, "max_iterations must be at least 1");
  require(options.tolerance >= 0, "tolerance must be 0 or more");
  check_points(context, points);
  require_distinct_points(k, count_distinct_points(points, k));
  const Frame frame = frame_of(context, points);
  const KMeansEffort effort{.starts = options.starts,
                            .sample = 8192,
                            .work = 5e7,
                            .passes = options.max_iterations,
                            .max_iterations = options.max_iterations,
                            .tolerance = options.tolerance};
  KMeans result;
  const auto solve_in = [&]<class T>(T /*precision*/) {
    Clusters<T> clusters =
        find_clusters(context, place_points<T>(context, points, frame), k, effort);
    result.labels = std::move(clusters.labels);
    result.iterations = clusters.iterations;
    result.converged = clusters.converged;
    number_by_first_appearance(result.labels);
    return measure_kmeans(context, points, frame, k, result);
  };
  // Float blurs clusters that are ten thousand times smaller than the space between them.
  if (solve_in(float{}) < 1e-8) solve_in(double{});
  return result;
}

}  // namespace cheeger
