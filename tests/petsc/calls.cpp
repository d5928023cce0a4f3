// The distributed calls, against closed forms, dense solves, planted labels and the serial calls.
// Only CHECK is used, since a rank that left a test early would leave the others waiting.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

#include <cheeger/petsc.hpp>

#include "catch.hpp"
#include "spread.hpp"

namespace {

using namespace cheeger;

/// `second` after `first`, with an edge of weight `bridge` between their first nodes.
Graph beside(const Graph& first, const Graph& second, double bridge = 0) {
  std::vector<Edge> edges = first.edge_list();
  const Index n = first.nodes();
  second.for_each_edge([&](Index u, Index v, double w) { edges.push_back({n + u, n + v, w}); });
  edges.push_back({0, n, bridge});
  return {n + second.nodes(), edges};
}

/// Neighbours get numbers far apart, and so mostly different ranks.
Graph scattered(const Graph& graph) {
  constexpr Index prime = 7919;
  std::vector<Edge> edges = graph.edge_list();
  for (Edge& e : edges)
    e = {e.from * prime % graph.nodes(), e.to * prime % graph.nodes(), e.weight};
  return {graph.nodes(), edges};
}

/// Weights from `unit` to e^`range` times that.
Graph unevenly_weighted(const Graph& graph, double range, double unit = 1) {
  std::vector<Edge> edges = graph.edge_list();
  double phase = 0;
  for (Edge& edge : edges) edge.weight = unit * std::exp(range * std::abs(std::sin(++phase)));
  return {graph.nodes(), edges};
}

void check_values(const Eigenpairs& pairs, const Eigen::VectorXd& truth) {
  CHECK(pairs.converged);
  for (Index c = 0; c < pairs.values.size(); ++c)
    CHECK(pairs.values[c] == Approx(truth[c]).epsilon(1e-6).margin(1e-14 * truth.maxCoeff()));
}

void check_spectrum(const Graph& graph, Index k, Laplacian kind = Laplacian::normalized) {
  CAPTURE(graph.nodes(), graph.edges(), k, kind);
  const Spread matrix(graph);
  const Eigenpairs pairs = petsc::laplacian_spectrum(matrix, k, {.laplacian = kind});
  check_values(pairs, laplacian_spectrum(graph, k, {.laplacian = kind, .tolerance = 1e-9}).values);
  const Eigen::MatrixXd vectors = matrix.whole(pairs.vectors);
  const Eigen::MatrixXd residuals =
      LaplacianOperator(graph, kind) * vectors - vectors * pairs.values.asDiagonal();
  CHECK(residuals.norm() < 1e-5 * pairs.values.maxCoeff() + 1e-10);
  CHECK((vectors.transpose() * vectors).isIdentity(1e-8));
}

/// Returns all ranks' labels, after checking their numbering and scores.
Labels checked_clusters(const Graph& graph, int k, const petsc::ClusteringOptions& options = {}) {
  const Spread matrix(graph);
  const petsc::Clustering result = petsc::spectral_clustering(matrix, k, options);
  Labels labels = matrix.whole(result.labels);
  int seen = 0;
  for (const int label : labels) seen = label > seen ? -1 : std::max(seen, label + 1);
  CHECK(seen == k);
  CHECK(result.k == k);
  CHECK(result.converged);
  CHECK(result.components == connected_components(graph).count);
  const Scores truth = evaluate(graph, labels);
  CHECK(result.sizes == truth.sizes);
  CHECK(result.volumes.isApprox(truth.volumes));
  CHECK(result.cuts.isApprox(truth.cuts));
  CHECK(result.conductances.isApprox(truth.conductances));
  CHECK(result.edge_cut == Approx(truth.edge_cut));
  CHECK(result.normalized_cut == Approx(truth.normalized_cut));
  CHECK(result.modularity == Approx(truth.modularity).margin(1e-12));
  CHECK(result.coverage == Approx(truth.coverage).margin(1e-12));
  return labels;
}

}  // namespace

TEST_CASE("Repeated eigenvalues are all kept") {
  const double step = (1 - std::cos(2 * std::numbers::pi / 30)) / 2;
  const Eigenpairs torus = petsc::laplacian_spectrum(Spread(torus_graph({30, 30})), 9);
  check_values(torus, step * Eigen::VectorXd{{0, 1, 1, 1, 1, 2, 2, 2, 2}});
  CHECK(torus.engine == Engine::multilevel);

  const Eigenpairs cube = petsc::laplacian_spectrum(Spread(hypercube_graph(8)), 11,
                                                    {.laplacian = Laplacian::combinatorial});
  check_values(cube, Eigen::VectorXd{{0, 2, 2, 2, 2, 2, 2, 2, 2, 4, 4}});
  CHECK(cube.engine == Engine::preconditioned);
}

