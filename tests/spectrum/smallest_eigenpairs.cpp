#include <cheeger/detail/graph/generators.hpp>

#include "checks.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

Eigen::MatrixXd random_symmetric(long n, double density, std::uint64_t seed) {
  detail::Random random(seed);
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(n, n);
  for (long i = 0; i < n; ++i) {
    for (long j = 0; j <= i; ++j) {
      if (random.uniform() < density) matrix(i, j) = matrix(j, i) = random.normal();
    }
  }
  return matrix;
}

TEST_CASE("Indefinite matrices agree with a dense solve", "[property]") {
  for (int seed = 0; seed < property_cases(24); ++seed) {
    const long n = 1 + seed * 37 % 200;
    const long k = std::min<long>(n, 1 + seed % 9);
    const double scale = std::pow(10, 50 * (seed % 5 - 2));
    const double shift = seed % 4 == 0 ? 30 : 0;
    const Eigen::MatrixXd unscaled = random_symmetric(n, seed % 2 == 0 ? 1 : 0.03, seed) +
                                     shift * Eigen::MatrixXd::Identity(n, n);
    const Eigen::MatrixXd matrix = scale * unscaled;
    const double norm = scale * (unscaled.norm() + 1);
    const std::vector<double> expected = dense_values(matrix, k);
    CAPTURE(seed);
    const auto multiply = [&](const Eigen::MatrixXd& x) {
      return detail::product(detail::Context(), matrix, x);
    };
    const SparseMatrix sparse = matrix.sparseView();
    for (const Eigenpairs& pairs :
         {smallest_eigenpairs(matrix, k), smallest_eigenpairs(n, multiply, k),
          smallest_eigenpairs(sparse.triangularView<Eigen::Lower>(), k)}) {
      check_values(pairs, expected, 1e-6, 1e-13 * norm);
      check_vectors(pairs, matrix, norm);
    }
  }
}

TEST_CASE("A Laplacian given as a matrix or an operator keeps its repeated eigenvalues") {
  const Graph cube = hypercube_graph(10);
  std::vector<double> expected(12, 0.2);
  expected.front() = 0;
  expected.back() = 0.4;
  check_values(smallest_eigenpairs(LaplacianOperator(cube), 12), expected, 1e-6, 1e-13);
  check_values(smallest_eigenpairs(laplacian_matrix(cube), 12), expected, 1e-6, 1e-13);

  Edges edges;
  for (long first = 0; first < 600; first += 20) add_path(edges, first, first + 19);
  check_values(smallest_eigenpairs(laplacian_matrix(Graph(600, edges)), 5), {0, 0, 0, 0, 0}, 0,
               1e-13);
}

TEST_CASE("A matrix with a graph's structure takes the multilevel engine") {
  const long n = 20000;
  SparseMatrix matrix = laplacian_matrix(path_graph(n), Laplacian::combinatorial);
  matrix.coeffRef(0, 0) = matrix.coeffRef(n - 1, n - 1) = 2;
  const Eigenpairs pairs = smallest_eigenpairs(matrix, 2);
  const auto value = [&](double j) {
    return 4 * std::pow(std::sin(j * std::numbers::pi / (2 * n + 2)), 2);
  };
  check_values(pairs, {value(1), value(2)});
  CHECK(pairs.engine == Engine::multilevel);
}

TEST_CASE("Multiples of the identity, and diagonal matrices") {
  for (const double value : {0.0, -3.0, 2.0}) {
    const auto multiply = [=](const Eigen::MatrixXd& x) -> Eigen::MatrixXd { return value * x; };
    check_values(smallest_eigenpairs(500, multiply, 3), {value, value, value});
    check_values(smallest_eigenpairs(value * Eigen::MatrixXd::Identity(200, 200), 2),
                 {value, value});
  }
  const Eigen::VectorXd diagonal = Eigen::VectorXd::LinSpaced(300, 297, -2);
  check_values(smallest_eigenpairs(diagonal.asDiagonal(), 4), {-2, -1, 0, 1}, 1e-6, 1e-11);
}

TEST_CASE("Bad matrices and operators are refused") {
  Eigen::MatrixXd matrix = random_symmetric(6, 1, 0);
  CHECK_THROWS_WITH(
      smallest_eigenpairs(LaplacianOperator(star_graph(9)), 2, {.engine = Engine::multilevel}),
      mentions("multilevel"));
  matrix(4, 1) += 0.5;
  CHECK_THROWS_WITH(smallest_eigenpairs(matrix, 2), mentions("entry (4, 1)"));
  matrix(2, 2) = std::nan("");
  CHECK_THROWS_WITH(smallest_eigenpairs(matrix, 2), mentions("entry (2, 2)"));
  CHECK_THROWS_WITH(
      smallest_eigenpairs(LaplacianOperator(star_graph(9), Laplacian::random_walk), 2),
      mentions("not symmetric"));
  const auto wrong_shape = [](const Eigen::MatrixXd&) { return Eigen::MatrixXd::Zero(3, 1); };
  CHECK_THROWS_WITH(smallest_eigenpairs(9, wrong_shape, 2), mentions("3 x 1"));
}

}  // namespace
