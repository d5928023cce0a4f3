#pragma once

// LOBPCG for any operator, mass and preconditioner. Nothing is known of how good that is, so the
// errors come from the residuals alone.

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include <cheeger/detail/eigen/lobpcg.hpp>

namespace cheeger::detail {

/// Replaces diag(M)⁻¹r, in its first block, by about (K + σM)⁻¹r. The second is scratch space.
using Preconditioner = std::function<void(Vectors&, Vectors&)>;

class OperatorLobpcg final : public Lobpcg {
 public:
  OperatorLobpcg(const Context& context, const Operator& op, Preconditioner preconditioner,
                 Subspace& subspace)
      : Lobpcg(context, op.size(), subspace), op_(op), preconditioner_(std::move(preconditioner)) {
    restart();
  }

  void restart() override {
    forget_change();
    rayleigh_ritz(context_, op_, 0, subspace_, scratch_);
  }

  void precondition(Index probe_from) override {
    Vectors& residuals = directions_;
    op_.apply(context_, {}, x_, residuals);
    const Vectors& mass_images = op_.mass_image(context_, x_, storage_);
    own_ = project(context_, op_, x_, residuals, &mass_images);
    Eigen::VectorXd& values = subspace_.values;
    for (Index i = 0; i < values.size(); ++i) values[i] = own_[0](i, i) / own_[1](i, i);
    const Eigen::VectorXd minus_values = -1.0 * values;
    subspace_.residuals = sum_over_rows(context_, x_, width_, [&](Chunk chunk, double* sums) {
      add_scaled_columns(chunk, mass_images, minus_values, 1, residuals);
      add_column_dots(chunk, residuals, residuals, op_.block_mass(), sums);
    });
    for (double& residual : subspace_.residuals) residual = std::sqrt(residual);
    add_probes(probe_from, op_.mass(), op_.mass());
    preconditioner_(residuals, scratch_);
  }

 private:
  Eigen::VectorXd measure(const Goal& goal) override {
    subspace_.errors = ritz_errors(subspace_, goal);
    // Roughness swells a residual, so a value's last fall says better how far it may yet go.
    constexpr double safety = 3;
    const Eigen::VectorXd& values = subspace_.values;
    Eigen::VectorXd radii = subspace_.residuals;
    for (Index i = 0; i < earlier_values_.size(); ++i) {
      const double fall = std::abs(earlier_values_[i] - values[i]);
      radii[i] = std::min(radii[i], std::sqrt(safety * fall * (values[width_ - 1] - values[0])));
    }
    earlier_values_ = values;
    return radii;
  }

  [[nodiscard]] RitzPairs small_problem(const Eigen::MatrixXd& stiffness,
                                        const Eigen::MatrixXd& mass,
                                        double max_amplification) const override {
    return ritz_pairs(context_, stiffness, mass, 0, width_, max_amplification);
  }

  std::vector<Eigen::MatrixXd> project_directions() override {
    op_.apply(context_, {}, directions_, scratch_);
    const Vectors& mass_images = op_.mass_image(context_, directions_, storage_);
    return sum_grams(context_, x_, 2 * parts(), [&](Chunk chunk, double* sums) {
      add_projections(chunk, scratch_, op_.block_mass(), mass_images, op_.block_mass(), sums);
    });
  }

  const Operator& op_;
  Preconditioner preconditioner_;
  Vectors storage_;
  Eigen::VectorXd earlier_values_;
};

}  // namespace cheeger::detail
