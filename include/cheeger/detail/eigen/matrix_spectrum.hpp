#pragma once

// The lowest eigenpairs of K x = λ M x for stored matrices.

#include <algorithm>
#include <cmath>
#include <utility>

#include <cheeger/detail/eigen/graph_preconditioner.hpp>
#include <cheeger/detail/eigen/laplacian_spectrum.hpp>
#include <cheeger/detail/eigen/matrix_free.hpp>
#include <cheeger/detail/eigen/symmetric_matrix.hpp>

namespace cheeger::detail {

/// Each error must be within the tolerance, or within what rounding the entries that its vector
/// meets would change. A penalty on a row where the vector vanishes then excuses nothing.
inline LowestPairs judged(const Context& context, const Pencil& pencil, const EigenRequest& request,
                          LowestPairs pairs) {
  Buffer<double> row_norms(pencil.size());
  parallel_for(context, pencil.size(), pencil.graph.grain(),
               [&](Index i) { row_norms[i] = pencil.row_norm(i); });
  const Vectors& x = pairs.vectors;
  const Numbers weights(context, row_norms, x.precision());
  const Eigen::VectorXd sizes = sum_over_rows(
      context, x, x.width(),
      [&](Chunk chunk, double* sums) { add_column_dots(chunk, x, x, weights, sums); });
  // A vector that lies on empty rows alone meets no entry at all.
  const double least = product_rounding * typical_row_norm(pencil);
  for (Index i = 0; i < request.count; ++i) {
    const double floor = std::max(product_rounding * sizes[i], least);
    const double allowed = std::max(request.tolerance * std::abs(pairs.values[i]), floor);
    pairs.converged = pairs.converged && pairs.errors[i] <= allowed;
    pairs.errors[i] = std::max(pairs.errors[i], floor);
  }
  return pairs;
}

/// By the engines that need no factorization. A filter suits a well-mixed matrix, unless its wanted
/// values prove tiny.
inline LowestPairs iterated_matrix_pairs(const Context& context, const Pencil& pencil,
                                         const EigenRequest& request,
                                         const BlockFunction& preconditioner) {
  const PencilOperator op(context, pencil, {0, request.count, Precision::full});
  GeneralDriver driver(context, op, request, typical_row_norm(pencil), pencil.graph.entries());
  const bool automatic = request.engine == Engine::automatic;
  Outcome outcome = Outcome::too_stiff;
  if (driver.is_small()) {
    outcome = driver.solve_densely();
  } else if (request.engine == Engine::preconditioned) {
    outcome = driver.precondition(as_preconditioner(preconditioner, pencil.mass));
  } else if (request.engine == Engine::chebyshev ||
             (automatic && pencil.mass_coupling == nullptr && is_well_mixed(pencil, request))) {
    outcome = driver.filter(automatic);
  }
  if (outcome == Outcome::too_stiff)
    outcome = GraphPreconditioner(context, pencil, driver.ends())
                  .solve(op, driver, request.start.size() > 0);
  const bool searched = outcome == Outcome::converged || outcome == Outcome::stalled;
  return judged(context, pencil, request,
                std::move(driver).finished(searched ? Outcome::converged : outcome));
}

/// For weights and shifts of either sign, and any M.
inline LowestPairs matrix_pairs(const Context& context, const Pencil& pencil,
                                const EigenRequest& request, const BlockFunction& preconditioner) {
  require(request.engine != Engine::chebyshev || pencil.mass_coupling == nullptr,
          "the chebyshev engine needs a diagonal mass matrix");
  const auto iterate = [&](const Pencil& on, const EigenRequest& asked) {
    return iterated_matrix_pairs(context, on, asked, preconditioner);
  };
  const Index width = exact_policy.width_for(request.count);
  if (request.engine == Engine::preconditioned) return iterate(pencil, request);
  // The nearest graph preconditions less well than a graph's own levels.
  constexpr double handicap = 4;
  const BlockWork work(pencil.graph.entries(), pencil.size(), width, Precision::single);
  return in_local_order(context, pencil, request, [&](const Pencil& on, const EigenRequest& asked) {
    return iterated_or_factorized(
        context, on, asked, handicap * work.whole_solve(), iterate,
        [&](LowestPairs pairs) { return judged(context, on, asked, std::move(pairs)); });
  });
}

/// Any symmetric matrix is D − A plus a diagonal, for weights A of either sign, so the graph
/// kernels can multiply by it. If nothing in it is negative and M is diagonal, it is a graph's
/// outright.
inline Eigenpairs matrix_eigenpairs(const Context& context, SymmetricMatrix stiffness,
                                    SymmetricMatrix mass, Index k, const EigenOptions& options) {
  Csr& rows = stiffness.off_diagonal.rows;
  const Index n = rows.nodes();
  const EigenRequest request = checked_request(k, n, options);
  const double mass_unit = rescale(context, mass, 1);
  require_positive_definite(context, mass, mass_unit);
  const double unit = rescale(context, stiffness, -1);
  Buffer<double> shift = diagonal_shift_of(stiffness);

  const Csr& coupling = mass.off_diagonal.rows;
  const auto negative = [](double x) { return x < 0; };
  const auto positive = [](double x) { return x > 0; };
  const auto zero = [](double x) { return x == 0; };
  const bool is_graph = request.engine != Engine::preconditioned && coupling.entries() == 0 &&
                        std::all_of(rows.weights.begin(), rows.weights.end(), positive) &&
                        std::none_of(shift.begin(), shift.end(), negative);
  Eigenpairs pairs;
  if (is_graph) {
    const Graph graph(context, {std::move(rows), 1});
    for (double& entry : shift) entry /= graph.weight_unit();
    if (std::all_of(shift.begin(), shift.end(), zero)) shift.clear();
    pairs = graph_spectrum(context, graph, k,
                           {Laplacian::combinatorial, options.tolerance, options.engine,
                            options.max_iterations, options.start},
                           shift, mass.diagonal);
  } else {
    const Pencil pencil{rows, mass.diagonal, shift, coupling.entries() > 0 ? &coupling : nullptr};
    pairs =
        wanted_pairs(context, matrix_pairs(context, pencil, request, options.preconditioner), k);
  }
  scale_values(unit / mass_unit, pairs);
  if (mass_unit != 1) pairs.vectors *= 1 / std::sqrt(mass_unit);
  return pairs;
}

}  // namespace cheeger::detail
