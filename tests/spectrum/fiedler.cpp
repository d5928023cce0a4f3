#include <cmath>
#include <vector>

#include <cheeger/cheeger.hpp>
#include <cheeger/detail/eigen/lanczos.hpp>

#include "catch.hpp"
#include "properties.hpp"

namespace {

using namespace cheeger;

/// Requires that the recurrence takes the graph, and holds it to the true value.
void check_recurrence(const Graph& graph, double truth) {
  const detail::Pencil pencil{graph.csr(), graph.csr().degrees};
  const detail::EigenRequest request{2};
  for (const std::uint64_t seed : {0, 1, 2}) {
    const detail::Context context({.seed = seed});
    const auto pairs = detail::FiedlerLanczos(context, pencil, request).run();
    REQUIRE(pairs.has_value());
    CHECK(pairs->errors[1] <= 1e-6 * truth * (1 + 1e-6));
    CHECK(std::abs(pairs->values[1] - truth) <= pairs->errors[1]);
  }
  const Eigenpairs pairs = laplacian_spectrum(graph, 2);
  const Eigen::VectorXd x = pairs.vectors.col(1);
  CHECK(pairs.values[1] == Approx(truth).epsilon(1e-6));
  CHECK((laplacian_matrix(graph, Laplacian::normalized) * x - truth * x).norm() < 2e-5);
}

/// The weights of its directions rise by `step`, and each direction has a value of its own.
void check_hypercube(double step) {
  constexpr int dimensions = 11;
  std::vector<Edge> edges;
  double degree = 0;
  for (int d = 0; d < dimensions; ++d) {
    degree += 1 + d * step;
    for (Index node = 0; node < 1 << dimensions; ++node) {
      if ((node >> d & 1) == 0) edges.push_back({node, node | 1 << d, 1 + d * step});
    }
  }
  check_recurrence(Graph(1 << dimensions, edges), 2 / degree);
}

TEST_CASE("One vector finds the lowest of values that crowd or repeat") {
  for (const double step : {0.0, 1e-8, 1e-6, 3e-6, 1e-5, 1e-4, 1e-2}) {
    CAPTURE(step);
    check_hypercube(step);
  }
  check_recurrence(star_graph(1500), 1);
}

TEST_CASE("One vector agrees with a factorization on well-mixed graphs") {
  for (const Graph& graph : {random_graph(1100, 0.02, 1), small_world_graph(1200, 3, 0.1, 2),
                             planted_partition(std::vector<Index>(12, 100), 0.2, 0.002, 3).graph}) {
    const SpectrumOptions exact{.tolerance = 1e-10, .engine = Engine::shift_invert};
    check_recurrence(graph, laplacian_spectrum(graph, 2, exact).values[1]);
  }
}

TEST_CASE("Threads change neither a Fiedler vector nor a breadth-first order") {
  const Graph graph = random_graph(20'000, 1e-3, 4);
  CHECK(laplacian_spectrum(graph, 2, {.run = {.threads = 1}}).vectors ==
        laplacian_spectrum(graph, 2, {.run = {.threads = 3}}).vectors);
  CHECK(breadth_first_order(detail::Context({.threads = 1}), graph.csr()) ==
        breadth_first_order(detail::Context({.threads = 3}), graph.csr()));
}

}  // namespace
