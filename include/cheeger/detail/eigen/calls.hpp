#pragma once

#include <utility>

#include <cheeger/detail/eigen/matrix_spectrum.hpp>
#include <cheeger/spectrum.hpp>

namespace cheeger {

CHEEGER_API Eigenpairs laplacian_spectrum(const GraphRef& adjacency, Index k,
                                          const SpectrumOptions& options) {
  const Graph& graph = adjacency.graph(options.run);
  return graph_spectrum(detail::context_for(graph, k, options.run), graph, k, options);
}

namespace detail {

CHEEGER_API Eigenpairs eigenpairs_of_matrix(SymmetricMatrix matrix, Index k,
                                            const EigenOptions& options) {
  return matrix_eigenpairs(Context(options.run), std::move(matrix.off_diagonal),
                           std::move(matrix.diagonal), k, options);
}

CHEEGER_API Eigenpairs eigenpairs_of_function(Index size, const BlockFunction& multiply, Index k,
                                              const EigenOptions& options) {
  const Context context(options.run);
  const EigenRequest request = checked_request(k, size, options);
  require_node_count(size);
  const MatrixFreeOperator op(context, size, multiply);
  return general_eigenpairs(context, op, op.scale(), request);
}

}  // namespace detail
}  // namespace cheeger
