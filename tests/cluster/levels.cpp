// The hierarchy, its levels and the verdict.

#include <cheeger/points.hpp>

#include "clusters.hpp"
#include "point_sets.hpp"

namespace {

using namespace cheeger;

/// Whether nodes that share a fine cluster share a coarse one.
bool is_nested(const Level& coarse, const Level& fine) {
  std::vector<int> parent(fine.k, -1);
  for (Index node = 0; node < fine.labels.size(); ++node) {
    int& own = parent[fine.labels[node]];
    if (own >= 0 && own != coarse.labels[node]) return false;
    own = coarse.labels[node];
  }
  return true;
}

void check_levels(const Clustering& result) {
  int answers = 0;
  for (std::size_t i = 0; i < result.levels.size(); ++i) {
    const Level& level = result.levels[i];
    REQUIRE(level.k == level.labels.maxCoeff() + 1);
    REQUIRE(std::ssize(level.sizes) == level.k);
    answers += int(level.labels == result.labels);
    if (i > 0) CHECK((result.levels[i - 1].k < level.k && is_nested(result.levels[i - 1], level)));
  }
  CHECK(answers == 1);
}

TEST_CASE("The levels show both scales of a graph with two") {
  const auto [groups, fine] = planted_partition(std::vector<Index>(12, 40), 0.6, 0, 1);
  const auto [families, coarse] = planted_partition({160, 160, 160}, 0.03, 0.0005, 2);
  Edges edges = groups.edge_list();
  add_graph(edges, families, 0);
  const Graph graph(480, edges);
  for (const Clustering& result : {spectral_clustering(graph, {}, {.keep_levels = true}),
                                   spectral_clustering(graph, 3, {.keep_levels = true})}) {
    check_levels(result);
    for (const Labels& truth : {coarse, fine}) {
      const auto level = std::find_if(result.levels.begin(), result.levels.end(),
                                      [&](const Level& l) { return l.k == truth.maxCoeff() + 1; });
      REQUIRE(level != result.levels.end());
      CHECK(level->labels == truth);
      CHECK(level->modularity == Approx(modularity(graph, truth)));
      CHECK(level->lifetime > 2);
    }
  }
}

TEST_CASE("The levels of any graph are nested, and one is the answer", "[property]") {
  for (int seed = 0; seed < property_cases(150); ++seed) {
    CAPTURE(seed);
    const Graph graph = awkward_graph(seed, seed % 5 == 0 ? 400 : 40);
    const ClusteringOptions options{.keep_levels = true};
    check_levels(seed % 2 == 0 ? spectral_clustering(graph, {}, options)
                               : spectral_clustering(graph, 2, options));
  }
  const Eigen::MatrixXd points = normal_points(300, 3, 1).replicate(2, 1);
  check_levels(cluster_points(points, 3, {.clustering = {.keep_levels = true}}));
}

TEST_CASE("Two thousand communities are found") {
  Edges edges = random_graph(24000, 2.0 / 24000).edge_list();
  for (long first = 0; first < 24000; first += 12) add_clique(edges, first, first + 11);
  const Graph graph(24000, edges);
  const std::vector<int> truth = runs_of(std::vector<long>(2000, 12));
  CHECK(label_list(spectral_clustering(graph)) == truth);
  CHECK(label_list(spectral_clustering(graph, 2000)) == truth);
}

TEST_CASE("The verdict tells clusters from noise and from cheap cuts") {
  const Graph blocks = planted_partition({200, 200, 200}, 0.1, 0.004).graph;
  CHECK(spectral_clustering(blocks).verdict == Verdict::clear);
  CHECK(spectral_clustering(blocks, 3).verdict == Verdict::clear);
  CHECK(spectral_clustering(blocks, 5).verdict == Verdict::loose);
  CHECK(spectral_clustering(random_graph(600, 0.03)).verdict == Verdict::none);
  CHECK(spectral_clustering(random_graph(600, 0.03), 3).verdict == Verdict::weak);
  CHECK(spectral_clustering(grid_graph({60, 50}), 4).verdict == Verdict::good_cuts);
  CHECK(spectral_clustering(Graph(4, {{0, 1}, {2, 3}}), 2).verdict == Verdict::separate);

  const Eigen::MatrixXd touching =
      blobs(4.2 * Eigen::Matrix3d::Identity(), {400, 400, 400}, 1, 1).points;
  CHECK(cluster_points(touching, 3).verdict == Verdict::clear);
  for (const long dimensions : {2, 3, 10})
    CHECK(cluster_points(normal_points(1200, dimensions, 1), 3).verdict == Verdict::weak);
}

TEST_CASE("Points along a line are split at its valleys") {
  const auto [points, truth] = blobs(Eigen::Vector3d(0, 6, 12), {2000, 2000, 2000}, 1, 1);
  CHECK(agreement(cluster_points(points, 3), truth) > 0.98);
  CHECK(agreement(cluster_points(points), truth) > 0.98);
}

TEST_CASE("The run of a point call may be given with the clustering options") {
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(
      cluster_points(normal_points(100, 2, 1), {}, {.clustering = {.run = {.cancel = &cancel}}}),
      Cancelled);
}

}  // namespace
