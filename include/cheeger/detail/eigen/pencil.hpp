#pragma once

// Every matrix problem here is K x = λ M x, with K = L + diag(diagonal_shift) for a Laplacian L.
// On a graph, M = D gives the normalized Laplacian's values, M = I those of L, and the shift
// regularizes. Any symmetric K has this form, with weights and shifts of either sign.

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include <cheeger/detail/core/order.hpp>
#include <cheeger/detail/graph/csr.hpp>

namespace cheeger::detail {

/// A view of one such problem.
struct Pencil {
  const Csr& graph;
  std::span<const double> mass;  ///< The diagonal of M.
  /// Empty for none, on a connected graph: the constant is then the one null vector.
  std::span<const double> diagonal_shift = {};
  const Csr* mass_coupling = nullptr;  ///< The rest of M, if any.

  [[nodiscard]] Index size() const { return graph.nodes(); }
  [[nodiscard]] Index null_vectors() const { return diagonal_shift.empty() ? 1 : 0; }
  [[nodiscard]] double shift_at(Index node) const {
    return diagonal_shift.empty() ? 0 : diagonal_shift[node];
  }
  [[nodiscard]] double diagonal(Index node) const { return graph.degrees[node] + shift_at(node); }

  /// The radius of a row's Gershgorin disc, before the division by its mass.
  [[nodiscard]] double radius(Index node) const {
    double sum = 0;
    graph.for_each_neighbour(node, [&](Node, double weight) { sum += std::abs(weight); });
    return sum;
  }

  [[nodiscard]] double row_norm(Index node) const {
    return std::abs(diagonal(node)) + radius(node);
  }
};

/// Of a pencil with no negative weight or shift.
struct PencilRange {
  double top = 0;  ///< Gershgorin's bound on the eigenvalues.
  /// The same without the shift. Rounding errors follow this, since a row's shift, however large,
  /// multiplies that row's entry alone.
  double laplacian_top = 0;
  double lightest = std::numeric_limits<double>::max();  ///< Over masses and degrees.
  double heaviest = 0;

  void operator+=(const PencilRange& other) {
    top = std::max(top, other.top);
    laplacian_top = std::max(laplacian_top, other.laplacian_top);
    lightest = std::min(lightest, other.lightest);
    heaviest = std::max(heaviest, other.heaviest);
  }

  /// Whether squares of its numbers stay well within a float's range.
  [[nodiscard]] bool fits_float() const { return lightest > 1e-12 && heaviest < 1e12; }
};

inline PencilRange range_of(const Context& context, const Pencil& pencil) {
  return parallel_sum(context, pencil.size(), light_grain, PencilRange{}, [&](Chunk chunk) {
    PencilRange range;
    for (Index i = chunk.begin; i < chunk.end; ++i) {
      const double diagonal = pencil.diagonal(i);
      const double degree = pencil.graph.degrees[i];
      range += {(diagonal + degree) / pencil.mass[i], 2 * degree / pencil.mass[i],
                std::min(degree, pencil.mass[i]), std::max(diagonal, pencil.mass[i])};
    }
    return range;
  });
}

/// Gershgorin's lower bound on the eigenvalues, if M is diagonal.
inline double lower_bound_of(const Pencil& pencil) {
  double bound = std::numeric_limits<double>::max();
  for (Index i = 0; i < pencil.size(); ++i)
    bound = std::min(bound, (pencil.diagonal(i) - pencil.radius(i)) / pencil.mass[i]);
  return bound;
}

/// The size of a row of M⁻¹K, from a sample that hubs and penalties do not sway. It is positive.
inline double typical_row_norm(const Pencil& pencil) {
  constexpr Index samples = 257;
  constexpr double low = 0.05;  // Most rows of a thin body may be penalties.
  for (const double share : {low, 0.5, 1.0}) {
    const double size = sampled_quantile(pencil.size(), samples, share, [&](Index node) {
      return pencil.row_norm(node) / pencil.mass[node];
    });
    if (size > 0) return size;
  }
  return 1;
}

}  // namespace cheeger::detail
