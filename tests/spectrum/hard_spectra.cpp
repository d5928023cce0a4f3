// Spectra on which single-vector and unpreconditioned solvers fail, at sizes for every engine.

#include <cheeger/detail/graph/generators.hpp>

#include "checks.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;
using std::numbers::pi;
using Values = std::vector<double>;

/// 1 − cos(angle), without cancellation.
double versine(double angle) { return 2 * std::pow(std::sin(angle / 2), 2); }

Values lowest(Values values, long k) {
  std::sort(values.begin(), values.end());
  values.resize(k);
  return values;
}

Values cycle_values(long n) {
  Values values;
  for (long j = 0; j < n; ++j) values.push_back(versine(2 * pi * double(j) / double(n)));
  return values;
}

Values repeated(Values head, double value, long k) {
  head.resize(k, value);
  return head;
}

void check_spectrum(const Graph& graph, const Values& expected,
                    Laplacian kind = Laplacian::normalized, double relative = 1e-6) {
  const SparseMatrix matrix = laplacian_matrix(graph, kind);
  for (const Engine engine : all_engines) {
    for (const std::uint64_t seed : {0, 1, 2}) {
      CAPTURE(graph.nodes(), engine, seed);
      const Eigenpairs pairs =
          laplacian_spectrum(graph, std::ssize(expected),
                             {.laplacian = kind, .engine = engine, .run = {.seed = seed}});
      check_values(pairs, expected, relative, kind == Laplacian::normalized ? 1e-22 : 0);
      check_vectors(pairs, matrix, 2 * matrix.diagonal().maxCoeff());
    }
  }
}

Graph spider(long legs, long length) {
  Edges edges;
  for (long first = 1; first < legs * length; first += length) {
    edges.push_back({0, first});
    add_path(edges, first, first + length - 1);
  }
  return {legs * length + 1, edges};
}

TEST_CASE("The worked example has its spectrum and Fiedler vector") {
  const Eigenpairs pairs = laplacian_spectrum(worked_example(), 8);
  check_values(pairs, {0, 0.64644661, 0.81698730, 1, 1, 1.35355339, 1.5, 1.68301270}, 1e-8);
  const Values fiedler{0.353553, 0, 0.5, 0.353553, 0, -0.353553, -0.5, -0.353553};
  for (long i = 0; i < 8; ++i) CHECK(pairs.vectors(i, 1) == Approx(fiedler[i]).margin(1e-6));
  check_values(laplacian_spectrum(Graph(5, Edges{{0, 1}, {1, 2}, {0, 2}, {3, 4}}), 3), {0, 0, 1.5});
}

TEST_CASE("A hypercube keeps every copy of its eigenvalues") {
  for (const int d : {10, 12}) {
    Values expected = repeated({0}, 2.0 / d, d + 1);
    expected.push_back(4.0 / d);
    check_spectrum(hypercube_graph(d), expected);
  }
}

TEST_CASE("A spider's repeated eigenvalue reaches past k") {
  check_spectrum(spider(12, 20), repeated({0}, versine(pi / 40), 8));
  check_spectrum(spider(40, 50), repeated({0}, versine(pi / 100), 8));
}

TEST_CASE("A torus has fourfold eigenvalues") {
  for (const long side : {30, 70}) {
    const double first = versine(2 * pi / double(side)) / 2;
    check_spectrum(torus_graph({side, side}), repeated(repeated({0}, first, 5), 2 * first, 9));
  }
}

TEST_CASE("Cycles have double eigenvalues") {
  check_spectrum(cycle_graph(24), lowest(cycle_values(24), 5));
  check_spectrum(cycle_graph(1000), lowest(cycle_values(1000), 7));
}

TEST_CASE("Graphs with three distinct eigenvalues or fewer") {
  check_spectrum(complete_graph(200), repeated({0}, 200.0 / 199, 5));
  check_spectrum(star_graph(499), repeated({0}, 1, 5));
  check_spectrum(star_graph(20000), repeated({0}, 1, 5));
  check_spectrum(complete_bipartite_graph(30, 70), repeated({0}, 1, 4));
  check_spectrum(complete_bipartite_graph(30, 700), repeated({0}, 1, 4));
}

TEST_CASE("Nearly equal eigenvalues are told apart") {
  const auto stretched_grid = [](long side) {
    Edges edges = grid_graph({side, side}).edge_list();
    for (Edge& edge : edges) edge.weight = edge.to == edge.from + 1 ? 1.00001 : 1;
    return Graph(side * side, edges);
  };
  check_spectrum(stretched_grid(6), {0, 0.0872302103, 0.0872311576});
  const double first = 2 * versine(pi / 50);
  check_spectrum(stretched_grid(50), {0, first, 1.00001 * first}, Laplacian::combinatorial);
}

