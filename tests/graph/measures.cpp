#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/graph/matrices.hpp>
#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/detail/multilevel/coarsen.hpp>

#include "catch.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

Graph two_triangles(double bridge, Edges edges = {}) {
  add_clique(edges, 0, 2);
  add_clique(edges, 3, 5);
  edges.push_back({2, 3, bridge});
  return {6, edges};
}

TEST_CASE("The worked example's best cut has its scores") {
  const Graph graph = worked_example();
  for (const std::vector<Node>& set : {std::vector<Node>{0, 1, 2, 3}, {0, 2, 3, 4}}) {
    CHECK(cut_size(graph, set) == 6);
    CHECK(volume(graph, set) == 16);
    CHECK(conductance(graph, set) == 0.375);
    CHECK(sparsity(graph, set) == 1.5);
  }
  CHECK(quadratic_form(graph, Eigen::VectorXd{{1, 1, 1, 1, 0, 0, 0, 0}}) == 6);
  const Labels labels{{7, 7, 7, 7, -2, -2, -2, -2}};
  CHECK(normalized_cut(graph, labels) == 0.75);
  CHECK(modularity(graph, labels) == 0.125);
}

TEST_CASE("Conductance counts weights, and neither loops nor arcs twice") {
  const std::vector<Node> set{0, 1, 2};
  CHECK(conductance(two_triangles(1), set) == Approx(1.0 / 7));
  CHECK(conductance(two_triangles(3), set) == Approx(1.0 / 3));
  CHECK(conductance(two_triangles(0.01), set) == Approx(0.00166389351));
  CHECK(conductance(adjacency_matrix(two_triangles(1)), set) == Approx(1.0 / 7));
  CHECK(conductance(two_triangles(1, {{0, 0}, {5, 5}}), set) == Approx(1.0 / 7));
  CHECK(conductance(two_cliques(1e308, 3), set) == Approx(1.0 / 7));
  const Graph lopsided(4, {{0, 1, 1e-300}, {1, 2, 1e-300}, {2, 3, 1e300}});
  CHECK(conductance(lopsided, {2, 3}) == Approx(1.0 / 3));
}

TEST_CASE("Bad sets and labels are refused") {
  const Graph graph = two_triangles(1);
  CHECK_THROWS_WITH(conductance(graph, {0, 1, 1}), mentions("node 1 is in the set twice"));
  CHECK_THROWS_WITH(conductance(graph, {0, 1, 99}), mentions("node 99"));
  CHECK_THROWS_WITH(conductance(graph, {}), mentions("both sides"));
  CHECK_THROWS_WITH(sparsity(graph, {0, 1, 2, 3, 4, 5}), mentions("both sides"));
  CHECK_THROWS_WITH(evaluate(graph, Labels::Zero(5)), mentions("5 labels for 6 nodes"));
}

TEST_CASE("Generators give their families' counts") {
  const auto counts = [](const Graph& graph) { return std::pair{graph.nodes(), graph.edges()}; };
  using Counts = std::pair<Index, Index>;
  CHECK(counts(path_graph(7)) == Counts{7, 6});
  CHECK(counts(cycle_graph(7)) == Counts{7, 7});
  CHECK(counts(complete_graph(7)) == Counts{7, 21});
  CHECK(counts(star_graph(7)) == Counts{8, 7});
  CHECK(counts(complete_bipartite_graph(3, 4)) == Counts{7, 12});
  CHECK(counts(binary_tree_graph(15)) == Counts{15, 14});
  CHECK(counts(grid_graph({2, 3, 4})) == Counts{24, 46});
  CHECK(counts(torus_graph({3, 4})) == Counts{12, 24});
  CHECK(counts(hypercube_graph(4)) == Counts{16, 32});
  CHECK(counts(barbell_graph(4, 2)) == Counts{10, 15});
  CHECK(counts(ring_of_cliques(3, 4)) == Counts{12, 21});
  CHECK(counts(preferential_attachment_graph(50, 3)) == Counts{50, 141});
  CHECK(counts(small_world_graph(50, 2, 0)) == Counts{50, 100});
  CHECK(counts(random_graph(9, 1)) == Counts{9, 36});
  CHECK(counts(grid_graph({0, 4})) == Counts{0, 0});
  CHECK_THROWS_AS(complete_graph(100000000), LimitError);
  CHECK_THROWS_AS(random_graph(5, 1.5), InputError);
}

TEST_CASE("A planted partition has its densities, and follows its seed") {
  const auto [graph, labels] = planted_partition({400, 600}, 0.1, 0.01, 3);
  const Scores scores = evaluate(graph, labels);
  CHECK(scores.edge_cut == Approx(0.01 * 400 * 600).epsilon(0.08));
  CHECK(scores.volumes[0] - scores.cuts[0] == Approx(0.1 * 400 * 399).epsilon(0.05));
  CHECK(graph.edge_list() == planted_partition({400, 600}, 0.1, 0.01, 3).graph.edge_list());
  CHECK(graph.edge_list() != planted_partition({400, 600}, 0.1, 0.01, 4).graph.edge_list());
}

TEST_CASE("Contraction keeps the weight between groups", "[property]") {
  const detail::Context context;
  for (int seed = 0; seed < property_cases(100); ++seed) {
    const Graph graph = seed == 0 ? grid_graph({300, 200}) : awkward_graph(seed, 80);
    const detail::Csr& rows = graph.csr();
    const auto groups = aggregate(context, rows, {.mass = rows.degrees, .shuffle = seed % 2U});
    const detail::Csr coarse = contract(context, rows, groups);
    const Labels labels = Labels::Map(groups.parent.data(), graph.nodes());
    const auto parts = parts_of(context, rows, labels, groups.count());
    for (Index group = 0; group < groups.count(); ++group) {
      REQUIRE(parts[group].size >= 1);
      REQUIRE(parts[group].cut == Approx(coarse.degrees[group]));
    }
    CHECK(components(context, coarse).count == connected_components(graph).count);
  }
}

}  // namespace
