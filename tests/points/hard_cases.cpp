// Duplicates, outliers, huge offsets, extreme scales and tiny tables.

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include <cheeger/points.hpp>

#include "catch.hpp"
#include "point_sets.hpp"

namespace {
using namespace cheeger;
using Sizes = std::vector<Index>;

Eigen::MatrixXd square_lattice(Index side) {
  Eigen::MatrixXd points(side * side, 2);
  for (Index i = 0; i < side * side; ++i)
    points.row(i) << std::floor(static_cast<double>(i) / static_cast<double>(side)),
        static_cast<double>(i % side);
  return points;
}

/// The lattice {0 … 4}², and a copy shifted to the right.
Eigen::MatrixXd two_lattices(double shift) {
  Eigen::MatrixXd points = square_lattice(5).replicate(2, 1);
  points.col(0).tail(25).array() += shift;
  return points;
}

Eigen::MatrixXd with_outlier(double y) {
  Eigen::MatrixXd points(51, 2);
  points << two_lattices(7), 2, y;
  return points;
}

Labels halves(Index count) {
  Labels labels = Labels::Zero(count);
  labels.tail(count / 2).setOnes();
  return labels;
}

LabelledPoints three_piles() {
  return blobs((Eigen::MatrixXd(3, 2) << 0, 0, 3, 0, 0, 3).finished(), {20, 20, 20}, 0, 1);
}

TEST_CASE("near-copies of each point do not pass for clusters") {
  const auto [points, truth] = blobs(12 * Eigen::MatrixXd::Identity(3, 3), {60, 60, 60}, 1, 1);
  for (const int copies : {5, 20}) {
    const Eigen::MatrixXd table =
        points.replicate(copies, 1) + 1e-4 * normal_points(180L * copies, 3, 2);
    const PointClustering result = cluster_points(table);
    CHECK(result.labels == truth.replicate(copies, 1));
    CHECK(result.near_copies == 180 * (copies - 1));
  }
}

}  // namespace

TEST_CASE("scale changes no label") {
  for (const double scale : {1.0, 30.0, 1e-9, 1e-170, 1e170, 1e-320, 5e306}) {
    CAPTURE(scale);
    const Eigen::MatrixXd points = two_lattices(20) * scale;
    CHECK(cluster_points(points, 2).labels == halves(50));
    CHECK(cluster_points(points).labels == halves(50));
    CHECK(spectral_clustering(gaussian_graph(points), 2).labels == halves(50));
  }
}

TEST_CASE("a huge offset changes no neighbour") {
  Eigen::MatrixXd points = Eigen::MatrixXd::Constant(50, 20, 1e9);
  points.leftCols(2) += two_lattices(20);
  CHECK((nearest_neighbours(points, 1).distances.array() == 1).all());
  CHECK(cluster_points(points, 2).labels == halves(50));
}

TEST_CASE("an outlier takes a cluster only if it is remote and one is to spare") {
  for (const std::uint64_t seed : {0, 1, 2}) {
    const PointOptions options{.run = {.seed = seed}};
    for (const double y : {-12.0, -40.0, -1e30}) {
      CAPTURE(y);
      const Sizes sizes = cluster_points(with_outlier(y), 2, options).sizes;
      CHECK(sizes == Sizes{26, 25});
      const Sizes three = cluster_points(with_outlier(y), 3, options).sizes;
      CHECK(three.size() == 3);
      if (y < -12) CHECK(three == Sizes{25, 25, 1});
    }
  }
  const Graph graph = gaussian_graph(with_outlier(-12), {.sigma = std::sqrt(0.5)});
  const Clustering result = spectral_clustering(graph, 2);
  CHECK(result.sizes == Sizes{26, 25});
  CHECK(result.conductances[0] == Approx(2.49804e-5).epsilon(1e-5));
}

TEST_CASE("equal points share a label") {
  const auto [points, truth] = three_piles();
  CHECK(cluster_points(points, 3).labels == truth);
  CHECK(cluster_points(points, 3, {.neighbours = 5}).sizes == Sizes{20, 20, 20});
  CHECK(cluster_points(points).labels == truth);
  CHECK_THROWS_WITH(cluster_points(points, 5), mentions("only 3 distinct points"));
  const Eigen::MatrixXd same = Eigen::MatrixXd::Ones(30, 2);
  CHECK_THROWS_WITH(cluster_points(same, 2), mentions("only 1 distinct point"));
  CHECK(cluster_points(same).sizes == Sizes{30});
}

TEST_CASE("copies are neighbours, but a point is not its own") {
  const auto [points, truth] = three_piles();
  const Graph graph = neighbour_graph(points, 4).graph;
  CHECK(graph.edges() == 3 * (10 + 15 * 4));
  CHECK(graph.total_weight() == Approx(graph.edges()));
  CHECK(connected_components(graph).labels == truth);
}

TEST_CASE("evenly spaced circles come apart") {
  Eigen::MatrixXd points(200, 2);
  for (int i = 0; i < 200; ++i) {
    points.row(i) << std::cos(std::numbers::pi * i / 50), std::sin(std::numbers::pi * i / 50);
  }
  points.bottomRows(100) *= 2;
  CHECK(cluster_points(points, 2).labels == halves(200));
  CHECK(cluster_points(points).labels == halves(200));
}

TEST_CASE("more neighbours than points means all of them") {
  const Eigen::MatrixXd points = Eigen::Vector<double, 6>(0, 1, 2, 10, 11, 12);
  CHECK(neighbour_graph(points, 10).graph.edges() == 15);
  CHECK(cluster_points(points, 2, {.neighbours = 10}).labels == halves(6));
}

TEST_CASE("an edge that one end lists has full weight, and ties go to the lower index") {
  const Eigen::MatrixXd points = Eigen::Vector4d(0, 1, 3, 7);
  AffinityOptions options{.sigma = std::numeric_limits<double>::infinity()};
  CHECK(neighbour_graph(points, 2, options).graph.edge_list() ==
        std::vector<Edge>{{0, 1}, {0, 2}, {1, 2}, {1, 3}, {2, 3}});
  options.mutual = true;
  CHECK(neighbour_graph(points, 2, options).graph.edge_list() ==
        std::vector<Edge>{{0, 1}, {0, 2}, {1, 2}});
  for (const Search search : {Search::tree, Search::exact}) {
    CHECK(nearest_neighbours(square_lattice(10), 2, {.search = search}).indices.row(55) ==
          Eigen::RowVector2i(45, 54));
  }
}
