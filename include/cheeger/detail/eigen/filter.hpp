#pragma once

#include <algorithm>
#include <cmath>

#include <cheeger/detail/eigen/operator.hpp>

namespace cheeger::detail {

/// The Chebyshev polynomial that damps the interval from `cutoff` to `top`. It is T_degree(t), for
/// t = (centre − M⁻¹K) / radius.
struct Filter {
  double cutoff;
  double top;
  int degree = 1;

  [[nodiscard]] double centre() const { return (top + cutoff) / 2; }
  [[nodiscard]] double radius() const { return (top - cutoff) / 2; }
  [[nodiscard]] double t(double value) const { return (centre() - value) / radius(); }

  /// The logarithm of what each degree multiplies an eigenvector of this value by.
  [[nodiscard]] double rate(double value) const { return std::acosh(std::max(1.0, t(value))); }

  [[nodiscard]] double log_gain(double value) const {
    return std::max(0.0, degree * rate(value) - std::log(2.0));
  }

  /// The degree that gains e^log_gain at a value.
  [[nodiscard]] int degree_for(double log_gain, double value) const {
    constexpr double most = 3000;
    return static_cast<int>(std::clamp(std::ceil(log_gain / rate(value)), 1.0, most));
  }

  /// T_j = 2 t T_{j−1} − T_{j−2}, and T_1 = t T_0. `older` holds T_{j−2}.
  [[nodiscard]] Step step_to(int j, const Vectors* older = nullptr) const {
    const double factor = j == 1 ? 1 : 2;
    return {.product = -factor / radius(), .own = factor * t(0), .other = 1 - factor, .z = older};
  }
};

}  // namespace cheeger::detail
