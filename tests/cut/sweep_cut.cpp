#include <atomic>
#include <cmath>
#include <numbers>

#include <cheeger/detail/cut/exact_cut.hpp>
#include <cheeger/detail/cut/recursive_bisection.hpp>
#include <cheeger/detail/cut/sweep_cut.hpp>
#include <cheeger/detail/graph/matrices.hpp>

#include "brute_force.hpp"
#include "catch.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

Graph cockroach() {
  Edges edges;
  add_path(edges, 0, 39);
  add_path(edges, 40, 79);
  for (long i = 20; i < 40; ++i) edges.push_back({i, 40 + i});
  return {80, edges};
}

void check_bounds(const SweepCut& cut) {
  CHECK(cut.converged);
  CHECK(cut.lower_bound <= cut.conductance);
  CHECK(cut.conductance <= cut.upper_bound);
}

TEST_CASE("The sweep of the worked example") {
  const SweepCut cut = sweep_cut(worked_example(), {.textbook = true});
  const double a = std::sqrt(0.125);
  const Eigen::VectorXd fiedler{{a, 0, 0.5, a, 0, -a, -0.5, -a}};
  const Eigen::VectorXd profile{{1, 0.75, 0.5, 0.375, 0.5, 0.75, 1}};
  CHECK(cut.lambda2 == Approx(0.64644661));
  CHECK(cut.fiedler.isApprox(fiedler, 1e-9));
  CHECK(cut.profile.isApprox(profile));
  CHECK((cut.nodes == std::vector{0, 1, 2, 3} || cut.nodes == std::vector{0, 2, 3, 4}));
  CHECK(cut.cut_size == 6);
  CHECK(cut.conductance == 0.375);
  CHECK(cut.lower_bound == Approx(0.3232233));
  CHECK(cut.upper_bound == Approx(1.1370546));
  CHECK(sweep_cut(worked_example(), {.objective = Objective::sparsity}).sparsity == 1.5);
  CHECK(sweep_cut(adjacency_matrix(worked_example())).conductance == 0.375);
}

TEST_CASE("A graph in pieces is cut between them") {
  const Graph graph(5, Edges{{0, 1}, {0, 2}, {1, 2}, {3, 4}});
  const SweepCut cut = sweep_cut(graph);
  CHECK(cut.nodes == std::vector{3, 4});
  CHECK(cut.conductance == 0);
  CHECK(cut.lambda2 == 0);
  CHECK(cut.upper_bound == 0);
  CHECK(cut.profile[1] == 0);
  CHECK(cut.fiedler.norm() == Approx(1));
  CHECK((laplacian_matrix(graph, Laplacian::normalized) * cut.fiedler).norm() < 1e-14);
  CHECK(std::abs(degrees(graph).cwiseSqrt().dot(cut.fiedler)) < 1e-14);
  CHECK(sweep_cut(Graph(3, Edges{{0, 1}})).nodes == std::vector{2});
  CHECK(sweep_cut(Graph(2, Edges{})).fiedler.norm() == Approx(1));
  CHECK_THROWS_WITH(sweep_cut(Graph(1, Edges{})), mentions("two nodes"));
}

TEST_CASE("The sweep finds a bridge at any scale of weights") {
  const CutOptions options{.textbook = GENERATE(true, false)};
  const long size = GENERATE(10, 100);  // The larger takes an iterative engine.
  const auto last = static_cast<int>(size) - 1;
  const auto volume = static_cast<double>(size * (size - 1));
  CAPTURE(options.textbook, size);
  Edges edges;
  SECTION("equal weights") {
    for (const double weight : {1e-320, 1e-300, 1e300, 1e308}) {
      const SweepCut cut = sweep_cut(two_cliques(weight, size), options);
      CHECK(cut.nodes == node_range(0, last));
      CHECK(cut.conductance == Approx(1 / (volume + 1)));
      if (size == 10) CHECK(cut.lambda2 == Approx(0.018635366));
    }
  }
  SECTION("a faint bridge") {
    add_clique(edges, 0, last);
    add_clique(edges, size, size + last);
    edges.push_back({last, size, 1e-12});
    const SweepCut cut = sweep_cut(Graph(2 * size, edges), options);
    CHECK(cut.conductance == Approx(1e-12 / volume));
    CHECK(cut.profile[last] == Approx(1e-12 / volume));
    CHECK(cut.lambda2 == Approx(2e-12 / volume).epsilon(1e-3));
    CHECK(cut.lower_bound <= cut.conductance * (1 + 1e-9));
  }
  SECTION("two bridges below the rounding of an eigenvalue") {
    for (long first = 0; first < 3 * size; first += size) add_clique(edges, first, first + last);
    edges.push_back({last, size, 1e-20});
    edges.push_back({size + last, 2 * size, 1e-40});
    const SweepCut cut = sweep_cut(Graph(3 * size, edges), options);
    CHECK(cut.conductance == Approx(1e-40 / volume));
    check_bounds(cut);
  }
  SECTION("a light clique beside a heavy one") {
    add_clique(edges, 0, last, 1e-300);
    add_clique(edges, size, size + last, 1e300);
    edges.push_back({last, size, 1e-300});
    const SweepCut cut = sweep_cut(Graph(2 * size, edges), options);
    CHECK(cut.nodes == node_range(0, last));
    CHECK(cut.conductance == Approx(1 / (volume + 1)));
    check_bounds(cut);
  }
}

