#pragma once

// K − σM = L D Lᵀ, by Eigen's sparse Cholesky factorization, with solves for whole blocks.

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include <Eigen/SparseCholesky>

#include <cheeger/detail/eigen/pencil.hpp>
#include <cheeger/detail/eigen/small_matrices.hpp>
#include <cheeger/detail/eigen/vectors.hpp>

namespace cheeger::detail {

class ShiftedFactor {
 public:
  /// Orders the rows, which serves every shift.
  explicit ShiftedFactor(const Pencil& pencil)
      : mass_(pencil.mass), lower_(pencil.size(), pencil.size()) {
    const Index n = pencil.size();
    // Rows arrive in order, so each column comes out sorted, and K's and M's entries meet.
    Buffer<Node> last_row(n, -1);
    Buffer<int> ends(n + 1, 0);
    const auto is_new = [&](Node row, Node column) {
      return std::exchange(last_row[column], row) != row;
    };
    for_each_lower_entry(pencil, [&](Node row, Node column, double, double) {
      ends[column + 1] += static_cast<int>(is_new(row, column));
    });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::copy(ends.begin(), ends.end(), lower_.outerIndexPtr());
    lower_.resizeNonZeros(ends[n]);
    std::fill_n(lower_.valuePtr(), ends[n], 0);
    stiffness_entries_.assign(ends[n], 0);
    mass_entries_.assign(ends[n], 0);
    last_row.assign(n, -1);
    for_each_lower_entry(pencil, [&](Node row, Node column, double stiffness, double mass) {
      if (is_new(row, column)) lower_.innerIndexPtr()[ends[column]++] = row;
      stiffness_entries_[ends[column] - 1] += stiffness;
      mass_entries_[ends[column] - 1] += mass;
    });
    ldlt_.analyzePattern(lower_);
  }

  /// Returns how many eigenvalues lie below the shift: by Sylvester's law of inertia, the negative
  /// entries of D. If that breaks down, it returns the number of rows.
  Index factorize(const Context& context, double shift) {
    context.check_cancelled();
    for (Index e = 0; e < lower_.nonZeros(); ++e)
      lower_.valuePtr()[e] = stiffness_entries_[e] - shift * mass_entries_[e];
    ldlt_.factorize(lower_);
    if (ldlt_.info() != Eigen::Success) return lower_.rows();
    pivots_ = ldlt_.vectorD();
    if (!is_finite(pivots_)) return lower_.rows();
    return std::count_if(pivots_.data(), pivots_.data() + pivots_.size(),
                         [](double pivot) { return pivot < 0; });
  }

  [[nodiscard]] Index entries() const { return ldlt_.matrixL().nestedExpression().nonZeros(); }

  /// x becomes (K − σM)⁻¹ diag(M) x. It is in double, and 4 or 8 wide. Eigen would read the factor
  /// once for each column.
  void solve(const Context& context, Vectors& x, Vectors& scratch) const {
    const int* const place = ldlt_.permutationP().indices().data();
    const Index width = x.width();
    parallel_for(context, x.rows(), light_grain, [&](Index i) {
      for (Index c = 0; c < width; ++c)
        scratch.row<double>(place[i])[c] = mass_[i] * x.row<double>(i)[c];
    });
    width == 4 ? substitute<4>(context.isa, scratch) : substitute<8>(context.isa, scratch);
    parallel_for(context, x.rows(), light_grain, [&](Index i) {
      std::copy_n(scratch.row<double>(place[i]), width, x.row<double>(i));
    });
  }

 private:
  template <class Visit>
  static void for_each_lower_entry(const Pencil& pencil, const Visit& visit) {
    for (Node row = 0; row < pencil.size(); ++row) {
      visit(row, row, pencil.diagonal(row), pencil.mass[row]);
      pencil.graph.for_each_neighbour(row, [&](Node column, double weight) {
        if (column < row) visit(row, column, -weight, 0);
      });
      if (pencil.mass_coupling == nullptr) continue;
      pencil.mass_coupling->for_each_neighbour(row, [&](Node column, double entry) {
        if (column < row) visit(row, column, 0, entry);
      });
    }
  }

  /// Forward through L, then back through D and Lᵀ.
  template <int Width>
  void substitute(Isa isa, Vectors& block) const {
    const auto& factor = ldlt_.matrixL().nestedExpression();
    const int* const starts = factor.outerIndexPtr();
    const int* const rows = factor.innerIndexPtr();
    const double* const values = factor.valuePtr();
    const double* const pivots = pivots_.data();
    auto* const x = block.row<double>(0);
    const Index n = block.rows();
    with_simd(isa, [=]<int Bytes>() CHEEGER_INLINE {
      using Row = Pack<double, Width, Bytes>;
      for (Index j = 0; j < n; ++j) {
        Row known;
        known.load(x + j * Width);
        for (Index e = starts[j], end = starts[j + 1]; e < end; ++e) {
          double* const below = x + Index{rows[e]} * Width;
          Row row;
          row.load(below);
          row.add(-values[e], known);
          row.store(below);
        }
      }
      for (Index j = n - 1; j >= 0; --j) {
        Row sum;
        sum.add(1 / pivots[j], x + j * Width);
        // Downwards, so that memory is read in one direction throughout.
        for (Index e = starts[j + 1] - 1, first = starts[j]; e >= first; --e)
          sum.add(-values[e], x + Index{rows[e]} * Width);
        sum.store(x + j * Width);
      }
    });
  }

  std::span<const double> mass_;
  Eigen::SparseMatrix<double> lower_;
  Buffer<double> stiffness_entries_;
  Buffer<double> mass_entries_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> ldlt_;
  Eigen::VectorXd pivots_;
};

}  // namespace cheeger::detail
