#pragma once

// LOBPCG (Knyazev, 2001) on one level of a hierarchy: the next vectors are the Ritz vectors of the
// current ones X, their preconditioned residuals W, and the last change P.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include <cheeger/detail/eigen/goal.hpp>
#include <cheeger/detail/eigen/v_cycle.hpp>

namespace cheeger::detail {

class Lobpcg {
 public:
  /// The work blocks are made once, for the finest level.
  Lobpcg(const Context& context, const Hierarchy& hierarchy, double shift, Subspace& subspace)
      : context_(context),
        hierarchy_(hierarchy),
        subspace_(subspace),
        x_(subspace.vectors),
        width_(x_.width()),
        cycle_(context, hierarchy, x_, shift),
        directions_(x_.with_rows(hierarchy.pencil(0).size())),
        scratch_(x_.with_rows(directions_.rows())),
        norm_weights_(directions_.rows(), x_.precision()) {
    const auto mass = cycle_.op(0).mass();
    norm_weights_.fill(context, directions_.rows(), light_grain, [&]<class T>(Chunk chunk, T* to) {
      const T* const divisors = cycle_.divisors(0).data<T>();
      for (Index i = chunk.begin; i < chunk.end; ++i)
        to[i] = static_cast<T>(divisors[i] / mass[i] * divisors[i]);
    });
  }

  /// Makes the vectors, which lie on this level, orthonormal Ritz vectors.
  void start_on(Index level) {
    move_to(level);
    rayleigh_ritz(context_, PencilOperator(context_, pencil(), x_), pencil().null_vectors(),
                  subspace_, scratch_);
  }

  /// Carries the vectors to the next finer level, and smooths the jumps between groups.
  void refine() {
    move_to(level_ - 1);
    interpolate(context_, cycle_.interpolation(level_), pencil().null_vectors(), x_, scratch_);
    x_.resize_rows(op().size());
    op().apply(context_, {.product = -1, .own = 1}, scratch_, x_);
  }

  /// Finds W, and the residuals' norms on the finest level. The columns from `probe_from` on get
  /// noise in their residuals, from which an eigenvector that the coarser levels lost can grow.
  void precondition(Index probe_from) {
    const Eigen::VectorXd& values = subspace_.values;
    Vectors& residuals = directions_;  // S⁻¹(KX − MXΘ), until W takes their place.
    own_ = sum_grams(context_, x_, 2, [&](Chunk chunk, double* sums) {
      rows().apply_rows(context_.isa, chunk, {.shifts = as_span(values)}, x_, residuals);
      add_gram(context_.isa, chunk, x_, residuals, cycle_.divisors(level_), Entries::upper_triangle,
               sums);
      add_gram(context_.isa, chunk, x_, x_, op().block_mass(), Entries::upper_triangle,
               sums + area());
    });
    for (Index j = 0; j < values.size(); ++j) {
      const double shift = x_.in_float() ? static_cast<float>(values[j]) : values[j];
      for (Index i = 0; i <= j; ++i) own_[0](i, j) += own_[1](i, j) * shift;
    }
    for (Eigen::MatrixXd& gram : own_) mirror_upper_triangle(gram);
    if (probe_from < values.size()) add_probes(probe_from);
    cycle_.begin(level_, residuals, scratch_);
    const Eigen::VectorXd dots =
        sum_over_rows(context_, x_, 2 * width_, [&](Chunk chunk, double* sums) {
          Vectors w = x_.for_chunk(chunk);
          rows().apply_rows(context_.isa, chunk, cycle_.last_sweep(residuals), scratch_, w);
          add_column_dots(chunk, residuals, w, cycle_.divisors(level_), sums);
          if (level_ == 0)
            add_column_dots(chunk, residuals, residuals, norm_weights_, sums + width_);
          copy_rows(chunk, w, directions_);
        });
    energy_.resize(width_);
    subspace_.residuals.resize(width_);
    for (Index i = 0; i < width_; ++i) {
      energy_[i] = std::abs(dots[i]);
      subspace_.residuals[i] = std::sqrt(dots[width_ + i]);
    }
  }

