#include "clusters.hpp"

namespace {

using namespace cheeger;

/// 2 to 20 blocks, whose nodes have 8 to 24 neighbours inside and up to a quarter as many outside.
PlantedGraph clear_blocks(std::uint64_t seed) {
  detail::Random random(seed, 7);
  const long k = 2 + random.below(19);
  const long least = 30 + random.below(70);
  const double inside = 8 + 16 * random.uniform();
  std::vector<Index> sizes;
  Edges edges;
  long n = 0;
  for (long block = 0; block < k; ++block) {
    const long size = sizes.emplace_back(least + (seed % 2 == 0 ? 0 : random.below(3 * least)));
    add_graph(edges, random_graph(size, inside / double(size), random.bits()), n);
    n += size;
  }
  const auto [between, labels] =
      planted_partition(sizes, 0, inside / 4 * random.uniform() / double(n), seed);
  add_graph(edges, between, 0);
  return {with_crumbs(Graph(n, edges), seed % 4 < 2 ? 0 : 1 + random.below(6)), labels};
}

TEST_CASE("Automatic k finds planted blocks, equal or not, with or without crumbs", "[property]") {
  const int cases = property_cases(40);
  int right = 0;
  for (int seed = 0; seed < cases; ++seed) {
    const auto [graph, truth] = clear_blocks(seed);
    const Clustering result = spectral_clustering(graph);
    if (result.k == truth.maxCoeff() + 1 && agreement(result, truth) > 0.9) {
      ++right;
    } else {
      WARN("seed " << seed << ": " << result.k << " for " << truth.maxCoeff() + 1);
    }
  }
  CHECK(right >= 0.95 * cases);
}

TEST_CASE("Automatic k says 1 where there are no clusters", "[property]") {
  for (int seed = 0; seed < property_cases(12); ++seed) {
    const long n = std::vector<long>{60, 300, 1500}[seed % 3];
    const double degree = std::vector<double>{4, 7, 12, 30}[seed % 4];
    CAPTURE(seed);
    CHECK(spectral_clustering(random_graph(n, degree / double(n), seed)).k == 1);
  }
  for (const Graph& graph :
       {random_graph(300, 4.0 / 300, 2560), preferential_attachment_graph(1000, 3),
        grid_graph({30, 30}), cycle_graph(200), path_graph(200), star_graph(50), complete_graph(12),
        path_graph(2), path_graph(3), Graph(5, {}), Graph(1, {})}) {
    CAPTURE(graph.nodes(), graph.edges());
    CHECK(spectral_clustering(graph).k == 1);
  }
}

TEST_CASE("Automatic k counts cliques") {
  CHECK(spectral_clustering(ring_of_cliques(3, 8)).k == 3);
  CHECK(spectral_clustering(ring_of_cliques(20, 10)).k == 20);
  CHECK(spectral_clustering(two_cliques(1, 3)).k == 2);
  CHECK(spectral_clustering(barbell_graph(30, 4)).k == 2);
  Edges edges;
  for (long first = 0; first < 50; first += 10) add_clique(edges, first, first + 9);
  CHECK(label_list(spectral_clustering(Graph(50, edges))) == runs_of({10, 10, 10, 10, 10}));
}

TEST_CASE("Automatic k looks further when the first eigenvalues show no end") {
  CHECK(spectral_clustering(ring_of_cliques(40, 12)).k == 40);
  const Graph blocks = planted_partition(std::vector<Index>(50, 60), 0.3, 0.002).graph;
  CHECK(spectral_clustering(blocks).k == 50);
  const Graph apart = planted_partition(std::vector<Index>(36, 60), 0.2, 0.0002).graph;
  CHECK(spectral_clustering(apart, KRange{}, {.regularization = 0.1}).k == 36);
  CHECK(spectral_clustering(blocks, KRange{1, 10}).ambiguous);
}

TEST_CASE("Automatic k sees through a hub, a dense background and unequal components") {
  Edges edges = planted_partition(std::vector<Index>(5, 200), 0.06, 0.002).graph.edge_list();
  for (long node = 0; node < 1000; ++node) edges.push_back({node, 1000});
  CHECK(spectral_clustering(Graph(1001, edges)).k == 5);
  CHECK(spectral_clustering(planted_partition({100, 100, 100}, 0.9, 0.6).graph).k == 3);
  CHECK(spectral_clustering(barbell_graph(20, 30)).k == 2);
  edges.clear();
  add_clique(edges, 0, 49);
  add_clique(edges, 50, 59);
  add_clique(edges, 60, 69);
  CHECK(label_list(spectral_clustering(Graph(70, edges))) == runs_of({50, 10, 10}));
}

TEST_CASE("Automatic k finds small communities in a large graph with no other structure") {
  const auto [sizes, body, between] =
      GENERATE(table<std::vector<Index>, double, double>({{{1000, 30, 30}, 0.1, 0.01},
                                                          {{1000, 30, 30}, 0.5, 0.01},
                                                          {{1500, 20}, 0.03, 0.002},
                                                          {{1500, 80, 40, 25, 25}, 0.05, 0.002}}));
  const std::uint64_t seed = GENERATE(1, 2, 3);
  const auto [links, labels] = planted_partition(sizes, 0, between, seed);
  Edges edges = links.edge_list();
  long first = 0;
  for (const Index size : sizes) {
    add_graph(edges, random_graph(size, first == 0 ? body : 0.5, seed + first), first);
    first += size;
  }
  const Graph graph(first, edges);
  const Clustering result = spectral_clustering(graph);
  CHECK(result.k == std::ssize(sizes));
  CHECK(adjusted_rand_index(result.labels, labels) > 0.98);
  CHECK(adjusted_rand_index(spectral_clustering(graph, result.k).labels, labels) > 0.98);
}

TEST_CASE("Automatic k finds a few faint blocks in a sparse graph") {
  const auto [n, k, degree, mixing] = GENERATE(table<Index, int, double, double>(
      {{500, 2, 16, 0.35}, {500, 4, 16, 0.5}, {4000, 2, 6, 0.2}, {4000, 4, 16, 0.5}}));
  const double between = degree * mixing / static_cast<double>(n);
  const double inside = between + degree * (1 - mixing) * k / static_cast<double>(n);
  const auto [graph, truth] =
      planted_partition(std::vector<Index>(k, n / k), inside, between, GENERATE(1, 2, 3));
  const Clustering result = spectral_clustering(graph);
  CHECK(result.k == k);
  CHECK(agreement(result, truth) > 0.85);
  // An isolated node brings the components to k, and must not take a cluster.
  const Clustering told = spectral_clustering(Graph(n + k - 1, graph.edge_list()), k);
  CHECK(agreement(told, truth) > 0.85);
  CHECK(told.verdict != Verdict::weak);
}

TEST_CASE("Many small components do not hide the communities of a large one") {
  const auto [blocks, truth] = planted_partition(std::vector<Index>(6, 300), 0.025, 0.0015);
  Edges edges = blocks.edge_list();
  for (long small = 0; small < 400; ++small) add_clique(edges, 1800 + 4 * small, 1803 + 4 * small);
  const Graph graph(3400, edges);
  CHECK(agreement(spectral_clustering(graph), truth) > 0.8);
  CHECK(agreement(spectral_clustering(graph, 6), truth) > 0.8);
}

TEST_CASE("Automatic k keeps to its range, ranks candidates and admits doubt") {
  const Graph graph = planted_partition(std::vector<Index>(6, 80), 0.3, 0.01).graph;
  const Clustering free = spectral_clustering(graph);
  CHECK(free.k == 6);
  CHECK_FALSE(free.ambiguous);
  CHECK(free.candidates.front().k == 6);
  CHECK(std::is_sorted(free.candidates.begin(), free.candidates.end(),
                       [](Candidate a, Candidate b) { return a.score > b.score; }));
  for (const KRange range : {KRange{2, 4}, KRange{8, 10}}) {
    const Clustering bound = spectral_clustering(graph, range);
    CHECK((bound.k >= range.min && bound.k <= range.max));
    CHECK(std::ssize(bound.sizes) == bound.k);
    CHECK(bound.ambiguous);
  }
  CHECK(spectral_clustering(graph, KRange{}, {.textbook = true}).k == 6);
  CHECK_THROWS_WITH(spectral_clustering(graph, KRange{5, 4}), mentions("least k"));
}

TEST_CASE("Automatic k takes no gap from symmetry or dimension for clusters") {
  for (const Graph& graph :
       {hypercube_graph(4), hypercube_graph(5), hypercube_graph(8), torus_graph({6, 6, 6}),
        grid_graph({3, 3, 3, 3, 3}), preferential_attachment_graph(60, 1)}) {
    CAPTURE(graph.nodes(), graph.edges());
    CHECK(spectral_clustering(graph).k == 1);
  }
  CHECK(spectral_clustering(ring_of_cliques(6, 3)).k == 6);
}

TEST_CASE("Automatic k counts many faint blocks in a dense graph, and none in a random one") {
  for (const int k : {20, 30}) {
    CHECK(
        spectral_clustering(planted_partition(std::vector<Index>(k, 60), 0.65, 0.15, 2).graph).k ==
        k);
  }
  CHECK(spectral_clustering(random_graph(1200, 0.17)).k == 1);
}

}  // namespace
