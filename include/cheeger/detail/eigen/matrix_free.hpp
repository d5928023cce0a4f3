#pragma once

// The lowest eigenpairs of a caller's product, which is never stored.

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <cheeger/detail/eigen/general_driver.hpp>

namespace cheeger::detail {

inline Eigen::MatrixXd checked_product(const BlockFunction& function, const Eigen::MatrixXd& x,
                                       const char* name) {
  Eigen::MatrixXd image = function(x);
  require(image.rows() == x.rows() && image.cols() == x.cols(), "the ", name, " turned a ",
          x.rows(), " x ", x.cols(), " block into a ", image.rows(), " x ", image.cols(), " one");
  require(is_finite(image), "the ", name, " returned NaN or infinity");
  return image;
}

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
    const Eigen::MatrixXd form = product(context, x.transpose(), y);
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
    return checked_product(multiply_, x, "operator");
  }

  BlockFunction multiply_;
  Buffer<double> ones_;
  Numbers block_ones_;
  double scale_ = 1;
};

/// A caller's preconditioner, which takes the residuals themselves.
inline Preconditioner as_preconditioner(const BlockFunction& function,
                                        std::span<const double> mass) {
  return [&function, mass](Vectors& block, Vectors& /*scratch*/) {
    Eigen::MatrixXd residuals = block.left_columns(block.width());
    for (Index e = 0; e < residuals.size(); ++e) residuals.data()[e] *= mass[e % block.rows()];
    Eigen::MatrixXd directions = checked_product(function, residuals, "preconditioner");
    const double largest = largest_size({directions.data(), directions.data() + directions.size()});
    if (largest > 0) directions *= 1 / largest;
    block = {directions, block.rows(), block.width(), block.precision()};
  };
}

inline Eigenpairs function_eigenpairs(const Context& context, Index size,
                                      const BlockFunction& multiply, Index k,
                                      const EigenOptions& options) {
  const EigenRequest request = checked_request(k, size, options);
  require_node_count(size);
  require(request.engine != Engine::multilevel && request.engine != Engine::shift_invert,
          "the multilevel and shift_invert engines need a stored matrix");
  const MatrixFreeOperator op(context, size, multiply);
  GeneralDriver driver(context, op, request);
  const double floor = driver.goal().least_error();
  const Outcome outcome =
      driver.is_small() ? driver.solve_densely()
      : request.engine == Engine::preconditioned
          ? driver.precondition(as_preconditioner(options.preconditioner, op.mass()))
          : driver.filter(false);
  Eigenpairs pairs = wanted_pairs(context, std::move(driver).finished(outcome), k);
  for (double& error : pairs.errors) error = std::max(error, floor);
  scale_values(op.scale(), pairs);
  return pairs;
}

}  // namespace cheeger::detail
