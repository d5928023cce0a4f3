#pragma once

// The two kinds of solve. They run the same engines, and differ in these choices alone.

#include <algorithm>

#include <cheeger/detail/core/block.hpp>

namespace cheeger::detail {

/// A rough solve may miss a value that lies within this share of one that it found.
inline constexpr double rough_blind_spot = 0.05;

struct Policy {
  /// The block holds one guard vector for each so many wanted pairs.
  Index pairs_per_guard;
  /// How near to a found value, relative to it, a missed one may lie.
  double blind_spot;
  /// The logarithm of how far above the noise a missed vector would have been amplified.
  double search_margin;
  /// Values below this share of the last wanted one need no digits of their own.
  double negligible_share;
  /// The work, for each entry of the matrix, that a smoothed prolongator may cost.
  double smoothing_budget;
  /// Errors count against a value's distance from the bulk of the spectrum, where that is less.
  bool measures_from_bulk;
  /// Stops on evidence and not on estimates: the first guard is known to lie above the wanted
  /// values, filters reach up to a proven bound, and residuals are those of the vectors returned.
  bool verifies;
  /// The vectors that it returns are orthonormal in double.
  bool ends_in_double;

  /// The width of the block for `count` pairs.
  [[nodiscard]] Index width_for(Index count) const {
    return block_width(count + std::max<Index>(2, count / pairs_per_guard));
  }
};

/// For an embedding, where a few percent in the values no longer change the clusters.
inline constexpr Policy rough_policy{.pairs_per_guard = 32,
                                     .blind_spot = rough_blind_spot,
                                     .search_margin = 0,
                                     .negligible_share = 1e-3,
                                     .smoothing_budget = 0.6,
                                     .measures_from_bulk = true,
                                     .verifies = false,
                                     .ends_in_double = false};

/// For eigenvalues in their own right.
inline constexpr Policy exact_policy{.pairs_per_guard = 5,
                                     .blind_spot = 0,
                                     .search_margin = 2,
                                     .negligible_share = 0,
                                     .smoothing_budget = 1.8,
                                     .measures_from_bulk = false,
                                     .verifies = true,
                                     .ends_in_double = true};

}  // namespace cheeger::detail