TEST_CASE("Spectra equal the serial ones") {
  for (const Laplacian kind : {Laplacian::normalized, Laplacian::combinatorial}) {
    check_spectrum(scattered(path_graph(2000)), 4, kind);
    check_spectrum(preferential_attachment_graph(500, 2), 5, kind);
    check_spectrum(unevenly_weighted(grid_graph({25, 20}), 8, 1e5), 4, kind);
    check_spectrum(beside(hypercube_graph(7), path_graph(300), 1), 4, kind);
    check_spectrum(beside(complete_graph(18), grid_graph({18, 14}), 1e-8), 6, kind);
    check_spectrum(scattered(beside(beside(cycle_graph(90), Graph(2, {})), star_graph(7))), 9,
                   kind);
    check_spectrum(beside(complete_graph(3), Graph(6, {})), 4, kind);
    check_spectrum(path_graph(3), 3, kind);
    check_spectrum(Graph(1, {}), 1, kind);
  }
}

TEST_CASE("Graphs with few distinct eigenvalues do not break the solver") {
  check_spectrum(star_graph(200), 5);
  check_spectrum(complete_graph(60), 5);
  const Graph stars =
      beside(beside(complete_bipartite_graph(9, 18), star_graph(208), 1), star_graph(183), 1);
  for (const Index k : {4, 9, 14}) check_spectrum(stars, k, Laplacian::combinatorial);
}

TEST_CASE("Weights over many orders of magnitude do not break the solver") {
  for (const double range : {12, 15, 18}) {
    for (const Index k : {3, 6}) check_spectrum(unevenly_weighted(barbell_graph(20, 30), range), k);
  }
}

TEST_CASE("Vectors have the serial order, scale and sign") {
  const Graph graph = scattered(
      unevenly_weighted(beside(beside(path_graph(70), Graph(1, {})), path_graph(9)), 2, 9));
  const Spread matrix(graph);
  for (const Laplacian kind :
       {Laplacian::normalized, Laplacian::combinatorial, Laplacian::random_walk}) {
    const Eigenpairs pairs = petsc::laplacian_spectrum(matrix, 7, {.laplacian = kind});
    const Eigenpairs dense =
        laplacian_spectrum(graph, 7, {.laplacian = kind, .engine = Engine::dense});
    CHECK(matrix.whole(pairs.vectors).isApprox(dense.vectors, 1e-5));
  }
}

TEST_CASE("The sweep cut is the serial textbook one") {
  for (const Graph& graph :
       {scattered(unevenly_weighted(grid_graph({30, 17}), 2, 1e-3)), barbell_graph(12, 0),
        planted_partition({150, 250}, 0.08, 0.005).graph, path_graph(2),
        beside(cycle_graph(40), complete_graph(9), 1e-12), Graph(3, {}),
        scattered(beside(beside(path_graph(5), cycle_graph(30)), Graph(1, {})))}) {
    const Spread matrix(graph);
    for (const Objective objective : {Objective::conductance, Objective::sparsity}) {
      CAPTURE(graph.nodes(), objective);
      const petsc::SweepCut cut = petsc::sweep_cut(matrix, {.objective = objective});
      const SweepCut serial = sweep_cut(graph, {.objective = objective, .textbook = true});
      CHECK(cut.converged);
      CHECK(matrix.whole(cut.nodes) == serial.nodes);
      CHECK(matrix.whole(cut.fiedler).isApprox(serial.fiedler, 1e-3));
      CHECK(cut.cut_size == Approx(serial.cut_size));
      CHECK(cut.conductance == Approx(serial.conductance));
      CHECK(cut.sparsity == Approx(serial.sparsity));
      CHECK(cut.lambda2 == Approx(serial.lambda2).margin(1e-13));
      const double score = objective == Objective::sparsity ? cut.sparsity : cut.conductance;
      CHECK(cut.lower_bound <= score * (1 + 1e-12));
      CHECK(cut.lower_bound == Approx(serial.lower_bound).margin(1e-11));
      CHECK(score <= cut.upper_bound);
      CHECK(cut.upper_bound == Approx(serial.upper_bound).margin(1e-5));
    }
  }
}

