#pragma once

// A pencil, ready to multiply blocks of one shape.

#include <memory>
#include <span>

#include <cheeger/detail/eigen/pencil.hpp>
#include <cheeger/detail/eigen/sparse_product.hpp>
#include <cheeger/detail/graph/breadth_first.hpp>

namespace cheeger::detail {

class PencilOperator final : public Operator {
 public:
  /// A view, for blocks of the width and precision of `like`. `divisors` is the diagonal S of a
  /// `Step`, if that is not M.
  [[gnu::noinline]] PencilOperator(const Context& context, const Pencil& pencil,
                                   const Vectors& like, std::span<const double> divisors = {})
      : mass_(pencil.mass),
        block_mass_(context, mass_, like.precision()),
        rows_{.offsets = pencil.graph.offsets,
              .targets = pencil.graph.targets,
              .weights = {context, pencil.graph.weights, like.precision()},
              .row_factors = {3 * size(), like.precision()},
              .far_targets = size() * like.width() > 1'000'000 && is_scattered(pencil.graph)} {
    if (divisors.empty()) divisors = mass_;
    rows_.row_factors.fill(context, size(), light_grain, [&]<class T>(Chunk chunk, T* factors) {
      for (Index i = chunk.begin; i < chunk.end; ++i) {
        const double inverse = 1 / divisors[i];
        factors[3 * i] = static_cast<T>(inverse);
        factors[3 * i + 1] = static_cast<T>(pencil.shift_at(i) * inverse);
        factors[3 * i + 2] = static_cast<T>(mass_[i] * inverse);
      }
    });
    if (pencil.mass_coupling == nullptr) return;
    // The coupling is minus its own Laplacian, plus its row sums.
    const Csr& coupling = *pencil.mass_coupling;
    Buffer<double> shift(size());
    for (Index i = 0; i < size(); ++i) shift[i] = -coupling.degrees[i];
    coupling_ = std::make_unique<PencilOperator>(context, Pencil{coupling, mass_, shift}, like);
  }

  [[nodiscard]] std::span<const double> mass() const override { return mass_; }
  [[nodiscard]] const Numbers& block_mass() const override { return block_mass_; }
  [[nodiscard]] const SparseProduct& rows() const { return rows_; }

  void apply(const Context& context, const Step& step, const Vectors& x,
             Vectors& out) const override {
    rows_.apply(context, step, x, out);
  }

  [[nodiscard]] const Vectors& mass_image(const Context& context, const Vectors& x,
                                          Vectors& storage) const override {
    if (!coupling_) return x;
    if (storage.rows() == 0) storage = x.with_rows(x.rows());
    coupling_->apply(context, {.product = -1, .own = 1}, x, storage);
    return storage;
  }

 private:
  std::span<const double> mass_;
  Numbers block_mass_;
  SparseProduct rows_;
  std::unique_ptr<PencilOperator> coupling_;
};

}  // namespace cheeger::detail
