#pragma once

// How many clusters one component holds. Two kinds of evidence count: a jump in the eigenvalues
// that no smooth shape would give, and the number of eigenvalues that stand out from noise.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <cheeger/cluster/bethe_hessian.hpp>
#include <cheeger/cluster/piece.hpp>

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

/// The logarithm of λ_{k+1} / λ_k, less what a path would give; wide gaps below 1 add to it.
inline double jump_after(const Eigen::VectorXd& values, Index k, Index last) {
  // Values this far below the rest are all as good as zero.
  const double floor = 1e-4 * (values[last] - values[0]) + 1e-300;
  const double ratio = (values[k] - values[0] + floor) / (values[k - 1] - values[0] + floor);
  const double path = 2 * std::log(static_cast<double>(k) / static_cast<double>(k - 1));
  const double width = values[k - 1] < 0.5 ? std::min(values[k], 1.0) - values[k - 1] : 0;
  return std::log(ratio) - path + 2 * width;
}

/// Whether the gap after λ_k is far wider than those that follow it.
inline bool ends_a_group(const Eigen::VectorXd& values, Index k) {
  const Index following = std::min<Index>(3, values.size() - 1 - k);
  const double gap = values[k] - values[k - 1];
  return gap > 0.1 * std::min(values[k], std::abs(1 - values[k - 1])) &&
         gap * static_cast<double>(following) >= 2.5 * (values[k + following] - values[k]);
}

inline Index count_signals(const Context& context, const Piece& piece) {
  const Eigen::VectorXd& values = piece.modes().values;
  if (!piece.small_world() && !piece.regularized()) return values.size();
  // The semicircle is too coarse for sparse graphs, and a single hub can blind the Bethe Hessian.
  const Interval bulk = bulk_of(piece.pencil());
  Index clear =
      count_below(bulk.bottom - (piece.regularized() ? 0.15 : 0.07) * bulk.width(), values);
  // Many faint blocks widen the semicircle themselves, but leave a gap that chance never would.
  for (Index k = std::max<Index>(2, clear + 1); k + 3 < piece.solved(); ++k) {
    const double gap = values[k] - values[k - 1];
    if (gap > 4 * (values[k + 3] - values[k]) && 3 * gap > bulk.centre() - values[k - 1] &&
        100 * gap > bulk.width())
      clear = k;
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
  for (Index k = 2; k <= last; ++k) evidence.push_back(jump_after(values, k, last));
  const Index signals = count_signals(context, piece);

  // The finest level of structure counts for more, if it is set off from the noise.
  Index finest = signals <= last ? signals : 1;
  while (finest > 1 && !ends_a_group(values, finest)) finest = piece.regularized() ? 1 : finest - 1;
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
  structure.open = blocks_go_on || (signals > last && no_jump && !piece.regularized());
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

inline Structure weigh_choices(const Context& context, const Piece& piece) {
  Structure structure = find_structure(context, piece);
  if (structure.gradual) weigh_by_modularity(context, piece, structure);
  return structure;
}

/// Ranks the totals that come from changing one component's choice, within the range.
inline std::vector<Candidate> rank_candidates(const std::vector<Structure>& structures,
                                              KRange range) {
  Index total = 0;
  for (const Structure& structure : structures) total += structure.best();
  std::vector<double> doubts;  // Minus the score of each k in the range.
  for (int k = range.min; k <= range.max; ++k) {
    double score = 0;
    for (const Structure& structure : structures) {
      const Index own = structure.best() + k - total;
      if (own < 1 || own > std::ssize(structure.evidence)) continue;
      const double loss = structure.evidence[structure.best() - 1] - structure.evidence[own - 1];
      score = std::max(score, std::exp(-2 * loss));
    }
    doubts.push_back(-score);
  }
  const double sum = sum_of(doubts);
  if (sum == 0) return {{static_cast<int>(std::clamp<Index>(total, range.min, range.max)), 1}};
  std::vector<Candidate> candidates;
  for (const Index i : increasing_order(doubts)) {
    if (doubts[i] < 0) candidates.push_back({range.min + static_cast<int>(i), doubts[i] / sum});
  }
  return candidates;
}

}  // namespace cheeger::detail
