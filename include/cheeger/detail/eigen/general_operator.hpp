#pragma once

// Symmetric problems that are no graph's: a caller's matrix-free product, and the Chebyshev
// engine's set-up where nothing is known of the spectrum.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include <cheeger/detail/eigen/lowest_pairs.hpp>

namespace cheeger::detail {

/// A caller's product, divided by `scale()` to bring its size near 1. It takes no shifts.
class MatrixFreeOperator final : public Operator {
 public:
  MatrixFreeOperator(const Context& context, Index size, BlockFunction multiply)
      : multiply_(std::move(multiply)),
        ones_(size, 1),
        block_ones_(context, ones_, Precision::full) {
    Vectors noise(size, 2, Precision::full);
    fill_start(context, ones_, 0, 0, 1, noise);
    const Eigen::MatrixXd x = noise.left_columns(2);
    const Eigen::MatrixXd y = times(x);
    const double largest = std::max(largest_in_column(y, 0), largest_in_column(y, 1));
    if (largest > 0) scale_ = largest;
    const Eigen::MatrixXd form = product(context, transposed(x), y);
    require(
        std::abs(form(0, 1) - form(1, 0)) / scale_ <= 1e-6 * std::sqrt(static_cast<double>(size)),
        "the operator is not symmetric");
  }

  [[nodiscard]] std::span<const double> mass() const override { return ones_; }
  [[nodiscard]] const Numbers& block_mass() const override { return block_ones_; }
  [[nodiscard]] double scale() const { return scale_; }

  void apply(const Context& context, const Step& step, const Vectors& x,
             Vectors& out) const override {
    const Eigen::MatrixXd image = times(x.left_columns(x.width()));
    parallel_for(context, size(), x.grain(), [&](Index i) {
      for (Index c = 0; c < x.width(); ++c) {
        const double other = step.z == nullptr ? 0 : step.other * step.z->at(i, c);
        out.set(i, c, step.product * (image(i, c) / scale_) + step.own * x.at(i, c) + other);
      }
    });
  }

 private:
  [[nodiscard]] Eigen::MatrixXd times(const Eigen::MatrixXd& x) const {
    Eigen::MatrixXd image = multiply_(x);
    require(image.rows() == x.rows() && image.cols() == x.cols(), "the operator turned a ",
            x.rows(), " x ", x.cols(), " block into a ", image.rows(), " x ", image.cols(), " one");
    require(is_finite(image), "the operator returned NaN or infinity");
    return image;
  }

  BlockFunction multiply_;
  Buffer<double> ones_;
  Numbers block_ones_;
  double scale_ = 1;
};

/// An interval around the spectrum: the extreme values of a short Lanczos run, each moved out by
/// the last off-diagonal entry (Zhou and Li, 2011). The narrowest block serves as one long vector.
inline Interval spectrum_interval(const Context& context, const Operator& op) {
  constexpr Index most_steps = 24;
  Vectors current(op.size(), 1, Precision::full);
  Vectors next({}, op.size(), 1, Precision::full);
  const Index length = op.size() * current.width();
  const auto normalize = [&](Vectors& block) {
    auto* const x = block.row<double>(0);
    const double norm = std::sqrt(inner_product(length, x, x));
    for (Index i = 0; norm > 0 && i < length; ++i) x[i] /= norm;
    return norm;
  };
  fill_start(context, op.mass(), 0, 0, 2, current);
  normalize(current);
  Eigen::MatrixXd tridiagonal = Eigen::MatrixXd::Zero(most_steps + 1, most_steps);
  double beta = 0;
  Index steps = 0;
  do {
    op.apply(context, {.other = -beta, .z = &next}, current, next);
    const double alpha = inner_product(length, current.row<double>(0), next.row<double>(0));
    add_times(length, -alpha, current.row<double>(0), next.row<double>(0));
    tridiagonal(steps, steps) = alpha;
    beta = tridiagonal(steps + 1, steps) = normalize(next);
    std::swap(current, next);
  } while (++steps < most_steps && beta > 0);
  const DensePairs pairs =
      dense_eigenpairs(context, part_of(tridiagonal, 0, 0, steps, steps), steps);
  return {pairs.values[0] - beta, pairs.values[steps - 1] + beta};
}

inline void solve_densely(const Context& context, const Operator& op, LowestPairs& pairs) {
  const Index n = op.size();
  require_dense_memory(n);
  Vectors images(n, n, Precision::full);
  op.apply(context, {}, {Eigen::MatrixXd::Identity(n, n), n, n, Precision::full}, images);
  const Index width = pairs.vectors.width();
  pairs.vectors = {dense_eigenpairs(context, images.left_columns(n), std::min(n, width)).vectors, n,
                   width, Precision::full};
  images = pairs.vectors.with_rows(n);
  rayleigh_ritz(context, op, 0, pairs, images);
  pairs.errors = pairs.residuals;
}

inline void solve_by_filter(const Context& context, const Operator& op, const EigenRequest& request,
                            LowestPairs& pairs) {
  start_from_guesses(context, op.mass(), 0, request, pairs.vectors);
  const Interval interval = spectrum_interval(context, op);
  Outcome outcome = Outcome::too_narrow;
  while (outcome == Outcome::too_narrow) {
    const Goal goal{.policy = exact_policy,
                    .count = request.count,
                    .null_vectors = 0,
                    .tolerance = request.tolerance,
                    .top = std::max({-interval.bottom, interval.top, 1e-3}),
                    .error_floor = 2e-14,
                    .max_iterations = request.max_iterations,
                    .may_widen = may_widen(op.size(), request.count, pairs.vectors.width())};
    outcome = ChebyshevEngine(context, op, goal,
                              request.start.size() > 0 ? Origin::guesses : Origin::noise, pairs)
                  .run(interval.top);
    if (outcome == Outcome::too_narrow) widen(context, op.mass(), pairs.vectors);
  }
  pairs.converged = outcome == Outcome::converged;
  pairs.engine = Engine::chebyshev;
}

/// The lowest pairs of `scale` times an operator with M = I.
inline Eigenpairs general_eigenpairs(const Context& context, const Operator& op, double scale,
                                     const EigenRequest& request) {
  require(
      request.engine != Engine::multilevel,
      "the multilevel engine needs a graph's D - A, plus at most a diagonal that is not negative");
  const Index k = request.count;
  const Index width = exact_policy.width_for(k);
  require_block_memory(op.size(), width, Precision::full, 6);
  LowestPairs pairs;
  pairs.vectors = {op.size(), width, Precision::full};
  if (is_small_for(op.size(), width, request.engine)) {
    solve_densely(context, op, pairs);
  } else {
    solve_by_filter(context, op, request, pairs);
  }
  require(pairs.columns() >= k, "the operator is not linear");
  Eigenpairs result{pairs.values,    pairs.vectors.left_columns(k),
                    pairs.residuals, pairs.errors,
                    pairs.converged, pairs.iterations,
                    pairs.engine};
  for (Eigen::VectorXd* column : {&result.values, &result.residuals, &result.errors}) {
    *column = Eigen::VectorXd(column->head(k));
    *column *= scale;
  }
  fix_signs(context, result.vectors);
  return result;
}

}  // namespace cheeger::detail
