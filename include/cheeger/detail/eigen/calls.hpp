#pragma once

#include <utility>

#include <cheeger/detail/eigen/matrix_spectrum.hpp>
#include <cheeger/detail/eigen/ordering.hpp>
#include <cheeger/spectrum.hpp>

namespace cheeger {

CHEEGER_API Eigenpairs laplacian_spectrum(const GraphRef& adjacency, Index k,
                                          const SpectrumOptions& options) {
  const Graph& graph = adjacency.graph(options.run);
  return graph_spectrum(detail::context_for(graph, k, options.run), graph, k, options);
}

CHEEGER_API std::vector<Node> spectral_ordering(const GraphRef& adjacency, const RunControl& run) {
  const Graph& graph = adjacency.graph(run);
  return fiedler_order(detail::context_for(graph, 2, run), graph.csr());
}

namespace detail {

CHEEGER_API LowestPairs rough_pairs(const Context& context, const Pencil& pencil,
                                    const EigenRequest& request) {
  return or_dense(context, pencil, request, rough_policy,
                  iterated_pairs(context, pencil, request, rough_policy));
}

CHEEGER_API LowestPairs exact_pairs(const Context& context, const Pencil& pencil,
                                    const EigenRequest& request) {
  return exact_graph_pairs(context, pencil, request);
}

CHEEGER_API Eigenpairs eigenpairs_of_matrices(const MatrixView& stiffness,
                                              const std::optional<MatrixView>& mass, Index k,
                                              const EigenOptions& options) {
  const Context context(options.run);
  require(!mass || mass->rows == stiffness.rows, "the mass matrix has ", mass ? mass->rows : 0,
          " rows, and the stiffness matrix ", stiffness.rows);
  SymmetricMatrix checked = symmetric_matrix(context, stiffness);
  return matrix_eigenpairs(context, std::move(checked),
                           mass ? mass_matrix(context, *mass) : identity_matrix(stiffness.rows), k,
                           options);
}

CHEEGER_API Eigenpairs eigenpairs_of_function(Index size, const BlockFunction& multiply, Index k,
                                              const EigenOptions& options) {
  return function_eigenpairs(Context(options.run), size, multiply, k, options);
}

}  // namespace detail
}  // namespace cheeger
