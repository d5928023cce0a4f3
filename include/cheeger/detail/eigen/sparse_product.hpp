#pragma once

// A sparse matrix times a block, where most of a solve's time goes.

#include <algorithm>
#include <array>
#include <span>
#include <type_traits>
#include <utility>

#include <cheeger/detail/eigen/operator.hpp>

namespace cheeger::detail {

/// The blocks of a `Step`. `x` is whole; the others begin at the chunk's first row.
template <class T, class Stored>
struct Operands {
  Index width;
  const Stored* x;
  const Stored* z = nullptr;
  T* out = nullptr;
  const Stored* shifted = nullptr;  ///< In bfloat16, the shifts multiply this, and not x.
  Bfloat16* halves = nullptr;       ///< In bfloat16, it may take the place of `out`.
};

/// Steps through an array, or stays on a stand-in if there is none. Rows are too short for a
/// branch.
template <class T>
class Walk {
 public:
  CHEEGER_INLINE Walk(const T* array, Index start, Index stride, const T* stand_in)
      : at_(array == nullptr ? stand_in : array + start), stride_(array == nullptr ? 0 : stride) {}

  CHEEGER_INLINE const T* next() { return std::exchange(at_, at_ + stride_); }

 private:
  const T* at_;
  Index stride_;
};

/// Row i of K x is Σ weight · (xᵢ − x_target) + diagonal_shiftᵢ · xᵢ. Summing differences keeps a
/// small eigenvalue that Dx − Ax would round away.
struct SparseProduct {
  std::span<const Index> offsets;
  std::span<const Node> targets;
  Numbers weights = {};  ///< None if all are 1.
  /// 1, the diagonal_shift and the mass, each over S, for each row. Without them the matrix may
  /// have any shape: S is 1, and 0 takes the place of xᵢ.
  Numbers row_factors = {};
  bool far_targets = false;  ///< Whether they lie beyond the cache.

  void apply(const Context& context, const Step& step, const Vectors& x, Vectors& out) const {
    parallel_chunks(context, out.rows(), std::min(out.grain(), grain(out.width())),
                    [&](Chunk chunk) { apply_rows(context.isa, chunk, step, x, out); });
  }

  [[gnu::noinline]] void apply_rows(Isa isa, Chunk chunk, const Step& step, const Vectors& x,
                                    Vectors& out) const {
    x.in_precision([&]<class T>(T) {
      const T* const z = step.z == nullptr ? nullptr : step.z->row<T>(chunk.begin);
      this->multiply<T, T>(isa, chunk, step, {x.width(), x.row<T>(0), z, out.row<T>(chunk.begin)});
    });
  }

  /// The tiles of a wide block share cache lines, which must last from one tile to the next.
  [[nodiscard]] Index grain(Index width) const {
    const Index rows = std::ssize(offsets) - 1;
    return 1 + (width > 32 ? 2048 : 32768) * rows / (offsets.back() + 4 * rows);
  }

  template <class T, class Stored>
  [[gnu::noinline]] void multiply(Isa isa, Chunk chunk, const Step& step,
                                  Operands<T, Stored> blocks) const {
    constexpr bool in_bfloat16 = std::is_same_v<Stored, Bfloat16>;
    alignas(64) static constexpr std::array<Stored, 32> zeros{};
    static constexpr std::array<T, 3> no_factors{1, 0, 0};
    const Index width = blocks.width;
    const Index* const first = offsets.data() + chunk.begin;
    const Index* const last = offsets.data() + chunk.end;
    const Node* const target = targets.data();
    const T* const weight = weights.data<T>();
    const T* const all_factors = row_factors.data<T>();
    const Buffer<T> shift_row = in_type<T>(step.shifts, width);
    const T* const shifts = shift_row.data();
    const auto product = static_cast<T>(step.product);
    const auto of_own = static_cast<T>(step.own);
    const auto of_other = static_cast<T>(step.other);
    constexpr Index ahead = 96;
    const bool look_ahead = far_targets && *last + ahead <= offsets.back();

    with_simd(isa, [=]<int Bytes>() CHEEGER_INLINE {
      for_each_tile<T, Bytes, Stored>(width, [&]<class P>(Index column) CHEEGER_INLINE {
        const Stored* const x = blocks.x + column;
        Walk own_rows(all_factors == nullptr ? nullptr : x, chunk.begin * width, width,
                      zeros.data());
        Walk z_rows(blocks.z, column, width, zeros.data());
        Walk shifted_rows(blocks.shifted, column, width, zeros.data());
        Walk factors(all_factors, 3 * chunk.begin, 3, no_factors.data());
        P minus_shift;
        minus_shift.add(-1, shifts + column);
        Index e = *first;
        Index at = column;
        for (const Index* row = first; row < last; ++row, at += width) {
          P own;
          P sum;
          own.load(own_rows.next());
          const Index end = row[1];
          if (P::lanes > 4 && look_ahead && weight == nullptr) {
            for (; e < end; ++e) {
              P::prefetch(x + target[e + ahead] * width);
              sum.add_difference(1, own, x + target[e] * width);
            }
          } else if (weight == nullptr) {
            for (; e < end; ++e) sum.add_difference(1, own, x + target[e] * width);
          } else {
            // A row of a dense matrix would wait for its one sum.
            if (!in_bfloat16 && P::lanes <= 16 && end - e > 256) [[unlikely]] {
              P other_sum;
              for (; e + 1 < end; e += 2) {
                sum.add_difference(weight[e], own, x + target[e] * width);
                other_sum.add_difference(weight[e + 1], own, x + target[e + 1] * width);
              }
              sum.add(1, other_sum);
            }
            for (; e < end; ++e) {
              if (P::lanes > 4 && look_ahead) [[unlikely]]
                P::prefetch(x + target[e + ahead] * width);
              sum.add_difference(weight[e], own, x + target[e] * width);
            }
          }
          const T* const factor = factors.next();
          P next;
          next.load(z_rows.next());
          next.scale(of_other);
          next.add(of_own, own);
          sum.scale(factor[0]);
          sum.add(factor[1], own);
          if constexpr (in_bfloat16) own.load(shifted_rows.next());
          sum.add_product(factor[2], minus_shift, own);
          next.add(product, sum);
          if constexpr (in_bfloat16) {
            blocks.out == nullptr ? next.store(blocks.halves + at) : next.store(blocks.out + at);
          } else {
            next.store(blocks.out + at);
          }
        }
      });
    });
  }
};

}  // namespace cheeger::detail
