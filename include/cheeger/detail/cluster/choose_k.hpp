#pragma once

// How many clusters one component holds. Two kinds of evidence count: a jump in the eigenvalues
// that no smooth shape would give, and the number of eigenvalues that stand out from noise.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <cheeger/detail/cluster/bethe_hessian.hpp>
#include <cheeger/detail/cluster/piece.hpp>

namespace cheeger::detail {

struct Structure {
  /// `evidence[k − 1]` speaks for k clusters, on a logarithmic scale.
  std::vector<double> evidence;
  /// How many modes are more than noise. In a mesh all are, though it has no clusters.
  Index signals = 1;
  /// A network whose signals fade into the noise without a gap.
  bool gradual = false;
  /// Whether more modes could show clusters that these do not.
  bool open = false;

  [[nodiscard]] Index best() const { return place_of_largest(evidence) + 1; }
};

/// The most clusters that a first, cheaper solve looks for.
inline Index first_search(KRange range) {
  return std::min<Index>(range.max, std::max<Index>(24, 2 * Index{range.min}));
}

/// What the jump from λ_k to λ_{k+1} must reach to count for more than one cluster.
inline constexpr double clear_jump = 0.7;

/// From λ_k, `below`, to λ_{k+1}, `above`: the logarithm of their ratio, less what a path would
/// give. Wide gaps below 1 add to it. Both count from λ₁, `first`, and under `floor` are as good as
/// equal to it.
inline double jump_after(Index k, double below, double above, double first, double floor) {
  const double path = 2 * std::log(static_cast<double>(k) / static_cast<double>(k - 1));
  const double width = below < 0.5 ? std::min(above, 1.0) - below : 0;
  const auto height = [&](double value) { return std::max(value - first, 0.0) + floor; };
  return std::log(height(above) / height(below)) - path + 2 * width;
}

/// Where the eigenvalues of a random graph with the piece's degrees would lie.
struct Noise {
  Interval bulk;
  double margin;  ///< How far chance may carry one past the lower edge.
  bool sharp;     ///< The edge is, in a large graph of high and even degrees.
};

inline Noise noise_of(const Context& context, const Piece& piece) {
  const Csr& graph = piece.graph();
  const Interval bulk = bulk_of(piece.pencil());
  const double blurred = piece.regularized() ? 0.15 : 0.07;
  const double share = piece.regularized() || graph.weighted()
                           ? blurred
                           : std::pow(graph.nodes(), -2.0 / 3) + 1 / mean_degree(graph) +
                                 2 * (hubness(context, graph) - 1);
  return {bulk, std::min(share, blurred) * bulk.width(), share < blurred};
}

/// Whether the gap after λ_k is far wider than those that follow it.
inline bool ends_a_group(const Eigen::VectorXd& values, Index k, const Noise& noise) {
  const Index following = std::min<Index>(3, values.size() - 1 - k);
  const double gap = values[k] - values[k - 1];
  return (gap > 0.1 * std::min(values[k], std::abs(1 - values[k - 1])) ||
          (noise.sharp && gap > noise.margin)) &&
         gap * static_cast<double>(following) >= 2.5 * (values[k + following] - values[k]);
}

inline Index count_signals(const Context& context, const Piece& piece, const Noise& noise) {
  const Eigen::VectorXd& values = piece.modes().values;
  if (!piece.small_world() && !piece.regularized()) return values.size();
  // The semicircle is too coarse for sparse graphs, and a single hub can blind the Bethe Hessian.
  const Interval& bulk = noise.bulk;
  Index clear = count_below(bulk.bottom - noise.margin, values);
  // Many faint blocks widen the semicircle themselves, but leave a gap that chance never would.
  // Gaps deep inside it come from a graph's symmetries.
  const Index near_edge = count_below(bulk.bottom + 0.15 * bulk.width(), values);
  for (Index k = std::max<Index>(2, clear + 1); k <= near_edge && k + 3 < piece.solved(); ++k) {
    const double gap = values[k] - values[k - 1];
    const bool wide = noise.sharp
                          ? gap > noise.margin
                          : 3 * gap > bulk.centre() - values[k - 1] && 100 * gap > bulk.width();
    if (wide && gap > 4 * (values[k + 3] - values[k])) clear = k;
  }
  return std::max(
      clear, piece.regularized() ? bethe_hessian_count(context, piece.graph(), piece.modes()) : 1);
}

/// The evidence for each k below the number of modes that were solved.
inline Structure find_structure(const Context& context, const Piece& piece) {
  const Eigen::VectorXd& values = piece.modes().values;
  const Index last = piece.solved() - 1;
  Structure structure{{clear_jump}};
  if (last < 2) return structure;
  std::vector<double>& evidence = structure.evidence;
  const double floor = 1e-4 * (values[last] - values[0]) + 1e-300;
  for (Index k = 2; k <= last; ++k)
    evidence.push_back(jump_after(k, values[k - 1], values[k], values[0], floor));
  const Noise noise = noise_of(context, piece);
  const Index signals = count_signals(context, piece, noise);

  // The finest level of structure counts for more, if it is set off from the noise.
  Index finest = signals <= last ? signals : 1;
  while (finest > 1 && !ends_a_group(values, finest, noise))
    finest = piece.regularized() ? 1 : finest - 1;
  if (finest > 1) evidence[finest - 1] = std::max(evidence[finest - 1], clear_jump) + 1.5;
  if (signals == 1 && piece.regularized()) evidence[0] += 1.5;
  // Many equal blocks put their values close together, where a network's rise steadily.
  const bool blocks_go_on =
      signals > last && piece.small_world() && values[last] - values[1] < values[1] - values[0];
  const bool no_jump = structure.best() == 1;
  structure.gradual =
      signals > 1 && finest == 1 &&
      (piece.regularized() ? signals <= last || no_jump
                           : no_jump && piece.small_world() && (signals <= last || blocks_go_on));
  // By now, noise would have led several times this far into the semicircle.
  const double depth =
      std::pow(static_cast<double>(last) / static_cast<double>(piece.size()), 2.0 / 3) / 4;
  const bool edge_is_crowded = noise.sharp && finest == 1 && piece.small_world() &&
                               values[last] < noise.bulk.bottom + depth * noise.bulk.width();
  structure.open =
      blocks_go_on || edge_is_crowded || (signals > last && no_jump && !piece.regularized());
  structure.signals = std::max(signals, structure.best());
  return structure;
}

/// Where the spectrum marks no k, rounds the one embedding for several. The evidence is their
/// modularity, less a small price for each cluster.
inline void weigh_by_modularity(const Context& context, const Piece& piece, Structure& structure) {
  const Index most =
      std::min(structure.signals + (piece.regularized() ? 0 : 2), std::ssize(structure.evidence));
  std::fill(structure.evidence.begin(), structure.evidence.end(),
            -std::numeric_limits<double>::infinity());
  for (Index k = 2; k <= most; k += k + 3 > most ? 1 : std::min(1 + k / 8, most - k)) {
    const auto clusters = static_cast<int>(k);
    const Labels labels =
        round_and_refine(context, piece.graph(), piece.rows(context, clusters, {}), clusters, {},
                         piece.regularized());
    const double modularity = modularity_from(cluster_sums(context, piece.graph(), labels, k));
    structure.evidence[k - 1] = 50 * (modularity - 0.002 * static_cast<double>(k));
  }
  structure.open = structure.open || (structure.signals > most && 6 * structure.best() >= 5 * most);
}

/// Whether k-means explains half of the embedding's scatter. A shape of d dimensions, such as a
/// hypercube, has a gap after d + 1 eigenvalues too, but its rows spread evenly.
inline bool rows_gather(const Context& context, const Piece& piece, Index k) {
  const Block<float> rows = piece.rows(context, static_cast<int>(k), {});
  const Context quiet = without_progress(context);
  return 2 * find_clusters(quiet, rows, k, {}).inertia() <
         find_clusters(quiet, rows, 1, {}).inertia();
}

inline Structure weigh_choices(const Context& context, const Piece& piece) {
  Structure structure = find_structure(context, piece);
  if (structure.gradual) {
    weigh_by_modularity(context, piece, structure);
  } else if (const Index k = structure.best();
             k > 2 && !piece.regularized() && !rows_gather(context, piece, k)) {
    structure.evidence[k - 1] = 0;
  }
  return structure;
}

/// Ranks the totals that come from changing one component's choice, within the range.
inline std::vector<Candidate> rank_candidates(const std::vector<Structure>& structures,
                                              KRange range) {
  Index total = 0;
  for (const Structure& structure : structures) total += structure.best();
  std::vector<double> scores;
  for (int k = range.min; k <= range.max; ++k) {
    double score = 0;
    for (const Structure& structure : structures) {
      const Index own = structure.best() + k - total;
      if (own < 1 || own > std::ssize(structure.evidence)) continue;
      const double loss = structure.evidence[structure.best() - 1] - structure.evidence[own - 1];
      score = std::max(score, std::exp(-2 * loss));
    }
    scores.push_back(score);
  }
  const double sum = sum_of(scores);
  if (sum == 0) return {{static_cast<int>(std::clamp<Index>(total, range.min, range.max)), 1}};
  std::vector<Candidate> candidates;
  for (const Index i : decreasing_order(scores)) {
    if (scores[i] > 0) candidates.push_back({range.min + static_cast<int>(i), scores[i] / sum});
  }
  return candidates;
}

}  // namespace cheeger::detail
