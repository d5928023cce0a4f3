#pragma once

#include <span>

#include <cheeger/detail/eigen/vector_algebra.hpp>

namespace cheeger::detail {

/// out = product · S⁻¹ (K x − M x diag(shifts)) + own · x + other · z, where S = diag(M) unless the
/// operator says otherwise. One pass serves a residual, a smoothing sweep or a recurrence.
struct Step {
  double product = 1;
  double own = 0;
  double other = 0;
  const Vectors* z = nullptr;           ///< May be `out`.
  std::span<const double> shifts = {};  ///< One for each column, or none.
};

/// What the engines see of a problem K x = λ M x.
class Operator {
 public:
  virtual ~Operator() = default;

  /// The diagonal of M.
  [[nodiscard]] virtual std::span<const double> mass() const = 0;
  /// The same, in the precision of the blocks.
  [[nodiscard]] virtual const Numbers& block_mass() const = 0;
  [[nodiscard]] Index size() const { return std::ssize(mass()); }

  virtual void apply(const Context& context, const Step& step, const Vectors& x,
                     Vectors& out) const = 0;

  /// diag(M)⁻¹ M x, which is x itself if M is diagonal, and is otherwise made in `storage`. Only a
  /// diagonal M may meet a step's shifts.
  [[nodiscard]] virtual const Vectors& mass_image(const Context& /*context*/, const Vectors& x,
                                                  Vectors& /*storage*/) const {
    return x;
  }
};

}  // namespace cheeger::detail