TEST_CASE("The sweep on shapes that mislead a cut by sign") {
  const CutOptions plain{.textbook = true};
  Edges edges{{4, 5}};
  SECTION("a long path") {
    const SweepCut cut = sweep_cut(path_graph(3000), plain);
    CHECK(cut.conductance == Approx(1.0 / 2999));
    CHECK(cut.lambda2 == Approx(1 - std::cos(std::numbers::pi / 2999)).epsilon(1e-6));
  }
  SECTION("unequal cliques") {
    add_clique(edges, 0, 4);
    add_clique(edges, 5, 104);
    const SweepCut cut = sweep_cut(Graph(105, edges), plain);
    CHECK(cut.nodes == node_range(0, 4));
    CHECK(cut.lambda2 == Approx(0.0410898932));
  }
  SECTION("the cockroach") {
    CHECK(sweep_cut(cockroach(), plain).conductance == Approx(1.0 / 48));
    CHECK(sweep_cut(cockroach(), plain).lambda2 == Approx(0.00265122734));
    CHECK(sweep_cut(cockroach()).conductance <= 1.0 / 48);
    const SweepCut sparse = sweep_cut(cockroach(), {Objective::sparsity, true});
    CHECK(sparse.lambda2 == Approx(0.00566441649));
    CHECK(sparse.sparsity == Approx(1.0 / 20));
  }
  SECTION("trees that dangle from two cliques") {
    edges.clear();
    add_clique(edges, 0, 39);
    add_clique(edges, 40, 79);
    for (long i = 0; i < 160; ++i) edges.push_back({i / 4, 40 + (i / 4 + i % 4) % 40});
    add_graph(edges, binary_tree_graph(31), 80);
    add_graph(edges, binary_tree_graph(15), 111);
    edges.insert(edges.end(), {{0, 80}, {10, 111}});
    const SweepCut cut = sweep_cut(Graph(126, edges), plain);
    CHECK(cut.lambda2 == Approx(0.00960968462));
    CHECK(cut.nodes == node_range(80, 110));
  }
}

TEST_CASE("A repeated eigenvalue does not tilt the cut") {
  CHECK(sweep_cut(grid_graph({40, 40})).cut_size <= 42);  // A diagonal cuts 78.
  CHECK(sweep_cut(torus_graph({30, 30})).cut_size <= 64);
}

TEST_CASE("Cheeger's inequality holds against brute force", "[property]") {
  for (int seed = 0; seed < property_cases(300); ++seed) {
    const Graph graph = awkward_graph(seed, 11);
    const BestCuts best = brute_force(graph);
    for (const Objective objective : {Objective::conductance, Objective::sparsity}) {
      const bool by_volume = objective == Objective::conductance;
      const auto score = [&](const Cut& cut) { return by_volume ? cut.conductance : cut.sparsity; };
      const SweepCut plain = sweep_cut(graph, {objective, true});
      const std::vector chain{plain.lower_bound, by_volume ? best.conductance : best.sparsity,
                              score(sweep_cut(graph, {objective})), score(plain),
                              plain.upper_bound};
      CAPTURE(seed, by_volume, chain);
      REQUIRE(std::is_sorted(chain.begin(), chain.end(),
                             [](double a, double b) { return a < b * (1 - 1e-9); }));
      REQUIRE(chain[2] == Approx(chain[1]));
      REQUIRE(plain.profile.minCoeff() == Approx(score(plain)));
    }
  }
}

TEST_CASE("The bounds hold where weights span hundreds of decades", "[property]") {
  for (int seed = 0; seed < property_cases(100); ++seed) {
    detail::Random random(seed);
    const Graph shape = awkward_graph(seed, 30);
    Edges edges = shape.edge_list();
    for (Edge& edge : edges) edge.weight *= std::pow(10, 500 * (random.uniform() - 0.5));
    const SweepCut cut = sweep_cut(Graph(shape.nodes(), edges));
    CAPTURE(seed);
    REQUIRE(cut.lower_bound <= cut.conductance * (1 + 1e-9));
    REQUIRE(cut.conductance <= cut.upper_bound);
  }
}

