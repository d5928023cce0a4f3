#include <cheeger/detail/cut/improve_cut.hpp>

#include "brute_force.hpp"
#include "catch.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

TEST_CASE("The flow finds the set that brute force finds", "[property]") {
  for (int seed = 0; seed < property_cases(200); ++seed) {
    const Graph graph = awkward_graph(seed, 9);
    const detail::Csr& csr = graph.csr();
    detail::Random random(seed);
    std::vector<double> supply;
    for (const double degree : csr.degrees) supply.push_back(degree * random.normal());
    const auto cost = [&](const Labels& side) {
      double total = 0;
      for (Index node = 0; node < side.size(); ++node) {
        total += side[node] * (detail::weight_to_other_labels(csr, side, node) - supply[node]);
      }
      return total;
    };
    double best = 0;
    Labels side(graph.nodes());
    for (unsigned set = 1; set < 1U << graph.nodes(); ++set) {
      for (int node = 0; node < side.size(); ++node)
        side[node] = static_cast<int>((set >> node) % 2);
      best = std::min(best, cost(side));
    }
    CAPTURE(seed);
    side = detail::PushRelabel(detail::Context(), csr, supply).source_side(100);
    REQUIRE(cost(side) == Approx(best).margin(1e-14 * csr.volume()));
  }
}

TEST_CASE("An improved cut sheds nodes and gains them") {
  const Graph graph = two_cliques(1, 30);
  CHECK(improve_cut(graph, node_range(0, 37)).nodes == node_range(0, 29));
  CHECK(improve_cut(graph, node_range(4, 22)).nodes == node_range(0, 29));

  std::vector<Node> staircase;
  for (Node node = 0; node < 3000; ++node) {
    if (node / 30 < 35 + node % 30) staircase.push_back(node);
  }
  const Cut straight = improve_cut(grid_graph({100, 30}), staircase, {Objective::sparsity});
  CHECK(straight.sparsity == Approx(30.0 / 1500));
}

TEST_CASE("An improved cut is never worse", "[property]") {
  for (int seed = 0; seed < property_cases(150); ++seed) {
    const Graph graph = awkward_graph(seed, 200);
    const std::vector<long> order = random_order(graph.nodes(), seed);
    const std::vector<Node> set(order.begin(), order.begin() + 1 + seed % (graph.nodes() - 1));
    CAPTURE(seed);
    REQUIRE(conductance(graph, improve_cut(graph, set).nodes) <=
            conductance(graph, set) * (1 + 1e-12));
    REQUIRE(sparsity(graph, improve_cut(graph, set, {Objective::sparsity}).nodes) <=
            sparsity(graph, set) * (1 + 1e-12));
  }
}

TEST_CASE("A set to improve must make a cut") {
  CHECK_THROWS_WITH(improve_cut(path_graph(3), {}), mentions("both sides"));
  CHECK_THROWS_WITH(improve_cut(path_graph(3), {0, 1, 2}), mentions("both sides"));
  CHECK_THROWS_WITH(improve_cut(path_graph(3), {7}), mentions("node 7"));
}

}  // namespace
