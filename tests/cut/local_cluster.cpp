#include <atomic>

#include <cheeger/detail/cut/local_cluster.hpp>

#include "brute_force.hpp"
#include "catch.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

TEST_CASE("A local cluster is the planted block, and the work does not grow with the graph") {
  for (const int blocks : {10, 200}) {
    const Graph graph =
        planted_partition(std::vector<Index>(blocks, 200), 0.1, 0.01 / blocks, 1).graph;
    const LocalCluster cluster = local_cluster(graph, {450});
    CHECK(cluster.nodes == node_range(400, 599));
    CHECK(cluster.visited <= 4000);
  }
}

TEST_CASE("A local cluster is the nearest one, though a union of several scores lower") {
  CHECK(local_cluster(ring_of_cliques(50, 20), {42}).nodes == node_range(40, 59));
  CHECK(local_cluster(ring_of_cliques(50, 20), {40}).nodes == node_range(40, 59));
  Edges edges;
  for (long block = 0; block < 20; ++block) {
    add_graph(edges, random_graph(300, 0.05, block), 300 * block);
    for (long i = 0; i < 30; ++i)
      edges.push_back({300 * block + i, (300 * block + 400 + i) % 6000});
  }
  CHECK(local_cluster(Graph(6000, edges), {905}).nodes == node_range(900, 1199));
}

TEST_CASE("A local cluster may be a component, or the larger side") {
  Edges edges;
  add_clique(edges, 0, 19);
  add_clique(edges, 20, 29);
  add_path(edges, 30, 34);
  edges.push_back({19, 20});
  const Graph graph(36, edges);
  CHECK(local_cluster(graph, {31}).nodes == node_range(30, 34));
  CHECK(local_cluster(graph, {35}).nodes == std::vector{35});
  edges.push_back({29, 30});
  CHECK(local_cluster(Graph(35, edges), {3, 3, 7}).nodes == node_range(0, 19));
  CHECK(local_cluster(two_cliques(1e-300), {12}).nodes == node_range(10, 19));
}

TEST_CASE("A local cluster keeps to its size limit") {
  const LocalCluster cluster = local_cluster(grid_graph({200, 200}), {20'100}, {.max_nodes = 500});
  CHECK(cluster.nodes.size() <= 500);
  CHECK(cluster.visited <= 1000);
  CHECK(cluster.conductance < 0.06);  // A disc of 500 nodes has 0.05.
}

TEST_CASE("A local cluster holds its seed and reports true scores", "[property]") {
  for (int seed = 0; seed < property_cases(150); ++seed) {
    const Graph graph = awkward_graph(seed, 120);
    const auto from = static_cast<Node>(seed % graph.nodes());
    const LocalCluster cluster = local_cluster(graph, {from});
    CAPTURE(seed);
    REQUIRE(std::binary_search(cluster.nodes.begin(), cluster.nodes.end(), from));
    REQUIRE(cluster.conductance == Approx(conductance(graph, cluster.nodes)));
    REQUIRE(cluster.sparsity == Approx(sparsity(graph, cluster.nodes)));
    REQUIRE(cluster.volume == Approx(volume(graph, cluster.nodes)));
  }
}

TEST_CASE("A local query names its bad argument, and stops when told") {
  const Graph graph = path_graph(9);
  CHECK_THROWS_WITH(local_cluster(graph, {}), mentions("both sides"));
  CHECK_THROWS_WITH(local_cluster(graph, {9}), mentions("node 9"));
  CHECK_THROWS_WITH(local_cluster(graph, {0}, {.teleport = 0}), mentions("teleport"));
  CHECK_THROWS_WITH(local_cluster(graph, {0, 1}, {.max_nodes = 1}), mentions("max_nodes"));
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(local_cluster(graph, {0}, {.run = {.cancel = &cancel}}), Cancelled);
}

TEST_CASE("A leaky block is not merged with others for the sake of size") {
  // A third of each node's edges leave its block, and half of the blocks have a lower conductance.
  const Graph graph = planted_partition(std::vector<Index>(10, 60), 0.27, 0.015, 1).graph;
  int found = 0;
  for (Node first = 0; first < 600; first += 60) {
    const std::vector<Node> nodes = local_cluster(graph, {first}).nodes;
    const auto inside = std::count_if(nodes.begin(), nodes.end(),
                                      [&](Node node) { return node / 60 == first / 60; });
    found += static_cast<int>(inside >= 57 && nodes.size() <= 63);
  }
  CHECK(found >= 9);
}

}  // namespace
