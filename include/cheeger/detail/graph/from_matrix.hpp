#pragma once

// From any Eigen matrix to checked, symmetric rows.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <type_traits>

#include <Eigen/SparseCore>

#include <cheeger/detail/core/types.hpp>
#include <cheeger/detail/graph/symmetry.hpp>

namespace cheeger::detail {

template <class M>
concept EigenMatrix = requires(const M& matrix) {
  typename M::Scalar;
  matrix.derived().rows();
};

template <class M>
concept DenseMatrix = std::is_base_of_v<Eigen::DenseBase<M>, M>;

template <class M>
concept StoredSparseMatrix = std::is_base_of_v<Eigen::SparseCompressedBase<M>, M>;

template <class M>
concept StoredDenseMatrix = DenseMatrix<M> &&(M::Flags& Eigen::DirectAccessBit) != 0;

/// The matrix itself if its entries can be read in place, and otherwise its value.
template <EigenMatrix M>
decltype(auto) stored(const M& matrix) {
  using Plain = std::remove_cvref_t<decltype(matrix.derived())>;
  using Scalar = std::remove_const_t<typename Plain::Scalar>;
  if constexpr (StoredSparseMatrix<Plain> || StoredDenseMatrix<Plain>) {
    return matrix.derived();
  } else if constexpr (std::is_same_v<typename Eigen::internal::traits<Plain>::StorageKind,
                                      Eigen::Sparse>) {
    Eigen::SparseMatrix<Scalar, Eigen::ColMajor, typename Plain::StorageIndex> value;
    value = matrix.derived();
    return value;
  } else if constexpr (DenseMatrix<Plain>) {
    return typename Plain::PlainObject(matrix.derived());
  } else {
    return Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>(matrix.derived());
  }
}

/// Calls `visit(inner, value)` along one row or column, whichever is stored together.
template <class M, class Visit>
CHEEGER_INLINE inline void for_each_stored(const M& matrix, Index outer, Visit&& visit) {
  if constexpr (DenseMatrix<M>) {
    for (Index inner = 0; inner < matrix.innerSize(); ++inner) {
      visit(inner, static_cast<double>(M::IsRowMajor ? matrix.coeff(outer, inner)
                                                     : matrix.coeff(inner, outer)));
    }
  } else {
    for (typename M::InnerIterator entry(matrix, outer); entry; ++entry) {
      visit(Index{entry.index()}, static_cast<double>(entry.value()));
    }
  }
}

/// How far two mirror entries may differ, relative to their size.
template <class Scalar>
double symmetry_tolerance() {
  return std::is_same_v<Scalar, float> ? 1e-4 : 1e-8;
}

inline bool is_weight(double value) {
  return value >= 0 && value <= std::numeric_limits<double>::max();
}

/// What one pass learns about a matrix's entries off the diagonal.
struct MatrixSurvey {
  Index loops = 0;
  Index out_of_order = 0;
  std::uint64_t fingerprint = 0;
  double lightest = std::numeric_limits<double>::infinity();
  double heaviest = -std::numeric_limits<double>::infinity();

