#include "checks.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

/// The greatest distance in the order between the ends of an edge.
long bandwidth(const Graph& graph, const std::vector<Node>& order) {
  std::vector<long> place(graph.nodes(), -1);
  for (long i = 0; i < std::ssize(order); ++i) place[order[i]] = i;
  REQUIRE(std::ssize(order) == graph.nodes());
  REQUIRE(std::count(place.begin(), place.end(), -1) == 0);
  long widest = 0;
  graph.for_each_edge(
      [&](long u, long v, double) { widest = std::max(widest, std::abs(place[u] - place[v])); });
  return widest;
}

TEST_CASE("A spectral ordering straightens each shuffled path") {
  Edges edges;
  long nodes = 2;  // Two stay alone.
  for (const long length : {2, 3, 50, 20'000}) {
    add_path(edges, nodes, nodes + length - 1);
    nodes += length;
  }
  const Graph graph = renumbered(Graph(nodes, edges), random_order(nodes, 5));
  CHECK(bandwidth(graph, spectral_ordering(graph)) == 1);
}

TEST_CASE("A spectral ordering runs along a strip") {
  const Graph strip = renumbered(grid_graph({200, 6}), random_order(1200, 1));
  CHECK(bandwidth(strip, spectral_ordering(adjacency_matrix(strip))) < 12);
  CHECK(spectral_ordering(path_graph(4)) == std::vector<Node>{0, 1, 2, 3});
  CHECK(spectral_ordering(Graph()).empty());
}

}  // namespace
