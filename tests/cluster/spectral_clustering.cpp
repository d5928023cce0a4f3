// The options, the result's promises, and life inside someone else's program.

#include <atomic>
#include <future>
#include <set>
#include <string>

#include "clusters.hpp"

namespace {

using namespace cheeger;

void check_scores_from_labels(const Graph& graph, const Clustering& result) {
  std::vector<Index> sizes(result.k);
  std::vector<double> volumes(result.k);
  std::vector<double> cuts(result.k);
  int next = 0;
  for (const int label : result.labels) {
    if (label > next || label >= result.k) FAIL("labels are not numbered by first appearance");
    next = std::max(next, label + 1);
    ++sizes[label];
  }
  REQUIRE(next == result.k);
  graph.for_each_edge([&](Index u, Index v, double weight) {
    for (const Index end : {u, v}) {
      volumes[result.labels[end]] += weight;
      if (result.labels[u] != result.labels[v]) cuts[result.labels[end]] += weight;
    }
  });
  const double total = 2 * graph.total_weight();
  double normalized = 0;
  double modularity = 0;
  for (int c = 0; c < result.k; ++c) {
    if (volumes[c] == 0) continue;
    normalized += cuts[c] / volumes[c];
    modularity += (volumes[c] - cuts[c]) / total - std::pow(volumes[c] / total, 2);
    double rest = 0;
    for (int other = 0; other < result.k; ++other) rest += other == c ? 0 : volumes[other];
    CHECK(result.conductances[c] == Approx(cuts[c] > 0 ? cuts[c] / std::min(volumes[c], rest) : 0));
  }
  CHECK(result.sizes == sizes);
  CHECK(result.edge_cut == Approx(std::accumulate(cuts.begin(), cuts.end(), 0.0) / 2));
  CHECK(result.normalized_cut == Approx(normalized));
  CHECK(result.modularity == Approx(modularity).margin(1e-9));
}

TEST_CASE("Any graph gets k clusters, with scores that follow from the labels", "[property]") {
  for (int seed = 0; seed < property_cases(300); ++seed) {
    CAPTURE(seed);
    const Graph graph = awkward_graph(seed, seed % 10 == 0 ? 400 : 40);
    const int k = std::min(int(graph.nodes()), 1 + seed % 7);
    const ClusteringOptions options{
        .textbook = seed % 11 == 0,
        .refine = seed % 13 != 0,
        .rounding = seed % 3 == 0 ? Rounding::pivoted_qr : Rounding::kmeans};
    const bool automatic = seed % 4 == 1;
    const Clustering result = automatic ? spectral_clustering(graph, KRange{1 + k / 3, 8}, options)
                                        : spectral_clustering(graph, k, options);
    CHECK(result.converged);
    CHECK((automatic || result.k == k));
    check_scores_from_labels(graph, result);
    if (result.lower_bound) {
      const double exact =
          laplacian_spectrum(graph, result.k, {.engine = Engine::dense}).values.sum();
      CHECK(*result.lower_bound <= (1 + 1e-9) * exact + 1e-12);
    }
  }
}

TEST_CASE("Refinement never worsens the normalized cut of a mesh") {
  for (int k = 2; k < 9; ++k) {
    const Graph graph = grid_graph({17 + k, 23});
    CHECK(spectral_clustering(graph, k).normalized_cut <=
          spectral_clustering(graph, k, {.refine = false}).normalized_cut);
  }
}

TEST_CASE("Scaling and renumbering leave clear clusters as they are", "[property]") {
  for (int seed = 0; seed < property_cases(12); ++seed) {
    CAPTURE(seed);
    const auto [plain, truth] = planted_partition({30, 45, 30 + seed % 40}, 0.6, 0.02, seed);
    Edges edges = plain.edge_list();
    for (Edge& edge : edges) edge.weight = 1 + double((edge.from + edge.to) % 3);
    const Graph graph(plain.nodes(), edges);
    const Clustering result = spectral_clustering(graph, 3);
    CHECK(agreement(result, truth) == 1);
    CHECK(label_list(spectral_clustering(scaled(graph, seed % 2 == 0 ? 3e-200 : 7e150), 3)) ==
          label_list(result));
    const std::vector<long> order = random_order(graph.nodes(), seed);
    const Labels moved = spectral_clustering(renumbered(graph, order), 3).labels;
    Labels back(graph.nodes());
    for (Index node = 0; node < graph.nodes(); ++node) back[node] = moved[order[node]];
    CHECK(agreement(result, back) == 1);
  }
}

/// Large enough for every parallel loop, and one for each engine.
std::vector<Graph> large_graphs() {
  return {renumbered(grid_graph({210, 170}), random_order(35700, 1)),
          preferential_attachment_graph(20000, 3)};
}

TEST_CASE("The thread count changes nothing") {
  for (const Graph& graph : large_graphs()) {
    const Clustering serial = spectral_clustering(graph, 5, {.run = {.threads = 1}});
    for (const int threads : {2, 5}) {
      const Clustering parallel = spectral_clustering(graph, 5, {.run = {.threads = threads}});
      CHECK((parallel.labels == serial.labels));
      CHECK(parallel.eigenvalues == serial.eigenvalues);
    }
  }
}

TEST_CASE("Threads share the hierarchy of a large graph, and change nothing") {
  const auto [graph, truth] = planted_partition(std::vector<Index>(150, 200), 0.07, 1e-4);
  const Clustering alone = spectral_clustering(graph, {}, {.run = {.threads = 1}});
  CHECK(agreement(alone, truth) > 0.999);
  const Clustering shared = spectral_clustering(graph, 150, {.run = {.threads = 3}});
  CHECK(shared.verdict == Verdict::clear);
  CHECK(label_list(shared) == label_list(alone));
  const Graph mesh = grid_graph({300, 250});
  CHECK(label_list(spectral_clustering(mesh, 120, {.run = {.threads = 1}})) ==
        label_list(spectral_clustering(mesh, 120, {.run = {.threads = 3}})));
}

TEST_CASE("Calls may run at once, and within an OpenMP region") {
  const Graph graph = grid_graph({150, 120});
  const Labels expected = spectral_clustering(graph, 4).labels;
  const auto same = [&] { return spectral_clustering(graph, 4).labels == expected; };
  std::vector<std::future<bool>> calls(3);
  for (auto& call : calls) call = std::async(std::launch::async, same);
  for (auto& call : calls) CHECK(call.get());
  std::atomic<int> matches = 0;
#ifdef _OPENMP
#pragma omp parallel for num_threads(3)
#endif
  for (int call = 0; call < 3; ++call) matches += int(same());
  CHECK(matches == 3);
}

TEST_CASE("Each stage can be cancelled, and a callback's exception reaches the caller") {
  for (const Graph& graph : large_graphs()) {
    for (const std::string stage : {"eigenvectors", "k-means", "refinement"}) {
      std::atomic<bool> cancel = false;
      int later_reports = 0;
      const auto cancel_at_stage = [&](const Progress& progress) {
        later_reports += int(cancel.load());
        if (progress.stage == stage) cancel = true;
      };
      CHECK_THROWS_AS(
          spectral_clustering(graph, 4, {.run = {.progress = cancel_at_stage, .cancel = &cancel}}),
          Cancelled);
      CHECK(later_reports == 0);
    }
    const auto throwing = [](const Progress&) { throw std::domain_error("mine"); };
    CHECK_THROWS_AS(spectral_clustering(graph, 4, {.run = {.progress = throwing}}),
                    std::domain_error);
  }
}

TEST_CASE("Every variant finds planted blocks") {
  const auto [graph, truth] = planted_partition({150, 200, 250}, 0.15, 0.005);
  const std::vector<ClusteringOptions> variants{{.textbook = true},
                                                {.textbook = true, .drop_first = true},
                                                {.textbook = true, .scale_rows = true},
                                                {.refine = false},
                                                {.rounding = Rounding::pivoted_qr},
                                                {.regularization = 0.25},
                                                {.drop_first = true},
                                                {.scale_rows = false}};
  for (const ClusteringOptions& options : variants) {
    CAPTURE(&options - variants.data());
    CHECK(agreement(spectral_clustering(adjacency_matrix(graph), 3, options), truth) > 0.98);
  }
}

TEST_CASE("The embedding holds the eigenvectors, and serves several k") {
  const Graph graph = ring_of_cliques(6, 12);
  const Eigenpairs pairs = laplacian_spectrum(graph, 7);
  CHECK(spectral_embedding(graph, 6, {.drop_first = true}).coordinates ==
        pairs.vectors.rightCols(6));
  const Embedding embedding = spectral_embedding(graph, 6);
  for (const int k : {2, 3, 6}) {
    const Clustering result = cluster_embedding(graph, embedding.coordinates.leftCols(k), k);
    CHECK(result.edge_cut == k);
  }
  const Eigen::MatrixXd unit =
      spectral_embedding(Graph(5, {{0, 1}, {1, 2}}), 2, {.scale_rows = true}).coordinates;
  CHECK(unit.row(1).norm() == Approx(1));
  CHECK(unit.row(4).norm() == 0);
  CHECK(spectral_clustering(graph, 6, {.keep_embedding = true}).embedding.row(0).norm() ==
        Approx(1));
}

TEST_CASE("The result's eigenvalues are within a few percent") {
  for (const Graph& graph :
       {grid_graph({90, 70}), planted_partition({700, 700, 700}, 0.04, 0.004).graph}) {
    const Clustering result = spectral_clustering(graph, 3);
    const Eigen::VectorXd exact = laplacian_spectrum(graph, 4).values;
    for (int i = 1; i < 3; ++i) CHECK(result.eigenvalues[i] == Approx(exact[i]).epsilon(0.05));
    CHECK(result.eigengap == Approx(exact[3] - exact[2]).epsilon(0.25));
  }
}

TEST_CASE("Stability tells real clusters from forced ones") {
  const Graph blocks = planted_partition({200, 200, 200}, 0.08, 0.005).graph;
  CHECK_FALSE(spectral_clustering(blocks, 3).stability);
  CHECK(*spectral_clustering(blocks, 3, {.stability_trials = 3}).stability > 0.95);
  CHECK(*spectral_clustering(random_graph(600, 0.03), 3, {.stability_trials = 3}).stability < 0.3);
}

}  // namespace