TEST_CASE("Each component gives one exact zero") {
  for (const long shortest : {5, 120}) {
    Edges edges;
    long nodes = 0;
    for (long length = shortest; length < shortest + 30; nodes += length++) {
      add_graph(edges, cycle_graph(length), nodes);
    }
    Values expected(30, 0);
    expected.push_back(versine(2 * pi / double(shortest + 29)));
    check_spectrum(Graph(nodes, edges), expected);
  }
  for (const long length : {40, 600}) {
    check_spectrum(Graph(length + 3, path_graph(length).edge_list()),
                   {0, 0, 0, 0, versine(pi / double(length - 1))});
  }
}

TEST_CASE("A long path has tiny eigenvalues") {
  check_spectrum(path_graph(5000),
                 {0, versine(pi / 4999), versine(2 * pi / 4999), versine(3 * pi / 4999)});
  check_values(laplacian_spectrum(path_graph(300000), 2), {0, versine(pi / 299999)});
}

TEST_CASE("A wheel's eigenvalues crowd together far from zero") {
  constexpr long rim = 3000;
  Edges edges;
  for (long i = 0; i < rim; ++i) edges.insert(edges.end(), {{i, (i + 1) % rim}, {i, rim}});
  Values expected = lowest(cycle_values(rim), 6);
  for (long j = 1; j < 6; ++j) expected[j] = (1 + 2 * expected[j]) / 3;
  check_values(laplacian_spectrum(Graph(rim + 1, edges), 6), expected);
}

TEST_CASE("A shuffled cycle keeps its vectors, alone or beside another") {
  constexpr long n = 20'000;
  const long other = GENERATE(0, 300);
  Edges edges;
  add_graph(edges, cycle_graph(n), 0);
  if (other > 0) add_graph(edges, cycle_graph(other), n);
  const Graph graph = renumbered(Graph(n + other, edges), random_order(n + other, 1));
  Values expected = cycle_values(n);
  if (other > 0) expected.push_back(0);
  const Eigenpairs pairs = laplacian_spectrum(graph, 4);
  check_values(pairs, lowest(expected, 4), 1e-6, 1e-15);
  check_vectors(pairs, laplacian_matrix(graph), 2);
}

TEST_CASE("Each half of a dense solve can be cancelled") {
  const std::atomic<bool> cancel = true;
  const detail::Context context({.cancel = &cancel});
  Eigen::MatrixXd matrix = dense_laplacian(cycle_graph(9));
  CHECK_THROWS_AS(detail::tridiagonalize(context, matrix), Cancelled);
  detail::Tridiagonal reduced = detail::tridiagonalize(detail::Context(), matrix);
  CHECK_THROWS_AS(detail::diagonalize(context, reduced), Cancelled);
}

TEST_CASE("A barbell") { check_spectrum(barbell_graph(50, 200), {0, 3.9519182e-6, 1.30082661e-4}); }

TEST_CASE("k may be the number of nodes") {
  check_spectrum(path_graph(4), {0, 0.5, 1.5, 2});
  check_spectrum(cycle_graph(100), lowest(cycle_values(100), 100));
  check_values(laplacian_spectrum(Graph(1, {}), 1), {0});
}

TEST_CASE("Weights over six hundred decades") {
  for (const long n : {62, 302}) {
    Edges edges;
    for (long i = 0; i + 1 < n; ++i) {
      edges.push_back({i, i + 1, std::pow(10, 600.0 * double(i) / double(n - 2) - 300)});
    }
    const Graph graph(n, edges);
    if (n == 62) check_spectrum(graph, {0, 0.999980027, 0.999980106});
    Values expected = dense_values(dense_laplacian(graph), 3);
    expected[0] = 0;
    check_spectrum(graph, expected);
  }
}

TEST_CASE("The eigenvalues of D - A follow the scale of the weights") {
  for (const long n : {100, 700}) {
    for (const double weight : {1e-12, 1e12}) {
      const Values expected{0, 2 * weight * versine(pi / double(n)),
                            2 * weight * versine(2 * pi / double(n))};
      check_spectrum(scaled(path_graph(n), weight), expected, Laplacian::combinatorial);
    }
  }
}

