#pragma once

/// @file
/// Nearest neighbours, and graphs from points or pixels.
///
/// Each call throws `InputError` for an empty table, for a NaN or infinite coordinate and, under
/// the cosine metric, for a dense row of zeros. It throws `LimitError` if its result would not fit
/// in memory.

#include <optional>
#include <string_view>

#include <cheeger/graph.hpp>
#include <cheeger/points_ref.hpp>

namespace cheeger {

/// The distance between two points.
enum class Metric {
  euclidean,  ///< The length of their difference.
  cosine,     ///< 1 − cos θ, which ignores the length of a point.
  /// The table is square, and holds the distances themselves. Of a pair's two entries the larger
  /// counts. A pair that a sparse table lacks lies as far apart as its shortest path, if it has
  /// one.
  precomputed,
  automatic,  ///< Cosine for a sparse matrix that is mostly zeros, and otherwise Euclidean.
};

/// How neighbours are found.
enum class Search {
  automatic,    ///< The tree in up to six dimensions; otherwise exact, unless that would take long.
  tree,         ///< The true neighbours, from a k-d tree. Fast in few dimensions.
  exact,        ///< The true neighbours, from every pair.
  approximate,  ///< Most of them, from nearby k-means cells and the leading principal components,
  ///< or for sparse rows from the largest terms of their dot products.
};

/// The enumerator's name, such as "tree".
CHEEGER_API std::string_view name_of(Search search);

/// Options of `nearest_neighbours`.
struct NeighbourOptions {
  Metric metric = Metric::automatic;  ///< The distance.
  Search search = Search::automatic;  ///< The method.
  double recall = 0.98;  ///< The share of true neighbours that an approximate search aims for.
  RunControl run = {};   ///< Seed, threads, progress and cancellation.
};

/// Row i lists the neighbours of point i, nearest first.
struct Neighbours {
  RowMatrix<Node> indices;        ///< Their rows.
  RowMatrix<double> distances;    ///< Under the metric; infinite where it is unknown.
  Search search = Search::exact;  ///< The method that ran.
  double recall = 1;              ///< Measured on a sample, after an approximate search.
};

/// The `count` nearest other rows of each row of `points`, or all others if there are fewer. Ties
/// go to the lower index. An exact search costs rows² × columns, and the tree about rows × log
/// rows. For sparse rows it costs rows², plus the square of each column's number of entries.
CHEEGER_API Neighbours nearest_neighbours(const PointsRef& points, int count,
                                          const NeighbourOptions& options = {});

/// Options of the graphs from points.
struct AffinityOptions {
  /// Unset, points at distance d weigh exp(−2d² / sᵢsⱼ), where s is the root mean square distance
  /// from a point to its neighbours (after Zelnik-Manor and Perona, 2004). With `sigma` they weigh
  /// exp(−d² / 2σ²), and with infinity all weigh 1.
  std::optional<double> sigma = {};
  bool mutual = false;  ///< A neighbour graph joins points only if each lists the other.
  Metric metric = Metric::automatic;  ///< The distance.
  Search search = Search::automatic;  ///< The method.
  double recall = 0.98;  ///< The share of true neighbours that an approximate search aims for.
  RunControl run = {};   ///< Seed, threads, progress and cancellation.
};

/// A graph with a node for each row, and how its edges were found.
struct NeighbourGraph {
  Graph graph;                    ///< With Gaussian weights.
  Search search = Search::exact;  ///< The method that ran.
  double recall = 1;              ///< Measured on a sample, after an approximate search.
};

/// Joins each row of `points` to its `count` nearest others, at the cost of `nearest_neighbours`.
CHEEGER_API NeighbourGraph neighbour_graph(const PointsRef& points, int count = 10,
                                           const AffinityOptions& options = {});

/// Joins the rows of `points` that are at most `radius` apart. The search is always exact, and
/// works on a dense copy. It does not take `Metric::precomputed`.
CHEEGER_API Graph radius_graph(const PointsRef& points, double radius,
                               const AffinityOptions& options = {});

/// Joins every pair of rows, so it needs memory for rows² entries.
CHEEGER_API Graph gaussian_graph(const PointsRef& points, const AffinityOptions& options = {});

/// Options of `pixel_graph`.
struct PixelOptions {
  /// Rounds of a 3 × 3 median filter. They quiet noise and texture and keep edges sharp, but erase
  /// lines one pixel wide and the tips of corners.
  int smoothing = 5;
  /// The difference in colour that counts as an edge. Unset, half the root mean square difference
  /// between neighbouring pixels.
  std::optional<double> contrast = {};
  RunControl run = {};  ///< Threads and cancellation.
};

/// Joins each pixel to the four beside it, more weakly across an edge, in linear time. Node
/// y · width + x is the pixel at (x, y). The graph is always connected.
/// @param pixels A row for each pixel, line by line from the top, and a column for each channel.
/// @param height The number of lines.
/// @param width The number of pixels in a line.
/// @param options The smoothing and the contrast.
CHEEGER_API Graph pixel_graph(const PointsRef& pixels, Index height, Index width,
                              const PixelOptions& options = {});

/// The same for a grey image, held as a matrix of height × width.
CHEEGER_API Graph pixel_graph(const PointsRef& image, const PixelOptions& options = {});

}  // namespace cheeger