TEST_CASE("Every entry of the profile is the score of its prefix", "[property]") {
  for (int seed = 0; seed < property_cases(40); ++seed) {
    const Graph graph = awkward_graph(seed, 150);
    const SweepCut cut = sweep_cut(graph);
    double worst = 0;
    for (Index size = 1; size < graph.nodes(); ++size) {
      const double truth = conductance(graph, {cut.order.begin(), cut.order.begin() + size});
      worst = std::max(worst, std::abs(cut.profile[size - 1] - truth) - 1e-6 * truth);
    }
    CAPTURE(seed);
    REQUIRE(worst <= 0);
    REQUIRE(cut.conductance == Approx(conductance(graph, cut.nodes)));
    REQUIRE(cut.conductance <= cut.profile.minCoeff() * (1 + 1e-6));
  }
}

TEST_CASE("The improvement often finds the optimum that the plain sweep misses") {
  int plain = 0;
  int improved = 0;
  for (int seed = 0; seed < 60; ++seed) {
    const Graph graph = random_graph(24, 0.2, seed);
    const Approx best(exact_cut(graph).conductance);
    plain += sweep_cut(graph, {.textbook = true}).conductance == best ? 1 : 0;
    improved += sweep_cut(graph).conductance == best ? 1 : 0;
  }
  CHECK(improved >= plain + 10);
}

TEST_CASE("Neither threads nor the scale of weights change a sweep cut") {
  const Graph graph = small_world_graph(20'000, 2, 0.002, 1);
  const SweepCut cut = sweep_cut(graph, {.run = {.threads = 1}});
  for (const int threads : {2, 5}) {
    const SweepCut again = sweep_cut(scaled(graph, 3e-70), {.run = {.threads = threads}});
    CHECK(again.nodes == cut.nodes);
    CHECK(again.profile == cut.profile);
  }
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(sweep_cut(graph, {.run = {.cancel = &cancel}}), Cancelled);
}

TEST_CASE("The sort agrees with a comparison sort") {
  detail::Random random(3);
  std::vector<double> values(30'000);
  for (double& value : values) {
    const auto centre = static_cast<double>(random.below(5) - 2);
    value = centre + random.normal() * std::pow(10, -random.below(20));
  }
  std::vector<Node> order = node_range(0, 29'999);
  std::stable_sort(order.begin(), order.end(),
                   [&](Node a, Node b) { return values[a] < values[b]; });
  const auto sorted = detail::sorted_order(detail::Context(), values);
  CHECK(std::equal(order.begin(), order.end(), sorted.begin()));
}

TEST_CASE("Recursive bisection") {
  const PlantedGraph planted = planted_partition({30, 60, 90, 40, 120}, 0.4, 0.002, 1);
  const Bisections parts = recursive_bisection(planted.graph, 5);
  CHECK(parts.converged);
  CHECK(parts.labels == planted.labels);
  CHECK(recursive_bisection(ring_of_cliques(7, 6), 7, {.textbook = true}).edge_cut == 7);
  CHECK(recursive_bisection(path_graph(4), 4).labels == Labels{{0, 1, 2, 3}});
  CHECK(recursive_bisection(star_graph(5), 1).sizes == std::vector<Index>{6});
  CHECK(recursive_bisection(Graph(6, Edges{{0, 1}, {2, 3}, {4, 5}}), 3).edge_cut == 0);
  CHECK_THROWS_WITH(recursive_bisection(path_graph(4), 5), mentions("k is 5"));
}

TEST_CASE("Recursive bisection does not peel off one leaf or component at a time") {
  const auto splits_for = [](const Graph& graph, int k, double edge_cut) {
    int splits = 0;
    const auto count = [&](const Progress& progress) { splits += int(progress.fraction < 1); };
    const Bisections parts = recursive_bisection(graph, k, {.run = {.progress = count}});
    CHECK(std::ssize(parts.sizes) == k);
    CHECK(parts.edge_cut <= edge_cut);
    return splits;
  };
  Edges triangles;
  for (long first = 0; first < 3000; first += 3) add_clique(triangles, first, first + 2);
  CHECK(splits_for(Graph(3000, triangles), 700, 0) == 1);
  CHECK(splits_for(star_graph(2000), 700, 699) <= 10);
}

}  // namespace
