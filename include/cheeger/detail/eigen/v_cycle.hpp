#pragma once

// The preconditioner: one multigrid V-cycle for (K + σM) x = r, with damped Jacobi smoothing.
// Right-hand sides come divided by S = diag(K + σM) / damping, which makes them the first iterate.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <cheeger/detail/eigen/hierarchy.hpp>
#include <cheeger/detail/eigen/pencil_operator.hpp>

namespace cheeger::detail {

/// −P or −Pᵀ as a product for blocks like `like`.
[[gnu::noinline]] inline SparseProduct transfer(const Context& context, const Prolongator& matrix,
                                                const Vectors& like) {
  return {.offsets = matrix.offsets,
          .targets = matrix.targets,
          .weights = {context, matrix.weights, like.precision()}};
}

/// Carries eigenvectors up a level. A null vector becomes a power of two, which stays constant.
inline void interpolate(const Context& context, const SparseProduct& up, Index null_vectors,
                        Vectors& coarse, Vectors& fine) {
  if (null_vectors > 0) {
    const double height = std::exp2(std::logb(coarse.at(0, 0)));
    for (Index i = 0; i < coarse.rows(); ++i) coarse.set(i, 0, height);
  }
  up.apply(context, {.product = -1}, coarse, fine);
}

class VCycle {
 public:
  /// For blocks like `like`. The shift σ keeps eigenvalues near zero from swamping the rest.
  VCycle(const Context& context, const Hierarchy& hierarchy, const Vectors& like, double shift)
      : context_(context),
        hierarchy_(hierarchy),
        shifts_(like.width(), -shift),
        levels_(hierarchy.levels()) {
    for (Index index = 0; index < hierarchy.levels(); ++index) {
      const Pencil pencil = hierarchy.pencil(index);
      Level& level = levels_[index];
      level.divisors = jacobi_divisors(pencil, index > 0, shift);
      level.op.emplace(context, pencil, like, level.divisors);
      level.block_divisors = {context, level.divisors, like.precision()};
      if (index == 0) continue;
      level.up = transfer(context, hierarchy.coarse(index).up, like);
      level.down = restriction(index, like.precision());
      level.block = like.with_rows(pencil.size());
      level.scratch = like.with_rows(pencil.size());
    }
    const DensePairs& pairs = hierarchy.coarsest();
    Eigen::MatrixXd right = pairs.vectors.transpose();
    for (Index i = 0; i < right.cols(); ++i) {
      for (Index j = 0; j < right.rows(); ++j) {
        right(j, i) *= levels_.back().divisors[i] / (std::abs(pairs.values[j]) + shift);
      }
    }
    coarsest_solver_ = product(context, pairs.vectors, right);
  }

  [[nodiscard]] const PencilOperator& op(Index level) const { return *levels_[level].op; }

  [[nodiscard]] const Numbers& divisors(Index level) const { return levels_[level].block_divisors; }

  [[nodiscard]] std::span<const double> exact_divisors(Index level) const {
    return levels_[level].divisors;
  }

  /// From the level below to `level`.
  [[nodiscard]] const SparseProduct& interpolation(Index level) const {
    return levels_[level + 1].up;
  }

  /// Replaces S⁻¹r by about (K + σM)⁻¹r.
  void apply(Index level, Vectors& block, Vectors& scratch) {
    begin(level, block, scratch);
    op(level).apply(context_, last_sweep(block), scratch, block);
  }

  /// All of the cycle but its last sweep, into which the caller may fold other work.
  void begin(Index level, const Vectors& start, Vectors& rough) {
    if (level + 1 < hierarchy_.levels()) {
      Level& coarse = levels_[level + 1];
      op(level).apply(context_, {.product = -1, .own = 1, .shifts = shifts_}, start, rough);
      coarse.down.apply(context_, {.product = -1}, rough, coarse.block);
      apply(level + 1, coarse.block, coarse.scratch);
      coarse.up.apply(context_, {.product = -1, .other = 1, .z = &start}, coarse.block, rough);
    } else if (coarsest_solver_.size() > 0) {
      const Vectors exact(product(context_, coarsest_solver_, start.left_columns(start.width())),
                          start.rows(), start.width(), start.precision());
      copy_columns(context_, exact, start.width(), rough);
    } else {
      copy_columns(context_, start, start.width(), rough);
    }
  }

  /// The step that takes `rough` to about (K + σM)⁻¹ S · start.
  [[nodiscard]] Step last_sweep(const Vectors& start) const {
    return {.product = -1, .own = 1, .other = 1, .z = &start, .shifts = shifts_};
  }

 private:
  struct Level {
    Buffer<double> divisors;
    Numbers block_divisors;
    std::optional<PencilOperator> op;
    SparseProduct up;    ///< To the next finer level.
    SparseProduct down;  ///< From there.
    Vectors block;
    Vectors scratch;
  };

  /// −S⁻¹ Pᵀ S, from the next finer level to this one.
  [[nodiscard]] SparseProduct restriction(Index level, Precision precision) const {
    const Prolongator& matrix = hierarchy_.coarse(level).down;
    const Buffer<double>& fine = levels_[level - 1].divisors;
    SparseProduct down{matrix.offsets, matrix.targets, {std::ssize(matrix.targets), precision}};
    down.weights.fill(context_, matrix.rows(), light_grain / 4, [&]<class T>(Chunk chunk, T* to) {
      to += matrix.offsets[chunk.begin];
      for (Index group = chunk.begin; group < chunk.end; ++group) {
        const double inverse = 1 / levels_[level].divisors[group];
        matrix.for_each(group, [&](Node node, double share) {
          *to++ = static_cast<T>(share * fine[node] * inverse);
        });
      }
    });
    return down;
  }

  /// Counting a negative weight by its size keeps the sweep stable.
  [[nodiscard]] Buffer<double> jacobi_divisors(const Pencil& pencil, bool signed_weights,
                                               double shift) const {
    constexpr double damping = 0.8;
    Buffer<double> divisors(pencil.size());
    parallel_for(context_, pencil.size(), pencil.graph.grain(), [&](Index i) {
      double diagonal = pencil.diagonal(i) + shift * pencil.mass[i];
      if (signed_weights)
        pencil.graph.for_each_neighbour(i, [&](Node, double w) { diagonal -= std::min(w, 0.0); });
      divisors[i] = diagonal / damping;
    });
    return divisors;
  }

  const Context& context_;
  const Hierarchy& hierarchy_;
  Buffer<double> shifts_;
  std::vector<Level> levels_;
  Eigen::MatrixXd coarsest_solver_;  ///< (K + σM)⁻¹ S on the last level.
};

}  // namespace cheeger::detail
