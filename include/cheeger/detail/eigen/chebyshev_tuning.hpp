#pragma once

#include <cheeger/types.hpp>

namespace cheeger::detail {

/// The Chebyshev engine's constants. A gain is a natural logarithm, a rate is the gain of one
/// degree, and a round's reach is the degree on which its plan may count.
struct ChebyshevTuning {
  // The first filter.

  /// The gain of a zero eigenvalue over the noise. A wide block turns dependent sooner, and gets
  /// less.
  static constexpr double log_head_start = 6.5;
  static constexpr double head_start_decay = 1.3;
  static constexpr int most_first_degree = 20;
  /// Guards below this share of the bulk's bottom lie in a cluster that is set off from the rest.
  static constexpr double set_off = 0.75;

  // Planning a round.

  static constexpr int least_reach = 8;
  /// Within a cluster of this relative width the values hardly move, so a cutoff lasts.
  static constexpr double cluster_gap = 0.05;
  static constexpr int reach_in_cluster = 28;
  static constexpr int any_reach = 1000;
  /// A round that divides the shortfall by less is slow, and the next reaches twice as far.
  static constexpr double good_gain = 3;
  /// The top stays this share of the bound above any value seen.
  static constexpr double top_clearance = 1e-6;
  /// The gain beyond the need. A filter below the fast rate falls behind its plan, and a round more
  /// would cost several products.
  static constexpr double log_spare = 0.7;
  static constexpr double slow_log_spare = 1.3;
  static constexpr double fast_rate = 0.4;
  /// Without a gap, the error falls little faster than the residual does.
  static constexpr double gapless_power = 1.5;
  /// How much more a round may amplify the lowest vectors than the guards, which they would swamp.
  static constexpr double float_log_headroom = 11;
  static constexpr double double_log_headroom = 22;
  /// A pair below this shortfall is left as it is.
  static constexpr double done_shortfall = 0.8;
  /// One below both of these is accurate enough to be projected out of the others.
  static constexpr double set_aside_shortfall = 0.3;
  static constexpr double set_aside_residual = 1e-4;

  // Stopping.

  /// A filter is blunt if its cutoff lies this many times as far up as the guards, at a low rate.
  static constexpr double blunt_distance = 8;
  static constexpr double blunt_rate = 0.5;
  /// Residuals that stop falling below these shares of the norm have met rounding error.
  static constexpr double float_noise = 5e-5;
  static constexpr double double_noise = 1e-14;
  /// The rounds without a gain that are allowed: above the noise, and within it when nearly done.
  static constexpr int patience = 12;
  static constexpr int patience_at_noise = 2;
  static constexpr double nearly_done = 1.5;
  /// Below this share of the norm, each digit takes more products than multigrid's set-up and
  /// cycles.
  static constexpr double stiff_share = 0.004;

  // Widening.

  /// At a high degree, a block has no gap if its guards lie within these shares of their values,
  /// and of the filter's interval.
  static constexpr int high_degree = 40;
  static constexpr double no_gap = 0.02;
  static constexpr double no_gap_in_interval = 1e-4;
  /// The planned degree from which a block within a cluster tries to hold all of it. One that just
  /// fills a cache line pays most for trying.
  static constexpr Index degree_to_widen = 96;
  static constexpr Index degree_to_outgrow_line = 400;
  static constexpr Index degree_per_vector = 6;
};

}  // namespace cheeger::detail