  void operator+=(const MatrixSurvey& other) {
    loops += other.loops;
    out_of_order += other.out_of_order;
    fingerprint += other.fingerprint;
    lightest = std::min(lightest, other.lightest);
    heaviest = std::max(heaviest, other.heaviest);
  }
};

/// An adjacency matrix holds weights; a general symmetric matrix may hold negative entries too.
enum class Signs { weights, any };

/// Copies the nonzero entries off the diagonal as they are stored, and checks every entry.
template <class M>
RawRows copy_entries(const Context& context, const M& matrix, Signs signs, MatrixSurvey& survey) {
  const Index n = matrix.rows();
  require(matrix.cols() == n, "the matrix must be square, and this one is ", n, " x ",
          matrix.cols());
  require_node_count(n);
  Index stored_entries = n * n;
  if constexpr (!DenseMatrix<M>) stored_entries = matrix.nonZeros();
  const Index grain = std::max<Index>(1, 65536 * n / (stored_entries + 4 * n + 1));

  RawRows raw;
  Csr& rows = raw.rows;
  rows.offsets.resize(n + 1);
  survey = parallel_sum(context, n, grain, MatrixSurvey{}, [&](Chunk chunk) {
    MatrixSurvey part;
    for (Index outer = chunk.begin; outer < chunk.end; ++outer) {
      Index size = 0;
      Index previous = -1;
      for_each_stored(matrix, outer, [&](Index inner, double value) CHEEGER_INLINE {
        const bool valid = is_weight(signs == Signs::any ? std::abs(value) : value);
        if (!valid || inner < 0 || inner >= n) [[unlikely]] {
          const Index row = M::IsRowMajor ? outer : inner;
          const Index column = M::IsRowMajor ? inner : outer;
          require(!valid, "entry (", row, ", ", column, ") lies outside the matrix");
          fail("entry (", row, ", ", column, ") is ", value,
               signs == Signs::any ? ": entries must be finite"
                                   : ": a weight must be finite and not negative");
        }
        if (value == 0) return;
        if (inner == outer) {
          ++part.loops;
          return;
        }
        ++size;
        part.out_of_order += static_cast<Index>(inner <= std::exchange(previous, inner));
        part.fingerprint += mirror_fingerprint(outer, inner, value);
        part.lightest = std::min(part.lightest, value);
        part.heaviest = std::max(part.heaviest, value);
      });
      rows.offsets[outer + 1] = size;
    }
    return part;
  });
  raw.loops = survey.loops;
  const bool uniform = survey.lightest == survey.heaviest;
  if (uniform) raw.unit = survey.heaviest;
  rows.allocate_rows(!uniform);
  parallel_for(context, n, grain, [&](Index outer) {
    Index entry = rows.offsets[outer];
    if constexpr (!DenseMatrix<M>) {
      // With nothing to drop and no weights to keep, the values need not be read again.
      const auto* const starts = matrix.outerIndexPtr() + outer;
      if (uniform && matrix.isCompressed() && starts[1] - starts[0] == rows.row_size(outer)) {
        std::copy(matrix.innerIndexPtr() + starts[0], matrix.innerIndexPtr() + starts[1],
                  rows.targets.data() + entry);
        return;
      }
    }
    for_each_stored(matrix, outer, [&](Index inner, double value) CHEEGER_INLINE {
      if (value == 0 || inner == outer) return;
      if (!uniform) rows.weights[entry] = value;
      rows.targets[entry++] = static_cast<Node>(inner);
    });
  });
  return raw;
}

/// The rows of a matrix that joins every pair, as a kernel's does, in one pass: each entry is the
/// mean of itself and its mirror image. Nothing, if any entry needs a closer look.
template <DenseMatrix M>
std::optional<RawRows> complete_rows(const Context& context, const M& matrix) {
  constexpr Index tile = 64;  // Mirror images share their cache lines within a tile.
  const Index n = matrix.rows();
  if (n < tile || matrix.cols() != n) return std::nullopt;
  const auto at = [&](Index outer, Index inner) {
    return static_cast<double>(M::IsRowMajor ? matrix.coeff(outer, inner)
                                             : matrix.coeff(inner, outer));
  };
  // A sample spares a sparse matrix the memory.
  for (Index outer = 1; outer < n; ++outer) {
    if (!(at(outer, 0) > 0 && at(outer - 1, outer) > 0)) return std::nullopt;
  }
  RawRows raw;
  Csr& rows = raw.rows;
  rows.offsets.assign(n + 1, n - 1);
  rows.allocate_rows(true);
  Buffer<Node> nodes(n);
  std::iota(nodes.begin(), nodes.end(), 0);
  std::atomic<bool> plain = true;
  const double tolerance = symmetry_tolerance<typename M::Scalar>();
  raw.loops = parallel_sum(context, n, tile, Index{0}, [&](Chunk chunk) {
    Index loops = 0;
    for (Index u = chunk.begin; u < chunk.end; ++u) {
      if (!is_weight(at(u, u))) plain = false;
      loops += static_cast<Index>(at(u, u) > 0);
      Node* const targets = rows.targets.data() + rows.offsets[u];
      std::copy(nodes.data() + u + 1, nodes.data() + n, std::copy_n(nodes.data(), u, targets));
    }
    Buffer<double> mirrors(tile * tile);
    for (Index left = 0; left < n && plain; left += tile) {
      const Index right = std::min(n, left + tile);
      for (Index v = left; v < right; ++v) {
        for (Index u = chunk.begin; u < chunk.end; ++u)
          mirrors[(u - chunk.begin) * tile + v - left] = at(v, u);
      }
      bool fits = true;
      for (Index u = chunk.begin; u < chunk.end; ++u) {
        const double* const mirror = &mirrors[(u - chunk.begin) * tile];
        double* weight =
            rows.weights.data() + rows.offsets[u] + left - static_cast<Index>(left > u);
        for (Index v = left; v < right; ++v) {
          if (v == u) continue;
          const double difference = std::abs(at(u, v) - mirror[v - left]);
          const double least = std::min(at(u, v), mirror[v - left]);
          if (!(difference < tolerance * least)) [[unlikely]]
            fits = false;
          *weight++ = least + difference / 2;
        }
      }
      if (!fits) plain = false;
    }
    return loops;
  });
  if (!plain) return std::nullopt;
  return raw;
}

template <class M>
RawRows rows_from_matrix(const Context& context, const M& matrix, Signs signs = Signs::weights) {
  if constexpr (DenseMatrix<M>) {
    if (std::optional<RawRows> complete = complete_rows(context, matrix))
      return std::move(*complete);
  }
  MatrixSurvey survey;
  RawRows raw = copy_entries(context, matrix, signs, survey);
  const Index n = raw.rows.nodes();
  if (survey.out_of_order > 0) {
    raw.rows = assemble_rows(context, n, arcs_of(raw.rows), Direction::as_given);
  }
  if (survey.fingerprint == 0 && survey.out_of_order == 0) return raw;
  if (is_triangular(raw.rows)) {
    raw.rows = assemble_rows(context, n, arcs_of(raw.rows), Direction::both_ways);
  } else if (const double tolerance = symmetry_tolerance<typename M::Scalar>();
             !average_mirror_entries(context, raw.rows, tolerance)) {
    require_nearly_symmetric(context, raw, tolerance, M::IsRowMajor);
    raw.rows = assemble_rows(context, n, arcs_of(raw.rows, 0.5), Direction::both_ways);
  }
  return raw;
}

}  // namespace cheeger::detail
