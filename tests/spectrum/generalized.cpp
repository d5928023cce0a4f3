// K x = λ M x, and matrices that are no graph's.

#include "checks.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

struct Elements {
  SparseMatrix stiffness;
  SparseMatrix mass;
};

/// Linear elements on a shaken grid of triangles, some of them obtuse.
Elements shaken_triangles(int side, std::uint64_t seed) {
  detail::Random random(seed);
  std::vector<Eigen::Vector2d> points(side * side);
  for (int i = 0; i < side * side; ++i) {
    const int row = i / side;
    points[i] = {i % side + 0.45 * random.uniform(), row + 0.45 * random.uniform()};
  }
  std::vector<Eigen::Triplet<double>> stiffness;
  std::vector<Eigen::Triplet<double>> mass;
  const auto add_triangle = [&](std::array<int, 3> corners) {
    const auto facing = [&](int c) -> Eigen::Vector2d {
      return points[corners[(c + 2) % 3]] - points[corners[(c + 1) % 3]];
    };
    const double area = std::abs(facing(0).x() * facing(1).y() - facing(0).y() * facing(1).x()) / 2;
    for (int a = 0; a < 3; ++a) {
      for (int b = 0; b < 3; ++b) {
        stiffness.emplace_back(corners[a], corners[b], facing(a).dot(facing(b)) / (4 * area));
        mass.emplace_back(corners[a], corners[b], area / (a == b ? 6 : 12));
      }
    }
  };
  for (int i = 0; i + side < side * side; ++i) {
    if (i % side == side - 1) continue;
    add_triangle({i, i + 1, i + side + 1});
    add_triangle({i, i + side + 1, i + side});
  }
  const long n = std::ssize(points);
  Elements elements{{n, n}, {n, n}};
  elements.stiffness.setFromTriplets(stiffness.begin(), stiffness.end());
  elements.mass.setFromTriplets(mass.begin(), mass.end());
  return elements;
}

/// Against Eigen's dense solver. The vectors are M-orthonormal, and have the stated residuals.
void check_generalized(const SparseMatrix& stiffness, const SparseMatrix& mass, long k,
                       const std::vector<Engine>& engines) {
  const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> dense(
      stiffness.toDense(), mass.toDense(), Eigen::EigenvaluesOnly);
  const Eigen::VectorXd& truth = dense.eigenvalues();
  const double norm = truth.cwiseAbs().maxCoeff();
  for (const Engine engine : engines) {
    CAPTURE(engine, mass.rows(), k);
    const Eigenpairs pairs = smallest_eigenpairs(stiffness, mass, k, {.engine = engine});
    check_values(pairs, {truth.data(), truth.data() + k}, 1e-6, 1e-13 * norm);
    for (long j = 0; j < k; ++j) {
      const Eigen::VectorXd x = pairs.vectors.col(j);
      const Eigen::VectorXd image = mass * x;
      for (long i = 0; i < k; ++i)
        CHECK(pairs.vectors.col(i).dot(image) == Approx(i == j ? 1 : 0).margin(1e-9));
      const Eigen::VectorXd residual = stiffness * x - pairs.values[j] * image;
      CHECK(residual.cwiseQuotient(mass.diagonal().cwiseSqrt()).norm() ==
            Approx(pairs.residuals[j]).epsilon(0.01).margin(1e-9 * norm));
      CHECK(std::abs(pairs.values[j] - truth[j]) <= pairs.errors[j] + 1e-14 * norm);
    }
  }
}

const std::vector<Engine> mass_engines{Engine::automatic, Engine::multilevel, Engine::shift_invert};

TEST_CASE("A cotangent Laplacian with its mass matrix agrees with a dense solve") {
  for (const int side : {3, 8, 19}) {
    const Elements mesh = shaken_triangles(side, side);
    check_generalized(mesh.stiffness, mesh.mass, 7, mass_engines);
    check_generalized(1e40 * mesh.stiffness, 1e-30 * mesh.mass, 2, mass_engines);
    // Shifted either way, the values crowd together far from zero.
    check_generalized(mesh.stiffness - 3 * mesh.mass, mesh.mass, 5, mass_engines);
    check_generalized(mesh.stiffness + 500 * mesh.mass, mesh.mass, 5, {Engine::automatic});
  }
  const Elements mesh = shaken_triangles(19, 0);
  check_generalized(mesh.stiffness, mesh.mass, 40, mass_engines);
}

TEST_CASE("A lumped mass may be a diagonal, with a graph's Laplacian or any other") {
  const Elements mesh = shaken_triangles(17, 1);
  const Eigen::VectorXd lumped = mesh.mass * Eigen::VectorXd::Ones(mesh.mass.rows());
  const SparseMatrix mass = Eigen::MatrixXd(lumped.asDiagonal()).sparseView();
  const SparseMatrix grid = laplacian_matrix(grid_graph({17, 17}), Laplacian::combinatorial);
  for (const SparseMatrix& stiffness : {mesh.stiffness, SparseMatrix(7 * grid)}) {
    check_generalized(stiffness, mass, 6, all_engines);
    CHECK(smallest_eigenpairs(stiffness, lumped.asDiagonal(), 6).values ==
          smallest_eigenpairs(stiffness, mass, 6).values);
  }
}

