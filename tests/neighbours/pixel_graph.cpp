#include <cmath>
#include <cstdint>
#include <vector>

#include <cheeger/points.hpp>

#include "catch.hpp"
#include "point_sets.hpp"

using cheeger::pixel_graph;

TEST_CASE("pixels are numbered line by line, and weighted by their difference") {
  const Eigen::MatrixXd image = (Eigen::MatrixXd(2, 3) << 0, 0, 2, 0, 6, 1e9).finished();
  const std::vector<cheeger::Edge> expected{{0, 1, 1},    {0, 3, 1},    {1, 2, 0.125}, {1, 4, 1e-3},
                                            {2, 5, 1e-5}, {3, 4, 1e-3}, {4, 5, 1e-5}};
  const auto edges = pixel_graph(image, {.smoothing = 0, .contrast = 2}).edge_list();
  REQUIRE(edges.size() == expected.size());
  for (std::size_t e = 0; e < edges.size(); ++e) {
    CHECK((edges[e].from == expected[e].from && edges[e].to == expected[e].to));
    CHECK(edges[e].weight == Approx(expected[e].weight));
  }
}

TEST_CASE("smoothing is the median of nine") {
  const Eigen::MatrixXd image = normal_points(7, 9, 1);
  Eigen::MatrixXd medians(7, 9);
  for (int y = 0; y < 7; ++y) {
    for (int x = 0; x < 9; ++x) {
      std::vector<double> nine(9);
      for (int i = 0; i < 9; ++i)
        nine[i] = image(std::clamp(y + i / 3 - 1, 0, 6), std::clamp(x + i % 3 - 1, 0, 8));
      std::sort(nine.begin(), nine.end());
      medians(y, x) = nine[4];
    }
  }
  CHECK(pixel_graph(image, {.smoothing = 1}).total_weight() ==
        Approx(pixel_graph(medians, {.smoothing = 0}).total_weight()));
}

TEST_CASE("a pixel graph is connected at any contrast") {
  for (const double scale : {0.0, 1e-300, 1.0, 1e300}) {
    Eigen::MatrixXd image = Eigen::MatrixXd::Zero(40, 50);
    image(7, 9) = scale;
    const cheeger::Graph graph = pixel_graph(image, {.smoothing = 0});
    CHECK(graph.edges() == 39 * 50 + 40 * 49);
    CHECK(graph.total_weight() == Approx(graph.edges() - (scale > 0 ? 4 : 0)));
  }
  CHECK(pixel_graph(Eigen::MatrixXd(Eigen::MatrixXd::Ones(1, 1))).nodes() == 1);
  CHECK_THROWS_WITH(pixel_graph(normal_points(12, 3, 1), 3, 5), mentions("3 lines of 5"));
}

TEST_CASE("shapes in a noisy colour image are found") {
  constexpr int height = 90;
  constexpr int width = 120;
  const Eigen::MatrixXd noise = 12 * normal_points(height * width, 3, 1);
  Eigen::Matrix<std::uint8_t, Eigen::Dynamic, 3> pixels(height * width, 3);
  cheeger::Labels truth(height * width);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int i = y * width + x;
      truth[i] = std::hypot(x - 30, y - 40) < 20 ? 1 : std::hypot(x - 90, y - 60) < 12 ? 2 : 0;
      for (int c = 0; c < 3; ++c)
        pixels(i, c) = static_cast<std::uint8_t>(100 + (c == truth[i] ? 60 : 0) + noise(i, c));
    }
  }
  const auto result = cheeger::spectral_clustering(pixel_graph(pixels, height, width), 3);
  CHECK(cheeger::adjusted_rand_index(result.labels, truth) > 0.97);
}
