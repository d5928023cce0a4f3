#pragma once

// The tridiagonal matrix T of a Lanczos recurrence. Each question about it is answered from the
// pivots of T − λ, in time linear in the steps.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <cheeger/types.hpp>

namespace cheeger::detail {

class LanczosMatrix {
 public:
  /// `coupling` joins the new row to the one that will follow.
  void append(double diagonal, double coupling) {
    diagonal_.push_back(diagonal);
    couplings_.push_back(coupling);
  }

  [[nodiscard]] Index size() const { return std::ssize(diagonal_); }

  /// The eigenvalue with `rank` others below it, by bisection from 0 to `top`.
  [[nodiscard]] double value(Index rank, double top) const {
    constexpr int halvings = 50;
    double low = 0;
    for (int i = 0; i < halvings; ++i) {
      const double middle = (low + top) / 2;
      const std::vector<double> pivot = pivots(middle);
      const auto below = std::count_if(pivot.begin(), pivot.end(), [](double d) { return d < 0; });
      (below > rank ? top : low) = middle;
    }
    return low;
  }

  /// The unit eigenvector of a value, by inverse iteration.
  [[nodiscard]] std::vector<double> vector(double value) const {
    const std::vector<double> pivot = pivots(value);
    std::vector<double> x(size(), 0);
    x[0] = 1;
    for (int pass = 0; pass < 2; ++pass) {
      for (Index j = 1; j < size(); ++j) x[j] -= couplings_[j - 1] / pivot[j - 1] * x[j - 1];
      x.back() /= pivot.back();
      for (Index j = size() - 2; j >= 0; --j) x[j] = (x[j] - couplings_[j] * x[j + 1]) / pivot[j];
      const double length = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
      for (double& entry : x) entry /= length;
    }
    return x;
  }

  /// The most of its squared length that the start can have on eigenvectors up to `bound`, which
  /// lies below T's values: the Christoffel function of the Lanczos polynomials. It needs no gap.
  [[nodiscard]] double weight_below(double bound) const {
    constexpr double plenty = 1e50;
    const std::vector<double> pivot = pivots(bound);
    double polynomial = 1;
    double squares = 1;
    for (Index j = 0; j < size() && squares < plenty; ++j) {
      if (couplings_[j] * plenty <= pivot[j]) return 0;
      polynomial *= pivot[j] / couplings_[j];
      squares += polynomial * polynomial;
    }
    return 1 / squares;
  }

 private:
  [[nodiscard]] std::vector<double> pivots(double shift) const {
    const double tiny = 1e-30 * diagonal_[0];
    std::vector<double> pivot(size());
    for (Index j = 0; j < size(); ++j) {
      pivot[j] = diagonal_[j] - shift;
      if (j > 0) pivot[j] -= couplings_[j - 1] * couplings_[j - 1] / pivot[j - 1];
      if (pivot[j] == 0) pivot[j] = tiny;
    }
    return pivot;
  }

  std::vector<double> diagonal_;
  std::vector<double> couplings_;
};

}  // namespace cheeger::detail
