#pragma once

// Every graph eigenproblem here is K x = λ M x, with K = L + diag(diagonal_shift) and M diagonal.
// M = D gives the normalized Laplacian's values, and M = I those of L. The shift regularizes.

#include <algorithm>
#include <limits>
#include <span>

#include <cheeger/detail/graph/csr.hpp>

namespace cheeger::detail {

/// A view of one such problem, on a connected graph.
struct Pencil {
  const Csr& graph;
  std::span<const double> mass;
  std::span<const double> diagonal_shift =
      {};  ///< Empty for none: the constant is then a null vector.

  [[nodiscard]] Index size() const { return graph.nodes(); }
  [[nodiscard]] Index null_vectors() const { return diagonal_shift.empty() ? 1 : 0; }
  [[nodiscard]] double shift_at(Index node) const {
    return diagonal_shift.empty() ? 0 : diagonal_shift[node];
  }
  [[nodiscard]] double diagonal(Index node) const { return graph.degrees[node] + shift_at(node); }
};

struct PencilRange {
  double top = 0;  ///< Gershgorin's bound on the eigenvalues.
  double lightest = std::numeric_limits<double>::infinity();  ///< Over masses and degrees.
  double heaviest = 0;

  void operator+=(const PencilRange& other) {
    top = std::max(top, other.top);
    lightest = std::min(lightest, other.lightest);
    heaviest = std::max(heaviest, other.heaviest);
  }
};

inline PencilRange range_of(const Context& context, const Pencil& pencil) {
  return parallel_sum(context, pencil.size(), light_grain, PencilRange{}, [&](Chunk chunk) {
    PencilRange range;
    for (Index i = chunk.begin; i < chunk.end; ++i) {
      const double diagonal = pencil.diagonal(i);
      range +=
          {(diagonal + pencil.graph.degrees[i]) / pencil.mass[i],
           std::min(pencil.graph.degrees[i], pencil.mass[i]), std::max(diagonal, pencil.mass[i])};
    }
    return range;
  });
}

}  // namespace cheeger::detail
