// The library's solves as C functions, which solvers.py loads as a shared library.

#include <cstdio>
#include <exception>

#include <benchmarks/solver/matrix.hpp>

#include <cheeger/cheeger.hpp>
#include <cheeger/detail/eigen/lowest_pairs.hpp>

namespace {

using namespace cheeger;

enum Problem { normalized, combinatorial, matrix, rough };

/// What clustering asks of a connected graph, with a share of the mean degree added to each degree.
Eigenpairs rough_spectrum(const Graph& graph, Index k, double tolerance, double share) {
  const detail::Csr& rows = graph.csr();
  const double added = share * rows.volume() / static_cast<double>(rows.nodes());
  const detail::Buffer<double> shift(share > 0 ? rows.nodes() : 0, added);
  detail::Buffer<double> mass = rows.degrees;
  for (double& entry : mass) entry += added;
  const detail::Context context;
  const detail::LowestPairs pairs = detail::rough_pairs(
      context, {rows, mass, shift}, {.count = k, .tolerance = tolerance, .last_marks_gap = true});
  return {pairs.values.head(k), {},          {}, pairs.errors.head(k), pairs.converged,
          pairs.iterations,     pairs.engine};
}

}  // namespace

/// `status` receives whether it converged, the iterations and the engine.
extern "C" void solve_ours(int problem, const Arrays* first, const Arrays* mass, int k,
                           double tolerance, int engine, double regularization, double* values,
                           double* errors, int* status) {
  try {
    const EigenOptions options{.tolerance = tolerance, .engine = static_cast<Engine>(engine)};
    const Laplacian kind = problem == normalized ? Laplacian::normalized : Laplacian::combinatorial;
    const Eigenpairs pairs =
        problem == rough ? rough_spectrum(Graph(first->matrix()), k, tolerance, regularization)
        : problem != matrix
            ? laplacian_spectrum(first->matrix(), k, {kind, tolerance, options.engine})
        : mass == nullptr ? smallest_eigenpairs(first->matrix(), k, options)
                          : smallest_eigenpairs(first->matrix(), mass->matrix(), k, options);
    std::copy_n(pairs.values.data(), k, values);
    std::copy_n(pairs.errors.data(), k, errors);
    status[0] = static_cast<int>(pairs.converged);
    status[1] = pairs.iterations;
    status[2] = static_cast<int>(pairs.engine);
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
}