TEST_CASE("A long string has its closed form, in any numbering") {
  constexpr long n = 20'000;
  const std::vector<long> order = random_order(n, 2);
  const SparseMatrix links = adjacency_matrix(renumbered(path_graph(n), order));
  SparseMatrix identity(n, n);
  identity.setIdentity();
  std::vector<double> expected;
  for (int j = 1; j <= 3; ++j) {
    const double square = std::pow(std::sin(j * std::numbers::pi / (2 * n + 2)), 2);
    expected.push_back(4 * square / (6 - 4 * square));
  }
  const Eigenpairs pairs = smallest_eigenpairs(2 * identity - links, 4 * identity + links, 3);
  check_values(pairs, expected);
  const double height = pairs.vectors(order[n / 2], 0);
  CHECK(pairs.vectors(order[n / 6], 0) == Approx(height / 2).epsilon(1e-3));
}

TEST_CASE("Penalty rows give the clamped problem's values, or no claim") {
  for (const int side : {6, 18}) {
    const Elements mesh = shaken_triangles(side, 3);
    const long free = side * (side - 1L);
    const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> clamped(
        mesh.stiffness.toDense().bottomRightCorner(free, free),
        mesh.mass.toDense().bottomRightCorner(free, free), Eigen::EigenvaluesOnly);
    const std::vector<double> expected(clamped.eigenvalues().data(),
                                       clamped.eigenvalues().data() + 4);
    for (const double penalty : {1e12, 1e30}) {
      SparseMatrix stiffness = mesh.stiffness;
      for (int i = 0; i < side; ++i) stiffness.coeffRef(i, i) += penalty;
      for (const Engine engine : mass_engines) {
        CAPTURE(side, penalty, engine);
        const Eigenpairs pairs = smallest_eigenpairs(stiffness, mesh.mass, 4, {.engine = engine});
        if (pairs.converged || engine == Engine::automatic) check_values(pairs, expected);
      }
    }
  }
}

TEST_CASE("An operator may bring its own preconditioner, at any scale") {
  constexpr long n = 4000;
  const Eigen::VectorXd squares = Eigen::VectorXd::LinSpaced(n, 1, n).cwiseAbs2();
  const auto multiply = [&](const Eigen::MatrixXd& x) -> Eigen::MatrixXd {
    return squares.asDiagonal() * x;
  };
  for (const double scale : {1e-200, 1.0, 1e200}) {
    const auto precondition = [&](const Eigen::MatrixXd& r) -> Eigen::MatrixXd {
      return (scale / (squares.array() + 30)).matrix().asDiagonal() * r;
    };
    for (const Eigenpairs& pairs :
         {smallest_eigenpairs(n, multiply, 3, {.preconditioner = precondition}),
          smallest_eigenpairs(squares.asDiagonal(), 3, {.preconditioner = precondition})}) {
      check_values(pairs, {1, 4, 9});
      CHECK(pairs.engine == Engine::preconditioned);
      CHECK(pairs.iterations < 30);
    }
  }
  const auto wrong_shape = [](const Eigen::MatrixXd&) -> Eigen::MatrixXd { return {}; };
  CHECK_THROWS_WITH(smallest_eigenpairs(n, multiply, 3, {.preconditioner = wrong_shape}),
                    mentions("the preconditioner turned"));
  CHECK_THROWS_WITH(smallest_eigenpairs(n, multiply, 3, {.engine = Engine::preconditioned}),
                    mentions("preconditioner"));
}

TEST_CASE("A bad mass matrix is refused by name") {
  const Elements mesh = shaken_triangles(12, 0);
  const auto solve = [&](const SparseMatrix& mass) {
    smallest_eigenpairs(mesh.stiffness, mass, 3);
  };
  CHECK_THROWS_WITH(solve(shaken_triangles(3, 0).mass), mentions("mass matrix has 9 rows"));
  CHECK_THROWS_WITH(solve(-mesh.mass), mentions("not positive definite: entry (0, 0)"));
  SparseMatrix mass = mesh.mass;
  mass.coeffRef(20, 21) = 3;
  CHECK_THROWS_WITH(solve(mass), mentions("in the mass matrix"));
  mass.coeffRef(21, 20) = 3;
  CHECK_THROWS_WITH(solve(mass), mentions("not positive definite"));
  CHECK_THROWS_WITH(
      smallest_eigenpairs(mesh.stiffness, mesh.mass, 3, {.engine = Engine::chebyshev}),
      mentions("diagonal mass"));
}

}  // namespace