TEST_CASE("Planted clusters are found") {
  const auto [graph, truth] = planted_partition({300, 500, 200, 400}, 0.06, 0.002);
  CHECK(adjusted_rand_index(checked_clusters(graph, 4), truth) > 0.99);
  CHECK(adjusted_rand_index(checked_clusters(unevenly_weighted(graph, 1, 1e200), 4), truth) > 0.98);
  CHECK(adjusted_rand_index(checked_clusters(graph, 4, {.regularization = 1}), truth) > 0.99);

  SECTION("beside dangling paths and small components") {
    Graph littered = graph;
    for (const Index length : {14, 17, 20}) {
      littered = beside(beside(littered, path_graph(length), 1), complete_graph(length / 2));
    }
    const Labels labels = checked_clusters(beside(littered, Graph(40, {})), 4);
    CHECK(adjusted_rand_index(labels.head(truth.size()), truth) > 0.98);
    const Labels plain = checked_clusters(littered, 4, {.regularization = 0});
    CHECK(adjusted_rand_index(plain.head(truth.size()), truth) < 0.5);
  }
}

TEST_CASE("A sample of rows does not miss a small cluster") {
  const Graph graph = beside(random_graph(40'000, 4e-4), complete_graph(8), 1);
  const Labels labels = checked_clusters(graph, 2);
  CHECK((labels.tail(8).array() != labels[1]).all());
  CHECK((labels.array() != labels[1]).count() <= 9);
}

TEST_CASE("Meshes and networks are clustered as well as by the serial call without refinement") {
  const auto serial = [](const Graph& graph) {
    return spectral_clustering(graph, 6, {.refine = false});
  };
  const Graph mesh = grid_graph({45, 30});
  CHECK(normalized_cut(mesh, checked_clusters(mesh, 6)) < 1.03 * serial(mesh).normalized_cut);
  const Graph network = preferential_attachment_graph(1500, 2);
  CHECK(modularity(network, checked_clusters(network, 6)) > 0.95 * serial(network).modularity);
}

TEST_CASE("Components share the clusters") {
  const auto sizes = [](const Graph& graph, int k) {
    return evaluate(graph, checked_clusters(graph, k)).sizes;
  };
  using Sizes = std::vector<Index>;
  CHECK(sizes(beside(barbell_graph(20), complete_graph(30)), 3) == Sizes{20, 20, 30});
  CHECK(sizes(beside(beside(cycle_graph(30), cycle_graph(20)), Graph(14, {})), 2) == Sizes{32, 32});
  // A split of the random graph would be noise, and that of the two cliques is not.
  CHECK(sizes(beside(random_graph(400, 0.05), complete_graph(8)), 2) == Sizes{400, 8});
  CHECK(sizes(beside(beside(complete_graph(50), complete_graph(30), 1), complete_graph(8)), 2) ==
        Sizes{50, 38});
  CHECK(sizes(Graph(6, {}), 3) == Sizes{2, 2, 2});
  CHECK(sizes(beside(path_graph(3), Graph(2, {})), 5) == Sizes{1, 1, 1, 1, 1});
  CHECK(sizes(cycle_graph(7), 1) == Sizes{7});
}

TEST_CASE("A matrix is read as a Graph reads it") {
  const Graph graph = unevenly_weighted(ring_of_cliques(4, 5), 1);
  const Eigen::VectorXd truth = laplacian_spectrum(graph, 5).values;
  const Eigen::MatrixXd whole = adjacency_matrix(graph);
  const auto check_form = [&](const Eigen::MatrixXd& form) {
    check_values(petsc::laplacian_spectrum(Spread(form.sparseView()), 5), truth);
  };
  check_form(whole.triangularView<Eigen::Lower>());
  check_form(whole + Eigen::MatrixXd::Identity(20, 20));
  check_form(whole + 1e-10 * Eigen::MatrixXd(whole.triangularView<Eigen::Upper>()));

  for (const MatType type : {MATDENSE, MATBAIJ, MATSBAIJ}) {
    CAPTURE(type);
    Mat other = nullptr;
    MatCreate(PETSC_COMM_WORLD, &other);
    MatSetSizes(other, PETSC_DECIDE, PETSC_DECIDE, 20, 20);
    MatSetType(other, type);
    MatSetUp(other);
    if (std::string(type) == MATSBAIJ) MatSetOption(other, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE);
    std::vector<PetscInt> all(own_rank() == 0 ? 20 : 0);
    std::iota(all.begin(), all.end(), 0);
    const auto size = static_cast<PetscInt>(all.size());
    MatSetValues(other, size, all.data(), size, all.data(), whole.data(), INSERT_VALUES);
    MatAssemblyBegin(other, MAT_FINAL_ASSEMBLY);
    MatAssemblyEnd(other, MAT_FINAL_ASSEMBLY);
    check_values(petsc::laplacian_spectrum(other, 5), truth);
    MatDestroy(&other);
  }
}

TEST_CASE("A call stays within the matrix's communicator") {
  Mat alone = nullptr;
  MatCreateSeqAIJ(PETSC_COMM_SELF, 2, 2, 1, nullptr, &alone);
  MatSetValue(alone, 0, 1, 1 + own_rank(), INSERT_VALUES);
  MatAssemblyBegin(alone, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(alone, MAT_FINAL_ASSEMBLY);
  CHECK(petsc::sweep_cut(alone).cut_size == 1 + own_rank());
  MatDestroy(&alone);
}

TEST_CASE("Bad input on one rank is the same error on all") {
  const auto with_entry = [](Index row, Index column, double value) {
    SparseMatrix matrix = adjacency_matrix(cycle_graph(16));
    matrix.coeffRef(row, column) = value;
    return Spread(matrix);
  };
  CHECK_THROWS_AS(petsc::sweep_cut(with_entry(15, 14, -1)), InputError);
  CHECK_THROWS_WITH(petsc::sweep_cut(with_entry(15, 14, -1)), mentions("entry (15, 14) is -1"));
  CHECK_THROWS_WITH(
      petsc::laplacian_spectrum(with_entry(0, 0, std::numeric_limits<double>::infinity()), 2),
      mentions("entry (0, 0) is inf"));
  CHECK_THROWS_WITH(petsc::spectral_clustering(with_entry(12, 1, 3), 2),
                    mentions("entry (12, 1) is 3 and entry (1, 12) is 0"));
  CHECK_THROWS_WITH(petsc::sweep_cut(Spread(SparseMatrix(8, 9))), mentions("8 x 9"));
  CHECK_THROWS_WITH(petsc::sweep_cut(Spread(Graph(1, {}))), mentions("two nodes"));
  CHECK_THROWS_WITH(petsc::laplacian_spectrum(Spread(Graph()), 1), mentions("k is 1"));
  CHECK_THROWS_WITH(petsc::sweep_cut(nullptr), mentions("null"));
  CHECK_THROWS_AS(petsc::spectral_clustering(Spread(path_graph(2000)), 1001), LimitError);

  const Spread cycle(cycle_graph(16));
  const bool last = own_rank() == rank_count() - 1;
  const bool alone = rank_count() == 1;
  CHECK_THROWS_WITH(petsc::spectral_clustering(cycle, 17), mentions("k is 17"));
  CHECK_THROWS_WITH(petsc::spectral_clustering(cycle, last ? 0 : 2),
                    mentions(alone ? "k is 0" : "k must be the same on every rank"));
  CHECK_THROWS_WITH(petsc::laplacian_spectrum(cycle, 2, {.tolerance = last ? 2 : 1e-6}),
                    mentions("tolerance"));
  CHECK_THROWS_WITH(petsc::spectral_clustering(cycle, 2, {.regularization = last ? -1 : 0}),
                    mentions("regularization"));
  if (last) MatSetValue(cycle, 15, 14, 1, INSERT_VALUES);
  CHECK_THROWS_WITH(petsc::sweep_cut(cycle), mentions("not assembled"));

  Mat shell = nullptr;
  MatCreateShell(PETSC_COMM_WORLD, 2, 2, PETSC_DETERMINE, PETSC_DETERMINE, nullptr, &shell);
  CHECK_THROWS_WITH(petsc::sweep_cut(shell), mentions("does not store its rows"));
  MatDestroy(&shell);
}

TEST_CASE("PETSc's options apply") {
  const Graph graph = grid_graph({30, 20});
  const Spread matrix(graph);
  const Eigenpairs usual = petsc::laplacian_spectrum(matrix, 3);
  const auto solve = [&](const char* options, const char* prefix = "") {
    const WithOptions set(options);
    return petsc::laplacian_spectrum(matrix, 3, {.run = {.prefix = prefix}});
  };
  const Eigenpairs jacobi = solve("-pc_type jacobi");
  check_values(jacobi, usual.values);
  CHECK(jacobi.iterations > 2 * usual.iterations);
  check_values(solve("-eps_type krylovschur"), usual.values);
  CHECK(solve("-eps_tol 0.1").iterations < usual.iterations);
  CHECK(solve("-pc_type jacobi", "graph_").iterations == usual.iterations);
  CHECK(solve("-graph_pc_type jacobi", "graph_").iterations == jacobi.iterations);

  const Eigenpairs cut_short = solve("-pc_type none -eps_max_it 2");
  CHECK(!cut_short.converged);
  CHECK(cut_short.values[1] > usual.values[1]);
  CHECK(cut_short.values[1] < 0.1);

  CHECK_THROWS_AS(solve("-pc_type nonsense"), petsc::Error);
  CHECK_THROWS_WITH(solve("-eps_type nonsense"), mentions("nonsense"));
}
