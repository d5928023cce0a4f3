// Each kind of call once, on inputs large enough for threads, against known answers. `.ci/run`
// builds it header-only where the whole suite would take too long: for Arm, under a race detector
// and with -ffast-math.

#include <bit>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <numbers>
#include <sstream>
#include <string>
#include <vector>

#include <cheeger/io/io.hpp>
#include <cheeger/points.hpp>

namespace {

using namespace cheeger;

const RunControl threaded{.threads = 3};
int failures = 0;

void check(const std::string& what, bool holds) {
  if (!holds) std::cerr << "failed: " << what << '\n';
  failures += holds ? 0 : 1;
}

template <class Call>
void check_refused(const std::string& what, const Call& call) {
  try {
    call();
    check(what + " is refused", false);
  } catch (const InputError&) {
    return;
  }
}

void check_spectra() {
  const double grid_gap = 2 - 2 * std::cos(std::numbers::pi / 150);
  const auto grid = laplacian_spectrum(grid_graph({150, 110}), 4,
                                       {.laplacian = Laplacian::combinatorial, .run = threaded});
  check("a grid's spectrum", grid.converged && std::abs(grid.values[1] / grid_gap - 1) < 1e-6);
  const auto cube = laplacian_spectrum(hypercube_graph(13), 15, {.run = threaded});
  check("a hypercube's spectrum", cube.converged && std::abs(cube.values[13] * 13 - 2) < 1e-5 &&
                                      std::abs(cube.values[14] * 13 - 4) < 1e-5);
  const auto matrix = smallest_eigenpairs(
      laplacian_matrix(path_graph(150), Laplacian::combinatorial), 3, {.run = threaded});
  check("a matrix's spectrum",
        matrix.converged && std::abs(matrix.values[1] / grid_gap - 1) < 1e-6);
}

void check_graphs() {
  const auto [planted, blocks] = planted_partition({3000, 4000, 2500}, 0.008, 0.0001, 1);
  const Graph graph(adjacency_matrix(planted), threaded);
  check("components", connected_components(graph, threaded).count == 1);
  check("clusters", spectral_clustering(graph, 3, {.run = threaded}).labels == blocks);
  check("the choice of k",
        spectral_clustering(graph, KRange{}, {.run = threaded}).labels == blocks);
  check("bisections", recursive_bisection(graph, 3, {.run = threaded}).labels == blocks);
  check("a sweep cut", sweep_cut(grid_graph({300, 70}), {.run = threaded}).cut_size == 70);
  check("a partition", partition(ring_of_cliques(60, 20), 6, {.run = threaded}).edge_cut == 6);
  check("a minimum cut", minimum_cut(torus_graph({30, 30}), threaded).cut_size == 4);
  check("an exact cut", exact_cut(barbell_graph(6)).cut_size == 1);
  check("a local cluster", local_cluster(ring_of_cliques(60, 20), {42}).nodes.size() == 20);
  std::ostringstream file;
  write_matrix_market(file, graph);
  const std::string text = file.str();
  std::istringstream again(text);
  check("a file", read_graph(again, {.run = threaded}).graph.edge_list() == graph.edge_list());
}

void check_points(Index columns) {
  constexpr Index count = 3000;
  const Labels blobs = Labels::NullaryExpr(count, [](Index i) { return static_cast<int>(i % 3); });
  Eigen::MatrixXd points = Eigen::MatrixXd::Random(count, columns);
  points.col(0) += 10 * blobs.cast<double>();
  check("k-means", kmeans(points, 3, {.run = threaded}).labels == blobs);
  const PointModel model(
      points, 3, {.search = columns > 6 ? Search::approximate : Search::tree, .run = threaded});
  check("clusters of points", model.clustering().labels == blobs);
  check("a prediction",
        model.predict(points.topRows(900), {.run = threaded}).labels == blobs.head(900));
  check("a Gaussian graph", gaussian_graph(points.topRows(100), {.run = threaded}).edges() == 4950);
  Index nearest = 0;
  (points.bottomRows(count - 1).rowwise() - points.row(0))
      .rowwise()
      .squaredNorm()
      .minCoeff(&nearest);
  check("neighbours",
        nearest_neighbours(points, 5, {.run = threaded}).indices(0, 0) == nearest + 1);
}

/// From bits that the compiler cannot see, as a number from a file would be.
void check_refusal(const std::string& name, std::uint64_t bits) {
  const volatile std::uint64_t hidden = bits;
  const auto bad = std::bit_cast<double>(std::uint64_t{hidden});
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Ones(80, 80);
  matrix(70, 9) = matrix(9, 70) = bad;
  SparseMatrix sparse = adjacency_matrix(path_graph(5));
  sparse.coeffRef(1, 2) = sparse.coeffRef(2, 1) = bad;
  check_refused(name + " in an edge", [&] { return Graph(2, {{0, 1, bad}}); });
  check_refused(name + " in a dense matrix", [&] { return Graph(matrix); });
  check_refused(name + " in a float matrix", [&] { return Graph(matrix.cast<float>()); });
  check_refused(name + " in a sparse matrix", [&] { return Graph(sparse); });
  check_refused(name + " in an eigenproblem", [&] { smallest_eigenpairs(matrix, 2); });
  check_refused(name + " in an embedding",
                [&] { cluster_embedding(path_graph(80), matrix.middleCols(8, 2), 2); });
  check_refused(name + " in k-means", [&] { kmeans(matrix, 2); });
  check_refused(name + " in points", [&] { cluster_points(matrix, 2); });
  check_refused(name + " as a probability", [&] { random_graph(10, bad); });
  check_refused(name + " as a node weight",
                [&] { partition(path_graph(80), 2, {.node_weights = matrix.col(9)}); });
  check_refused(name + " in a file", [&] {
    std::istringstream file("a b 1\nb c " + name + "\n");
    read_graph(file);
  });
}

}  // namespace

int main() {
  check_spectra();
  check_graphs();
  check_points(3);
  check_points(20);
  check_refusal("nan", 0x7ff8000000000000);
  check_refusal("inf", 0x7ff0000000000000);
  return failures;
}
