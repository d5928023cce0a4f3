#pragma once

#include <cmath>
#include <vector>

#include <cheeger/detail/petsc/local_graph.hpp>

namespace cheeger::detail::petsc {

/// M^-½ (D + τ − A) M^-½ for a connected graph, where M is D + τ or the identity.
class ScaledLaplacian {
 public:
  ScaledLaplacian(const LocalGraph& graph, bool normalized, double tau = 0)
      : graph_(graph), normalized_(normalized), tau_(tau), mass_(Eigen::VectorXd::Ones(graph.own)) {
    if (normalized && graph.nodes > 1) mass_ = graph.degrees().array() + tau;
    top_ = normalized ? 2 : 2 * graph.ranks.max(graph.degrees().lpNorm<Eigen::Infinity>());
  }

  [[nodiscard]] const LocalGraph& graph() const { return graph_; }
  [[nodiscard]] const Eigen::VectorXd& mass() const { return mass_; }
  [[nodiscard]] bool is_singular() const { return tau_ == 0; }

  /// No eigenvalue is larger.
  [[nodiscard]] double top() const { return top_; }

  /// Rounding may leave a residual of this size.
  [[nodiscard]] double resolution() const {
    constexpr double share = 1e-13;
    return share * top_;
  }

  [[nodiscard]] double mean_diagonal() const { return normalized_ ? 1 : graph_.mean_degree(); }

  /// M^½ 1 at unit length: the null vector if τ is 0.
  [[nodiscard]] Eigen::VectorXd smoothest() const {
    return mass_.cwiseSqrt() / std::sqrt(graph_.ranks.sum(mass_.sum()));
  }

  [[nodiscard]] OwnedMat matrix() const {
    const std::vector<double> scales = graph_.with_ghosts(mass_.cwiseSqrt().cwiseInverse().eval());
    const auto row = [&](Index i, const auto& add) {
      graph_.rows.for_each_neighbour(i, [&](Node v, double weight) {
        add(graph_.global(v), -weight * (scales[i] * scales[v]));
      });
      add(graph_.first + i, normalized_ ? 1 : graph_.rows.degrees[i] + tau_);
    };
    OwnedMat matrix = matrix_from_rows(graph_.ranks.comm(), graph_.first, graph_.own, row);
    // Without these, or after a shift, SLEPc would multiply by the transpose as well.
    for (const MatOption fact : {MAT_SPD, MAT_HERMITIAN, MAT_SYMMETRY_ETERNAL, MAT_SPD_ETERNAL})
      check(MatSetOption(matrix, fact, PETSC_TRUE));
    return matrix;
  }

  struct Quotient {
    double value;
    double residual;
  };

  /// The Rayleigh quotient of a unit vector, summed over edges so that nothing cancels.
  [[nodiscard]] Quotient quotient(const Eigen::VectorXd& vector) const {
    const Eigen::VectorXd roots = mass_.cwiseSqrt();
    const std::vector<double> x = graph_.with_ghosts(vector.cwiseQuotient(roots).eval());
    Eigen::VectorXd product(graph_.own);
    double energy = 0;
    for (Index i = 0; i < graph_.own; ++i) {
      double flow = tau_ * x[i];
      energy += flow * x[i];
      graph_.rows.for_each_neighbour(i, [&](Node v, double weight) {
        flow += weight * (x[i] - x[v]);
        energy += weight * (x[i] - x[v]) * (x[i] - x[v]) / 2;
      });
      product[i] = flow / roots[i];
    }
    const double value = graph_.ranks.sum(energy);
    return {value, std::sqrt(graph_.ranks.sum((product - value * vector).squaredNorm()))};
  }

 private:
  const LocalGraph& graph_;
  bool normalized_;
  double tau_;
  Eigen::VectorXd mass_;
  double top_;
};

}  // namespace cheeger::detail::petsc