  /// Whether rounding errors have left the vectors orthonormal, as of `precondition`.
  [[nodiscard]] bool orthonormal() const {
    const double allowed = x_.in_float() ? 1e-3 : 1e-10;
    for (Index j = 0; j < width_; ++j) {
      for (Index i = 0; i <= j; ++i) {
        if (!(std::abs(own_[1](i, j) - (i == j ? 1 : 0)) < allowed)) return false;
      }
    }
    return true;
  }

  /// rᵀ(K + σM)⁻¹r, as of `precondition`: the energy of each vector's error, which measures small
  /// values where ‖r‖ cannot.
  [[nodiscard]] const Eigen::VectorXd& energy() const { return energy_; }

  /// The radius around each value within which a true one lies.
  [[nodiscard]] Eigen::VectorXd radii() const {
    Eigen::VectorXd radii(width_);
    for (Index i = 0; i < width_; ++i)
      radii[i] = std::sqrt(energy_[i] * (std::abs(subspace_.values[i]) + cycle_.shift()));
    return radii;
  }

  /// Sets the values and their errors, after `precondition`.
  void measure(const Goal& goal) {
    constexpr double safety = 3;  // The V-cycle is no exact inverse.
    Eigen::VectorXd& values = subspace_.values;
    for (Index i = 0; i < width_; ++i) values[i] = std::abs(own_[0](i, i) / own_[1](i, i));
    const Eigen::VectorXd radii = this->radii();
    double outside = 0;
    for (Index i = 0; i < width_; ++i) outside = std::max(outside, values[i] - radii[i]);
    subspace_.errors.resize(width_);
    for (Index i = 0; i < width_; ++i) {
      const double gap = outside - values[i];
      const double with_gap =
          gap > 0 ? safety * energy_[i] * (outside + cycle_.shift()) / gap : values[i];
      subspace_.errors[i] = std::min({goal.caution(subspace_, i) * radii[i], with_gap, values[i]});
    }
  }

  /// The Rayleigh–Ritz step, after `precondition`.
  void step(bool remember_change) {
    // Past this width, the larger dense problem costs more than P saves.
    remember_change = remember_change && width_ <= 128;
    const std::vector<Eigen::MatrixXd> grams = project_all();
    const double sigma = std::max(subspace_.values[subspace_.values.size() - 1], cycle_.shift());
    const RitzPairs ritz =
        ritz_pairs_by_energy(context_, grams[0], grams[1], pencil().null_vectors(), width_, sigma,
                             x_.in_float() ? 1e4 : 1e6);
    if (ritz.values.size() < width_ || !is_finite(ritz.coefficients)) return start_on(level_);
    update(ritz.coefficients, remember_change);
    subspace_.values = ritz.values;
    with_change_.clear();
    if (!remember_change) return;
    Eigen::MatrixXd change = ritz.coefficients;
    place(Eigen::MatrixXd::Zero(width_, width_), 0, 0, change);
    Eigen::MatrixXd both(change.rows(), 2 * width_);
    place(ritz.coefficients, 0, 0, both);
    place(change, 0, width_, both);
    for (const Eigen::MatrixXd& gram : grams)
      with_change_.push_back(sandwich(context_, both, gram, change));
  }

  /// A step with other vectors in the place of W.
  void step_along(Vectors directions) {
    precondition(width_);
    directions_ = std::move(directions);
    step(false);
  }

 private:
  [[nodiscard]] Pencil pencil() const { return hierarchy_.pencil(level_); }
  [[nodiscard]] const PencilOperator& op() const { return cycle_.op(level_); }
  [[nodiscard]] const SparseProduct& rows() const { return op().rows(); }
  [[nodiscard]] Index area() const { return width_ * width_; }
  [[nodiscard]] Index parts() const { return with_change_.empty() ? 2 : 3; }

  void move_to(Index level) {
    level_ = level;
    with_change_.clear();
    for (Vectors* block : {&directions_, &scratch_}) block->resize_rows(op().size());
  }

