// Graphs on which the textbook algorithm, or its usual solvers, go wrong.

#include <cheeger/detail/cluster/polish.hpp>

#include "clusters.hpp"

namespace {

using namespace cheeger;

void check_runs(const Graph& graph, const std::vector<long>& sizes) {
  for (const std::uint64_t seed : {0, 1, 2}) {
    CAPTURE(graph.nodes(), seed);
    const Clustering result =
        spectral_clustering(graph, int(sizes.size()), {.run = {.seed = seed}});
    CHECK(result.converged);
    CHECK(label_list(result) == runs_of(sizes));
  }
}

/// Cliques in a row, with the given weights within and between them.
Graph chain_of_cliques(long size, const std::vector<double>& within,
                       const std::vector<double>& between) {
  Edges edges;
  for (long c = 0; c < std::ssize(within); ++c) {
    add_clique(edges, c * size, (c + 1) * size - 1, within[c]);
    if (c > 0) edges.push_back({c * size - 1, c * size, between[c - 1]});
  }
  return {size * std::ssize(within), edges};
}

Graph paths(const std::vector<long>& lengths) {
  Edges edges;
  long first = 0;
  for (const long length : lengths) {
    add_path(edges, first, first + length - 1);
    first += length;
  }
  return {first, edges};
}

TEST_CASE("Cliques are found at any scale of weights") {
  const long size = GENERATE(10, 90);
  for (const double weight : {1e-320, 1e-300, 1.0, 1e300, 1e308}) {
    check_runs(two_cliques(weight, size), {size, size});
  }
  check_runs(chain_of_cliques(size, {1, 1}, {1e-12}), {size, size});
  check_runs(chain_of_cliques(size, {1, 1, 1}, {1e-20, 1e-40}), {2 * size, size});
  check_runs(chain_of_cliques(size, {1e-300, 1e300}, {1e-300}), {size, size});
  check_runs(chain_of_cliques(size, {1e-20, 1, 1, 1}, {1e-22, 0.01, 0.01}),
             {size, size, size, size});
}

TEST_CASE("A light clique keeps its place in the spectrum") {
  const Clustering result =
      spectral_clustering(chain_of_cliques(10, {1e-20, 1, 1, 1}, {1e-22, 0.01, 0.01}), 4);
  CHECK(result.eigenvalues[3] == Approx(3.32706032e-4));
  CHECK(result.eigenvalues[4] == Approx(1.10994102));
}

TEST_CASE("A small clique is cut from a large one") {
  for (const long large : {100, 400}) {
    Edges edges{{4, 5}};
    add_clique(edges, 0, 4);
    add_clique(edges, 5, 4 + large);
    check_runs(Graph(5 + large, edges), {5, large});
  }
}

TEST_CASE("A very light node goes with its neighbour") {
  for (const long size : {10, 100}) {
    for (const double weight : {1e-9, 1e-63}) {
      Edges edges = two_cliques(1, size).edge_list();
      edges.push_back({2 * size - 1, 2 * size, weight});
      check_runs(Graph(2 * size + 1, edges), {size, size + 1});
    }
  }
}

TEST_CASE("A path is cut in the middle") {
  for (const long n : {3000, 60000}) {
    CHECK(double(spectral_clustering(path_graph(n), 2).sizes[0]) == Approx(n / 2).epsilon(0.02));
  }
}

TEST_CASE("Exactly k components are the clusters") {
  const std::vector<long> lengths{10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120};
  check_runs(paths(lengths), lengths);
  check_runs(paths({20, 20, 1, 1, 1}), {20, 20, 1, 1, 1});
  check_runs(paths({2000, 2, 1}), {2000, 2, 1});
  const Clustering three = spectral_clustering(paths(lengths), 3);
  CHECK(three.sizes.size() == 3);
  CHECK(three.edge_cut == 0);
}

TEST_CASE("Crumbs do not use up the clusters") {
  const auto [blocks, truth] = planted_partition({300, 300, 300, 300}, 0.06, 0.002, 1);
  const Clustering result = spectral_clustering(with_crumbs(blocks, 25), 4);
  CHECK(agreement(result, truth) > 0.99);
  CHECK(result.crumbs == 100);
  CHECK(result.components == 101);

  const Clustering mesh = spectral_clustering(with_crumbs(grid_graph({60, 40}), 10), 6);
  CHECK(*std::min_element(mesh.sizes.begin(), mesh.sizes.end()) > 300);
}

TEST_CASE("A component without structure is not split while others can fill the clusters") {
  Edges edges;
  add_clique(edges, 0, 39);
  add_clique(edges, 40, 79);
  CHECK(spectral_clustering(with_crumbs(Graph(80, edges), 2), 4).edge_cut == 0);

  edges = grid_graph({40, 30}).edge_list();
  add_graph(edges, grid_graph({10, 10}), 1200);
  const Clustering meshes = spectral_clustering(Graph(1303, edges), 2);
  CHECK(meshes.edge_cut == 0);
  CHECK(meshes.labels[0] != meshes.labels[1200]);
}

TEST_CASE("The component with the clearest split gets the spare cluster") {
  Edges edges = random_graph(600, 0.05).edge_list();
  add_graph(edges, two_cliques(1, 100), 600);
  check_runs(Graph(800, edges), {600, 100, 100});
}

TEST_CASE("Communities win over dangling trees") {
  Edges edges{{0, 80}, {10, 111}};
  add_clique(edges, 0, 39);
  add_clique(edges, 40, 79);
  for (long pair = 0; pair < 160; ++pair)
    edges.push_back({pair / 4, 40 + (pair / 4 + pair % 4) % 40});
  add_graph(edges, binary_tree_graph(31), 80);
  add_graph(edges, binary_tree_graph(15), 111);
  const Graph graph(126, edges);
  const Clustering result = spectral_clustering(graph, 2);
  CHECK(agreement(result, planted_partition({40, 40}, 0, 0).labels) == 1);
  CHECK(result.regularization > 0);
  CHECK_FALSE(result.lower_bound);
  CHECK(spectral_clustering(graph, 2, {.textbook = true}).sizes == std::vector<Index>{95, 31});
  const Eigen::VectorXd values = spectral_embedding(graph, 2, {.regularization = 1}).eigenvalues;
  CHECK(values[0] == Approx(0.3948284));
  CHECK(values[1] == Approx(0.50741123));

  const auto [blocks, truth] = planted_partition({1000, 1000, 1000}, 0.016, 0.002, 5);
  edges = blocks.edge_list();
  for (long tree = 0; tree < 20; ++tree) {
    add_graph(edges, tree % 2 == 0 ? binary_tree_graph(15) : path_graph(15), 3000 + 15 * tree);
    edges.push_back({150 * tree, 3000 + 15 * tree});
  }
  CHECK(agreement(spectral_clustering(Graph(3300, edges), 3), truth) > 0.98);
}

TEST_CASE("Blocks are found in a dense graph, where every eigenvalue is near 1") {
  for (const auto& [graph, truth] :
       {planted_partition(std::vector<Index>(12, 50), 0.9, 0.4),
        planted_partition({400, 400}, 0.6, 0.45), planted_partition({1000, 60}, 0.6, 0.3)}) {
    const Clustering result = spectral_clustering(graph, truth.maxCoeff() + 1);
    CHECK(agreement(result, truth) > 0.98);
    CHECK(*result.lower_bound <= laplacian_spectrum(graph, result.k).values.sum());
  }
}

TEST_CASE("A few very heavy edges do not take the clusters") {
  const auto [blocks, truth] = planted_partition({500, 500, 500}, 0.03, 0.002);
  Edges edges = blocks.edge_list();
  detail::Random random(1);
  for (Edge& edge : edges) edge.weight = std::floor(1 / (1 - random.uniform()));
  const Clustering result = spectral_clustering(Graph(1500, edges));
  CHECK(result.tempered);
  CHECK(agreement(result, truth) > 0.95);
}

TEST_CASE("Moving groups does not drain clusters that are finer than modularity sees") {
  // Pairs of these cliques have a higher modularity than single ones.
  Edges edges;
  for (long clique = 0; clique < 100; ++clique) {
    add_clique(edges, 6 * clique, 6 * clique + 5);
    for (long node = 6 * clique; node < 6 * clique + 6; ++node)
      edges.push_back({node, (node + 6) % 600});
  }
  const Graph graph(600, edges);
  const detail::Csr& rows = graph.csr();
  const detail::Context context;
  const Labels truth = planted_partition(std::vector<Index>(100, 6), 0, 0).labels;
  detail::Grouping clusters(truth);
  polish_clusters(context, rows, clusters);
  CHECK(adjusted_rand_index(clusters.labels, truth) == 1);
}

TEST_CASE("Meshes are not regularized, and are cut near their optimum") {
  const Clustering result = spectral_clustering(grid_graph({120, 80}), 6);
  CHECK(result.regularization == 0);
  CHECK(result.edge_cut <= 1.1 * (120 + 2 * 80));
  CHECK(*result.lower_bound > 0);
}

TEST_CASE("A large mesh gets many clusters of like size") {
  // Its 64 cubes have a normalized cut of 4.9.
  const Clustering result = spectral_clustering(grid_graph({40, 40, 40}), 64);
  CHECK(result.normalized_cut < 1.3 * 4.9);
  CHECK(*std::min_element(result.sizes.begin(), result.sizes.end()) > 400);
}

TEST_CASE("k may be 1 or the number of nodes") {
  check_runs(path_graph(4), {1, 1, 1, 1});
  check_runs(path_graph(2), {1, 1});
  check_runs(path_graph(300), {300});
  check_runs(Graph(3, {}), {1, 1, 1});
  check_runs(Graph(1, {}), {1});
  CHECK_THROWS_WITH(spectral_clustering(path_graph(4), 5), mentions("k is 5"));
  CHECK_THROWS_WITH(spectral_clustering(Graph(), 1), mentions("number of nodes, 0"));
  CHECK_THROWS_AS(spectral_clustering(path_graph(1000000), 400000, {.refine = false}), LimitError);
}

TEST_CASE("One seed gives one partition of a star") {
  const Graph star = star_graph(GENERATE(29, 2900));
  const Clustering first = spectral_clustering(star, 3);
  CHECK(first.sizes.size() == 3);
  for (int run = 0; run < 3; ++run)
    CHECK(label_list(spectral_clustering(star, 3)) == label_list(first));
}

}  // namespace