TEST_CASE("A bridge far below rounding error has its eigenvalue") {
  for (const long size : {20, 120}) {
    Edges edges{{size - 1, size, 1e-12}};
    add_clique(edges, 0, size - 1);
    add_clique(edges, size, 2 * size - 1);
    const Graph graph(2 * size, edges);
    check_spectrum(graph, {0, 2e-12 / double(size * (size - 1))});
    check_spectrum(graph, {0, 2e-12 / double(size)}, Laplacian::combinatorial);
  }
}

TEST_CASE("Extreme weights leave the normalized spectrum as it is") {
  for (const double weight : {1e-320, 1e-300, 1e300, 1e308}) {
    check_values(laplacian_spectrum(two_cliques(weight), 2), {0, 0.018635366});
  }
  Edges edges{{9, 10, 1e-300}};
  add_clique(edges, 0, 9, 1e-300);
  add_clique(edges, 10, 19, 1e300);
  check_spectrum(Graph(20, edges), {0, 0.0100916574});
}

TEST_CASE("Ten digits on request") {
  const double first = versine(2 * pi / 60) / 2;
  for (const Engine engine : all_engines) {
    check_values(
        laplacian_spectrum(torus_graph({60, 60}), 6, {.tolerance = 1e-10, .engine = engine}),
        {0, first, first, first, first, 2 * first}, 1e-10);
  }
}

TEST_CASE("Earlier vectors speed a solve up, and cannot hide a lower eigenvalue") {
  const Graph graph = preferential_attachment_graph(1500, 3, 4);
  for (const Engine engine : all_engines) {
    CAPTURE(engine);
    const Eigenpairs cold = laplacian_spectrum(graph, 8, {.engine = engine});
    const Values expected(cold.values.data(), cold.values.data() + 4);
    check_values(
        laplacian_spectrum(graph, 4, {.engine = engine, .start = cold.vectors.rightCols(4)}),
        expected, 2e-6);
    const Eigenpairs warm = laplacian_spectrum(graph, 8, {.engine = engine, .start = cold.vectors});
    CHECK(warm.converged);
    CHECK(warm.iterations <= cold.iterations);
  }
}

TEST_CASE("Running out of iterations is a status") {
  const Eigenpairs pairs = laplacian_spectrum(grid_graph({90, 70}), 5,
                                              {.engine = Engine::chebyshev, .max_iterations = 1});
  CHECK_FALSE(pairs.converged);
  CHECK(pairs.residuals.maxCoeff() > 1e-5);
}

TEST_CASE("Bad requests are refused by name") {
  const Graph graph = path_graph(5);
  CHECK_THROWS_WITH(laplacian_spectrum(graph, 6), mentions("k is 6"));
  CHECK_THROWS_WITH(laplacian_spectrum(graph, 0), mentions("k is 0"));
  CHECK_THROWS_WITH(laplacian_spectrum(graph, 2, {.tolerance = 0}), mentions("tolerance"));
  CHECK_THROWS_WITH(laplacian_spectrum(graph, 2, {.start = Eigen::MatrixXd::Ones(4, 1)}),
                    mentions("4 rows"));
  CHECK_THROWS_AS(laplacian_spectrum(path_graph(1000000), 900000), LimitError);
  CHECK_THROWS_AS(laplacian_spectrum(path_graph(1000000), 2, {.engine = Engine::dense}),
                  LimitError);
}

TEST_CASE("Every engine agrees with a dense solve on awkward graphs", "[property]") {
  // On these, a filter with too low a top loses a value.
  std::vector<int> seeds{338, 6106, 28823, 43493};
  for (int seed = 0; seed < property_cases(150); ++seed) seeds.push_back(seed);
  for (const int seed : seeds) {
    const Graph graph = awkward_graph(seed, seed % 5 == 0 ? 300 : 90);
    const long k = std::min<long>(graph.nodes(), 2 + seed % 7);
    const Laplacian kind = seed % 3 == 0 ? Laplacian::combinatorial : Laplacian::normalized;
    const Eigen::MatrixXd matrix = dense_laplacian(graph, kind);
    const double norm = 2 * matrix.diagonal().maxCoeff();
    const Values expected = dense_values(matrix, k);
    for (const Engine engine :
         {Engine::automatic, Engine::chebyshev, Engine::multilevel, Engine::shift_invert}) {
      CAPTURE(seed, engine, graph.nodes());
      const Eigenpairs pairs = laplacian_spectrum(graph, k, {.laplacian = kind, .engine = engine});
      // Some weights are out of reach of a filter or a factor. The status must then say so.
      if ((engine == Engine::chebyshev || engine == Engine::shift_invert) && !pairs.converged)
        continue;
      check_values(pairs, expected, 1e-6, 1e-14 * norm);
      check_vectors(pairs, matrix, norm);
    }
  }
}

}  // namespace