  void add_probes(Index first) {
    fill_start(context_, op().mass(), 0, first, op().size(), scratch_);
    constexpr double noise_share = 0.075;
    const double strength = noise_share * subspace_.values[subspace_.values.size() - 1];
    const Pencil on = pencil();
    parallel_chunks(context_, on.size(), x_.grain(), [&](Chunk chunk) {
      x_.in_precision([&]<class T>(T) {
        for (Index i = chunk.begin; i < chunk.end; ++i) {
          const auto scale = static_cast<T>(strength * on.mass[i] / on.diagonal(i));
          for (Index c = first; c < width_; ++c)
            directions_.row<T>(i)[c] += scale * scratch_.row<T>(i)[c];
        }
      });
    });
  }

  /// VᵀKV and VᵀMV for V = [X W P]. Only the parts with W take a pass over the blocks.
  std::vector<Eigen::MatrixXd> project_all() {
    const std::array<const Vectors*, 3> blocks{&x_, &directions_, &change_};
    const auto with_w = sum_grams(context_, x_, 2 * parts(), [&](Chunk chunk, double* sums) {
      Vectors image = x_.for_chunk(chunk);
      rows().apply_rows(context_.isa, chunk, {}, directions_, image);
      for (Index part = 0; part < parts(); ++part, sums += 2 * area()) {
        const Entries entries = part == 1 ? Entries::upper_triangle : Entries::all;
        add_gram(context_.isa, chunk, *blocks[part], image, cycle_.divisors(level_), entries, sums);
        add_gram(context_.isa, chunk, *blocks[part], directions_, op().block_mass(), entries,
                 sums + area());
      }
    });
    const Index w = width_;
    std::vector<Eigen::MatrixXd> grams(2);
    for (Index kind = 0; kind < 2; ++kind) {
      Eigen::MatrixXd& gram = grams[kind];
      gram.resize(parts() * w, parts() * w);
      place(own_[kind], 0, 0, gram);
      place(with_w[kind], 0, w, gram);
      place(with_w[2 + kind], w, w, gram);
      if (parts() == 3) {
        place(part_of(with_change_[kind], 0, 0, w, w), 0, 2 * w, gram);
        place(transposed(with_w[4 + kind]), w, 2 * w, gram);
        place(part_of(with_change_[kind], w, 0, w, w), 2 * w, 2 * w, gram);
      }
      mirror_upper_triangle(gram);
    }
    return grams;
  }

  /// P = W·C_w + P·C_p, then X = X·C_x + P.
  void update(const Eigen::MatrixXd& coefficients, bool remember_change) {
    std::array<Vectors, 3> factors;
    for (Index part = 0; part < parts(); ++part) {
      factors[part] = as_factor(part_of(coefficients, part * width_, 0, width_, width_), x_);
    }
    if (remember_change && change_.rows() == 0) change_ = x_.with_rows(hierarchy_.pencil(0).size());
    const std::array terms{Term{&change_, &factors[2]},
                           Term{&directions_, &factors[1], remember_change ? &change_ : nullptr},
                           Term{&x_, factors.data(), &x_}};
    parallel_chunks(context_, op().size(), x_.grain(), [&](Chunk chunk) {
      combine(context_.isa, chunk, std::span<const Term>(terms).last(parts()));
    });
  }

  const Context& context_;
  const Hierarchy& hierarchy_;
  Subspace& subspace_;
  Vectors& x_;
  Index width_;
  Index level_ = 0;
  VCycle cycle_;

  Vectors directions_;  ///< W
  Vectors change_;      ///< P
  Vectors scratch_;
  Numbers norm_weights_;  ///< S²/M
  Eigen::VectorXd energy_;
  std::vector<Eigen::MatrixXd> own_;          ///< XᵀKX and XᵀMX
  std::vector<Eigen::MatrixXd> with_change_;  ///< [X P]ᵀKP and [X P]ᵀMP, if there is a P
};

}  // namespace cheeger::detail
