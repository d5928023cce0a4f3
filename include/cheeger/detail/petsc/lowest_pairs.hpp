#pragma once

// The lowest eigenpairs of a connected graph: the choice of method, and the check of its answer.

#include <algorithm>
#include <cstdint>
#include <optional>

#include <cheeger/detail/core/random.hpp>
#include <cheeger/detail/petsc/shape.hpp>
#include <cheeger/detail/petsc/solver.hpp>

namespace cheeger::detail::petsc {

/// The same for any number of ranks.
inline Eigen::MatrixXd random_block(const LocalGraph& graph, Index columns, std::uint64_t seed) {
  Eigen::MatrixXd block(graph.own, columns);
  for (Index i = 0; i < graph.own; ++i) {
    Random random(seed, graph.first + i);
    for (Index c = 0; c < columns; ++c) block(i, c) = random.uniform() - 0.5;
  }
  return block;
}

/// Fills the pairs from `first` on with a block's vectors. Their values and residuals are measured
/// anew, since a user's options may have made any solver run. Returns the lowest that falls short.
inline std::optional<double> take_pairs(const ScaledLaplacian& laplacian, Accuracy accuracy,
                                        const Eigen::MatrixXd& block, Index first,
                                        Eigenpairs& pairs) {
  std::optional<double> lowest_short;
  for (Index c = pairs.values.size() - 1; c >= first; --c) {
    const auto vector = block.col(c - first);
    pairs.vectors.col(c) = vector / std::sqrt(laplacian.graph().ranks.sum(vector.squaredNorm()));
    const auto [value, residual] = laplacian.quotient(pairs.vectors.col(c));
    pairs.values[c] = value;
    pairs.errors[c] = pairs.residuals[c] = residual;
    // The solver's own residuals differ from these by rounding.
    const double floor = laplacian.resolution();
    if (!is_finite(residual) || accuracy.error(value, residual - floor, floor) > accuracy.tolerance)
      lowest_short = value;
  }
  pairs.converged = !lowest_short;
  return lowest_short;
}

/// `count` pairs, or as many as there are nodes, in the unit of the graph's rows.
inline Eigenpairs lowest_pairs(const ScaledLaplacian& laplacian, Index count, Accuracy accuracy,
                               const cheeger::petsc::RunControl& run) {
  const LocalGraph& graph = laplacian.graph();
  count = std::min(count, graph.nodes);
  const Index known = laplacian.is_singular() ? 1 : 0;
  const Index wanted = count - known;
  const Eigen::VectorXd zeros = Eigen::VectorXd::Zero(count);
  Eigenpairs pairs{zeros, Eigen::MatrixXd(graph.own, count), zeros, zeros};
  if (known == 1) pairs.vectors.col(0) = laplacian.smoothest();
  if (wanted == 0) return pairs;

  // Guard vectors keep the last wanted ones from converging slowly where there is no gap.
  const Index width = wanted + std::max<Index>(2, wanted / 4);
  Eigen::MatrixXd block = random_block(graph, width, run.seed);
  Solver solver(laplacian, accuracy, run.prefix);
  constexpr Index nodes_for_each_vector = 5;  // SLEPc's LOBPCG refuses fewer.
  if (graph.nodes - known < nodes_for_each_vector * width) {
    solver.solve_densely(block);
    take_pairs(laplacian, accuracy, block, known, pairs);
    return pairs;
  }

  // The polynomial gets runs of doubling length. Where values below this share of the diagonal
  // remain, they come from long paths or weak edges, which only multigrid sees.
  constexpr double stiff_share = 0.005;
  constexpr int first_run = 30;
  constexpr int most_runs = 5;
  constexpr int most_iterations = 1000;
  auto kind =
      is_mesh_like(graph) ? Preconditioner::smoothed_aggregation : Preconditioner::polynomial;
  for (int done = 0; done < most_runs && pairs.iterations < most_iterations; ++done) {
    const bool multigrid = kind != Preconditioner::polynomial;
    const int limit = multigrid ? most_iterations - pairs.iterations : first_run << done;
    pairs.iterations += solver.iterate(block, {wanted, kind, limit});
    pairs.engine = multigrid ? Engine::multilevel : Engine::preconditioned;
    const std::optional<double> slow =
        take_pairs(laplacian, solver.accuracy(), block, known, pairs);
    if (!slow) break;
    if (!multigrid && *slow < stiff_share * laplacian.mean_diagonal())
      kind = Preconditioner::plain_aggregation;
  }
  return pairs;
}

}  // namespace cheeger::detail::petsc
