#pragma once

/// @file
/// k-means and pivoted QR, which turn the rows of a table into clusters.

#include <cheeger/points_ref.hpp>
#include <cheeger/run_control.hpp>

namespace cheeger {

/// Options of `kmeans`.
struct KMeansOptions {
  int starts = 0;  ///< 0 takes up to ten: fewer where k and the dimension make each one costly.
  int max_iterations = 300;  ///< For each run of Lloyd's algorithm.
  /// Stop once moving the centres gains this share of the inertia. 0 runs until no point moves.
  double tolerance = 2e-5;
  RunControl run = {};  ///< Seed, threads, progress and cancellation.
};

/// k clusters of points, none empty.
struct KMeans {
  Labels labels;            ///< 0 … k − 1, numbered by first appearance.
  Eigen::MatrixXd centres;  ///< Row c is the mean of cluster c.
  double inertia = 0;       ///< The sum of squared distances from the points to their centres.
  int iterations = 0;       ///< Of Lloyd's algorithm on all points.
  bool converged = false;   ///< Whether it met the tolerance within `max_iterations`.
};

/// Groups the rows of `points` into k clusters of low inertia.
///
/// Each start is greedy k-means++ (Arthur and Vassilvitskii, 2007), Lloyd's algorithm (Lloyd, 1982)
/// and swaps of centres, on a sample of a large table. The best start is finished on all rows. An
/// iteration costs rows × columns × k, and the call keeps a copy of the points, mostly in `float`.
/// @throws InputError for a NaN or infinite coordinate, or for fewer than k distinct rows.
CHEEGER_API KMeans kmeans(const PointsRef& points, int k, const KMeansOptions& options = {});

/// One cluster for each column of `embedding`, whose columns are the lowest eigenvectors.
///
/// It rounds by column-pivoted QR (Damle, Minden and Ying, 2019), with no starts and no randomness,
/// at a cost of rows × columns².
/// @throws InputError for a NaN or infinite entry, or for more columns than rows.
CHEEGER_API Labels pivoted_qr_labels(const PointsRef& embedding, const RunControl& run = {});

}  // namespace cheeger
