#pragma once

// Unlike the other folders' calls, these are always inline: cheeger::compiled needs no PETSc.

#include <cstdint>
#include <string_view>

#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/detail/petsc/clustering.hpp>
#include <cheeger/detail/petsc/from_matrix.hpp>
#include <cheeger/detail/petsc/sweep.hpp>

namespace cheeger {
namespace detail::petsc {

inline void require_same(const Ranks& ranks, std::string_view name, std::uint64_t bits) {
  require(!ranks.any(bits != ranks.max(bits)), name, " must be the same on every rank");
}

inline void require_same(const Ranks& ranks, const cheeger::petsc::RunControl& run) {
  require_same(ranks, "the seed", run.seed);
  std::uint64_t hash = 0;
  for (const char letter : run.prefix) hash = scramble(hash + static_cast<unsigned char>(letter));
  require_same(ranks, "the prefix", hash);
}

inline void require_count(const LocalGraph& graph, Index k) {
  require_same(graph.ranks, "k", k);
  require_part_count(k, graph.nodes);
  require<LimitError>(k <= cheeger::petsc::max_k, "k is ", k, ", and the distributed calls allow ",
                      cheeger::petsc::max_k);
}

/// What every call does first. The ranks then agree, so any later check fails on all or on none.
struct Call {
  ReturnedErrors errors;
  LocalGraph graph;

  Call(Mat adjacency, const cheeger::petsc::RunControl& run) : graph(graph_of(adjacency)) {
    require_same(graph.ranks, run);
  }
};

}  // namespace detail::petsc

inline Eigenpairs petsc::laplacian_spectrum(Mat adjacency, Index k,
                                            const SpectrumOptions& options) {
  const detail::petsc::Call call(adjacency, options.run);
  require_count(call.graph, k);
  require_same(call.graph.ranks, "the Laplacian", static_cast<std::uint64_t>(options.laplacian));
  require_same(call.graph.ranks, "the tolerance", detail::bits_of(options.tolerance));
  detail::require_solvable(k, call.graph.nodes, options.tolerance, 1, {});
  return graph_spectrum(call.graph, k, options);
}

inline petsc::SweepCut petsc::sweep_cut(Mat adjacency, const CutOptions& options) {
  const detail::petsc::Call call(adjacency, options.run);
  require_same(call.graph.ranks, "the objective", static_cast<std::uint64_t>(options.objective));
  detail::require(call.graph.nodes >= 2, "a cut needs two nodes, and the graph has ",
                  call.graph.nodes);
  return two_way_cut(call.graph, options);
}

inline petsc::Clustering petsc::spectral_clustering(Mat adjacency, int k,
                                                    const ClusteringOptions& options) {
  const detail::petsc::Call call(adjacency, options.run);
  require_count(call.graph, k);
  require_same(call.graph.ranks, "the regularization",
               options.regularization ? detail::bits_of(*options.regularization) + 1 : 0);
  const double share = options.regularization.value_or(0);
  detail::require(detail::is_weight(share) && share <= 1e6, "regularization is ", share,
                  "; it must lie from 0 to 1e6");
  return clusters_of(call.graph, k, options);
}

}  // namespace cheeger
