#pragma once

// How far an answer can be trusted.

#include <cmath>
#include <optional>

#include <cheeger/cluster.hpp>

namespace cheeger::detail {

/// Whether λ_{k+1} stands off from λ_k by twice what a path gives, which has no clusters, or by a
/// wide step well below the bulk of the spectrum.
inline bool has_wide_gap(const Clustering& result, int k) {
  constexpr double wide_step = 0.08;
  constexpr double wide_share = 0.2;
  constexpr double bulk = 0.6;
  if (k < 2 || result.eigenvalues.size() <= k) return false;
  const double below = result.eigenvalues[k - 1] - result.eigenvalues[0];
  const double along_path = std::pow(k / (k - 1.0), 2);
  return result.eigengap > (2 * along_path - 1) * below ||
         (result.eigengap > wide_step && result.eigengap > wide_share * below && below < bulk);
}

/// What the hierarchy says of an answer.
struct Grounds {
  std::optional<bool> has_structure = {};  ///< Unset if it was not tested.
  bool is_clear_level = false;
  bool from_points = false;
};

inline Verdict verdict_of(const Clustering& result, const Grounds& grounds) {
  constexpr double firm = 0.7;
  constexpr double little_cut = 0.9;
  constexpr double near_chance = 0.1;
  if (result.k == 1) return Verdict::none;
  if (result.edge_cut == 0) return Verdict::separate;
  if (result.stability.value_or(1) < firm) return Verdict::unstable;
  const bool gap = has_wide_gap(result, result.k);
  if (grounds.has_structure.value_or(gap))
    return !result.ambiguous && (gap || grounds.is_clear_level) ? Verdict::clear : Verdict::loose;
  // A neighbour graph has cheap cuts whatever the points are.
  if (!grounds.from_points && result.coverage > little_cut) return Verdict::good_cuts;
  return grounds.has_structure || result.modularity < near_chance ? Verdict::weak : Verdict::loose;
}

}  // namespace cheeger::detail
