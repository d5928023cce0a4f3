#pragma once

// Clusters within one component.

#include <algorithm>
#include <span>
#include <utility>

#include <cheeger/detail/cluster/rounding.hpp>
#include <cheeger/detail/petsc/lowest_pairs.hpp>
#include <cheeger/detail/petsc/rounding.hpp>
#include <cheeger/detail/petsc/scores.hpp>

namespace cheeger::detail::petsc {

/// The eigenpairs for up to k clusters, to the accuracy that those need.
struct RoughSpectrum {
  double share;  ///< Of the mean degree, which was added to each degree.
  Eigenpairs pairs;
  double noise;  ///< Random edges would give eigenvalues from here up.

  RoughSpectrum(const LocalGraph& graph, Index k, double share,
                const cheeger::petsc::RunControl& run)
      : share(share) {
    // Any looser, and vectors of noise could pass before a weak cluster has grown out of the start.
    const Accuracy accuracy{.tolerance = 0.01, .measures_from_one = true};
    const ScaledLaplacian laplacian(graph, true, share * graph.mean_degree());
    pairs = lowest_pairs(laplacian, share > 0 ? k + fading_vectors + 1 : k, accuracy, run);
    // The semicircle law fails for meshes and near-trees, and a cut this narrow is worth having.
    constexpr double least_noise = 0.2;
    noise = std::max(least_noise, 1 - noise_radius(graph, laplacian.mass()));
  }

  [[nodiscard]] Labels labels(const LocalGraph& graph, int k, std::uint64_t seed) const {
    const std::span<const double> values(pairs.values.data(), pairs.values.size());
    const Buffer<double> weights = share > 0 ? fading_weights(values, k) : Buffer<double>(k, 1);
    const auto scales = Eigen::VectorXd::Map(weights.data(), std::ssize(weights));
    return round_rows(graph, pairs.vectors.leftCols(scales.size()) * scales.asDiagonal(), k, seed);
  }
};

/// Uneven degrees call for regularization, and hubs for more.
inline double first_regularization(const LocalGraph& graph) {
  const double spread = graph.nodes > 1 ? log_degree_deviation(graph) : 0;
  if (spread <= fringed_degree_spread) return 0;
  return std::max(usual_regularization, spread - spread_without_hubs);
}

/// Whether a cluster is small, and thin beside the rest, as a dangling tree is.
inline bool has_fringe(const LocalGraph& graph, const Labels& labels, int k) {
  constexpr double thin_degree = 4;  // Twice a tree's, since its cluster takes in nodes near it.
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(k, 2);
  for (Index i = 0; i < graph.own; ++i) {
    sums(labels[i], 0) += 1;
    sums(labels[i], 1) += static_cast<double>(graph.rows.row_size(i));
  }
  graph.ranks.reduce(sums, MPI_SUM);
  const auto nodes = sums.col(0);
  const auto entries = sums.col(1);
  const double thin = std::min(thin_degree, entries.sum() / nodes.sum());
  return (entries * small_ratio < entries.mean() && entries < thin * nodes).any();
}

/// k clusters. While a fringe takes one, more regularization lifts it up the spectrum (Zhang and
/// Rohe, 2018). `spectrum` becomes that of the answer with the best modularity.
inline Labels clusters_without_fringe(const LocalGraph& graph, int k, RoughSpectrum& spectrum,
                                      const cheeger::petsc::RunControl& run) {
  // A share lifts a tree by about itself. Far more would hide a mesh's shape, and 1 is enough for
  // any network (Qin and Rohe, 2013).
  constexpr double lift_over_last_value = 10;
  constexpr int most_attempts = 3;
  Labels best = spectrum.labels(graph, k, run.seed);
  Labels last = best;
  double share = spectrum.share;
  double last_value = spectrum.pairs.values[k - 1];
  for (int attempt = 0; attempt < most_attempts && share < 1 && has_fringe(graph, last, k);
       ++attempt) {
    share = std::min(1.0, lift_over_last_value * last_value);
    RoughSpectrum lifted(graph, k, share, run);
    last_value = lifted.pairs.values[k - 1];
    last = lifted.labels(graph, k, run.seed);
    if (scores_of(graph, last, k).modularity <= scores_of(graph, best, k).modularity) continue;
    best = last;
    spectrum = std::move(lifted);
  }
  return best;
}

}  // namespace cheeger::detail::petsc
