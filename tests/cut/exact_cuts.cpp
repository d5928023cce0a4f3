#include <atomic>

#include <cheeger/detail/cut/exact_cut.hpp>
#include <cheeger/detail/cut/minimum_cut.hpp>

#include "brute_force.hpp"
#include "catch.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

/// The minimum cut's weight by Stoer and Wagner's method, on a dense matrix.
double stoer_wagner(const Graph& graph) {
  Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(graph.nodes(), graph.nodes());
  graph.for_each_edge([&](Index u, Index v, double w) { weights(u, v) = weights(v, u) = w; });
  std::vector<Node> left = node_range(0, static_cast<int>(graph.nodes()) - 1);
  double best = std::numeric_limits<double>::infinity();
  for (; left.size() > 1; left.pop_back()) {
    std::vector<double> attached(graph.nodes(), 0);
    for (auto next = left.begin(); next != left.end(); ++next) {
      std::iter_swap(next, std::max_element(next, left.end(), [&](Node a, Node b) {
                       return attached[a] < attached[b];
                     }));
      for (auto later = next + 1; later != left.end(); ++later) {
        attached[*later] += weights(*later, *next);
      }
    }
    best = std::min(best, attached[left.back()]);
    const Node kept = left[left.size() - 2];
    for (const Node node : left)
      weights(kept, node) = weights(node, kept) += weights(node, left.back());
  }
  return best;
}

TEST_CASE("The exact cuts of the worked example") {
  CHECK(exact_cut(worked_example()).conductance == 0.375);
  CHECK(exact_cut(worked_example(), {.objective = Objective::sparsity}).sparsity == 1.5);
  CHECK(minimum_cut(worked_example()).cut_size == 4);
  CHECK(minimum_cut(worked_example()).nodes.size() == 1);
}

TEST_CASE("Exact cuts agree with brute force", "[property]") {
  for (int seed = 0; seed < property_cases(300); ++seed) {
    const Graph graph = awkward_graph(seed, 11);
    const BestCuts best = brute_force(graph);
    CAPTURE(seed);
    REQUIRE(conductance(graph, exact_cut(graph).nodes) == Approx(best.conductance));
    REQUIRE(sparsity(graph, exact_cut(graph, {Objective::sparsity}).nodes) ==
            Approx(best.sparsity));
    REQUIRE(cut_size(graph, minimum_cut(graph).nodes) == Approx(best.cut_size));
  }
}

TEST_CASE("The minimum cut agrees with Stoer and Wagner", "[property]") {
  for (int seed = 0; seed < property_cases(60); ++seed) {
    const Graph graph = seed % 2 == 0 ? awkward_graph(seed, 80)
                                      : planted_partition({15, 20, 25}, 0.6, 0.006, seed).graph;
    CAPTURE(seed);
    REQUIRE(minimum_cut(graph).cut_size == Approx(stoer_wagner(graph)));
  }
}

TEST_CASE("The minimum cut of large regular graphs") {
  CHECK(minimum_cut(cycle_graph(50'000)).cut_size == 2);
  CHECK(minimum_cut(hypercube_graph(9)).cut_size == 9);
  Edges edges{{0, 10'000}, {555, 12'345}, {7000, 19'999}};
  add_graph(edges, torus_graph({100, 100}), 0);
  add_graph(edges, torus_graph({100, 100}), 10'000);
  for (const int threads : {1, 2, 5}) {
    CHECK(minimum_cut(Graph(20'000, edges), {.threads = threads}).nodes == node_range(0, 9999));
  }
}

/// A cycle with faint edges to some hubs, which take turns.
Graph cycle_with_hubs(long nodes, long hubs, double weight, double noise, std::uint64_t seed) {
  detail::Random random(seed);
  Edges edges;
  for (long node = 0; node < nodes; ++node) {
    edges.push_back({node, (node + 1) % nodes, 1 + noise * random.uniform()});
    edges.push_back({node, nodes + node % hubs, weight * (1 + noise * random.uniform())});
  }
  return {nodes + hubs, edges};
}

TEST_CASE("The minimum cut where hubs offer short but faint paths", "[property]") {
  CHECK(minimum_cut(cycle_with_hubs(60'000, 1, 5e-5, 0, 0)).cut_size == 2 + 5e-5);
  for (int seed = 0; seed < property_cases(40); ++seed) {
    const Graph graph = cycle_with_hubs(90, 1 + seed % 3, 0.02 * (1 + seed % 7), seed % 5, seed);
    CAPTURE(seed);
    REQUIRE(minimum_cut(graph).cut_size == Approx(stoer_wagner(graph)).epsilon(1e-12));
  }
}

TEST_CASE("Exact cuts see an edge that rounding would hide") {
  Edges edges{{5, 6, 1e-20}, {11, 12, 1e-40}};
  for (const long first : {0, 6, 12}) add_clique(edges, first, first + 5);
  CHECK(exact_cut(Graph(18, edges)).nodes == node_range(12, 17));
  CHECK(minimum_cut(Graph(18, edges)).cut_size == 1e-40);
}

TEST_CASE("Exact cuts refuse what they cannot do, and stop when told") {
  CHECK(exact_cut(cycle_graph(exact_cut_max_nodes)).cut_size == 2);
  CHECK_THROWS_AS(exact_cut(cycle_graph(exact_cut_max_nodes + 1)), LimitError);
  CHECK_THROWS_WITH(exact_cut(path_graph(1)), mentions("two nodes"));
  CHECK_THROWS_WITH(minimum_cut(path_graph(1)), mentions("two nodes"));
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(exact_cut(complete_graph(28), {.run = {.cancel = &cancel}}), Cancelled);
  CHECK_THROWS_AS(minimum_cut(complete_graph(28), {.cancel = &cancel}), Cancelled);
}

}  // namespace
