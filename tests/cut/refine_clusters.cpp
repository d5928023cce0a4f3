#include <atomic>
#include <cmath>

#include <cheeger/detail/cut/refine_clusters.hpp>

#include "catch.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

TEST_CASE("Refinement returns stray nodes to their blocks") {
  const PlantedGraph planted = planted_partition({300, 500, 200, 400}, 0.1, 0.003, 2);
  Labels noisy = planted.labels;
  for (Index node = 3; node < noisy.size(); node += 7) noisy[node] = (noisy[node] + 1) % 4;
  CHECK(refine_clusters(planted.graph, noisy).labels == planted.labels);
  CHECK(refine_clusters(planted.graph, noisy, {ClusterScore::modularity}).labels == planted.labels);
}

TEST_CASE("Refinement carries a whole clique across, which no single move would") {
  Labels labels(400);
  for (int node = 0; node < 400; ++node) labels[node] = node < 190 ? -7 : 1000;
  const RefinedClusters refined = refine_clusters(ring_of_cliques(40, 10), labels);
  CHECK(refined.sizes == std::vector<Index>{200, 200});
  CHECK(refined.edge_cut == 2);
}

TEST_CASE("Refinement never worsens its objective or empties a cluster", "[property]") {
  for (int seed = 0; seed < property_cases(300); ++seed) {
    detail::Random random(seed);
    Edges edges = awkward_graph(seed, 200).edge_list();
    if (seed % 3 == 0) {
      for (Edge& edge : edges) edge.weight *= std::pow(10, 400 * (random.uniform() - 0.5));
    }
    const Graph graph(200, edges);
    const Index k = 1 + random.below(8);
    Labels labels(graph.nodes());
    for (Index node = 0; node < labels.size(); ++node) {
      labels[node] = static_cast<int>(seed % 2 == 0 ? random.below(k) : node * k / labels.size());
    }
    const Scores before = evaluate(graph, labels);
    const RefinedClusters by_cut = refine_clusters(graph, labels);
    const RefinedClusters by_modularity =
        refine_clusters(graph, labels, {ClusterScore::modularity});
    CAPTURE(seed);
    REQUIRE(by_cut.normalized_cut <= before.normalized_cut * (1 + 1e-12));
    REQUIRE(by_modularity.modularity >= before.modularity - 1e-12);
    REQUIRE(by_cut.labels.maxCoeff() + 1 == std::ssize(before.sizes));
    REQUIRE(by_modularity.labels.maxCoeff() + 1 == std::ssize(before.sizes));
  }
}

TEST_CASE("Refinement leaves a light clique whole beside heavy ones") {
  Edges edges{{9, 10, 1e-22}, {19, 20, 0.01}, {29, 30, 0.01}};
  Labels labels(40);
  for (int first = 0; first < 40; first += 10) {
    add_clique(edges, first, first + 9, first == 0 ? 1e-20 : 1);
    labels.segment(first, 10).fill(first / 10);
  }
  CHECK(refine_clusters(Graph(40, edges), labels).labels == labels);
}

TEST_CASE("Refinement smooths a ragged boundary, alike on any number of threads") {
  const Graph graph = grid_graph({400, 100});
  detail::Random random(1);
  Labels labels(graph.nodes());
  for (Index node = 0; node < labels.size(); ++node) {
    labels[node] = node / 100 + random.below(4) > 200 ? 1 : 0;
  }
  const RefinedClusters refined = refine_clusters(graph, labels, {.run = {.threads = 1}});
  CHECK(refined.edge_cut <= 104);
  for (const int threads : {2, 5}) {
    CHECK(refine_clusters(graph, labels, {.run = {.threads = threads}}).labels == refined.labels);
  }
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(refine_clusters(graph, labels, {.run = {.cancel = &cancel}}), Cancelled);
  CHECK_THROWS_WITH(refine_clusters(graph, Labels::Zero(3)), mentions("3 labels"));
}

}  // namespace
