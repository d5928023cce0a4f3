#pragma once

// Rounding by column-pivoted QR (Damle, Minden and Ying, 2019): the pivots pick one row from each
// cluster, and every row joins the axis it is nearest to once those rows are turned onto the axes.
// It needs no starts and no randomness, and it looks at every row.

#include <algorithm>
#include <vector>

#include <cheeger/detail/core/block_kernels.hpp>
#include <cheeger/detail/core/distance_kernels.hpp>
#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/detail/kmeans/input.hpp>

namespace cheeger::detail {

/// The first k pivots of the QR factorization of rowsᵀ: each is the row that sticks out farthest
/// from the span of those before it.
inline std::vector<Index> qr_pivots(const Context& context, const Block<float>& rows, Index k) {
  const Index width = rows.width();
  std::vector<Index> pivots(k);
  std::vector<double> basis(k * width);
  Buffer<float> newest(width, 0);
  Buffer<float> outside(rows.rows());  // Each row's squared distance from the span.
  for (Index step = 0; step < k; ++step) {
    context.report("pivoted QR", static_cast<double>(step) / static_cast<double>(k));
    const auto leaders = parallel_map(context, rows.rows(), rows.grain(), [&](Chunk chunk) {
      Index leader = chunk.begin;
      for (Index i = chunk.begin; i < chunk.end; ++i) {
        if (step == 0) outside[i] = squared_length(width, rows.row(i));
        const float along = dot(width, rows.row(i), newest.data());
        outside[i] -= along * along;
        if (outside[i] > outside[leader]) leader = i;
      }
      return leader;
    });
    const Index pivot = *std::max_element(
        leaders.begin(), leaders.end(), [&](Index a, Index b) { return outside[a] < outside[b]; });
    pivots[step] = pivot;
    outside[pivot] = std::numeric_limits<float>::lowest();
    double* const axis = &basis[step * width];
    std::copy_n(rows.row(pivot), width, axis);
    const double whole = squared_length(width, axis);
    for (const double* earlier = basis.data(); earlier < axis; earlier += width) {
      add_multiple(width, axis, -dot(width, axis, earlier), earlier, axis);
    }
    const double rest = squared_length(width, axis);
    const double scale = rest > 1e-14 * whole ? 1 / std::sqrt(rest) : 0;
    for (Index j = 0; j < width; ++j) newest[j] = static_cast<float>(axis[j] *= scale);
  }
  return pivots;
}

/// Replaces the rows by the nearest orthonormal ones (the polar factor), by the Newton–Schulz
/// iteration X ← X · (3I − XᵀX) / 2. The block has as many rows as its width.
inline void orthonormalize_symmetrically(const Context& context, Block<float>& x) {
  const Index width = x.width();
  const Index entries = width * width;
  const float size = std::sqrt(squared_length(entries, x.row(0)));
  if (size == 0) return;
  for (Index e = 0; e < entries; ++e) x.row(0)[e] /= size;
  const Buffer<float> ones(width, 1);
  Block<float> factor(width, width);
  Block<float> next(width, width);
  constexpr int most_steps = 32;  // Lifts singular values from 1e-5, and leaves rounding noise.
  for (int step = 0; step < most_steps; ++step) {
    context.check_cancelled();
    std::vector<double> gram(entries);
    add_gram(context.isa, width, width, x.row(0), x.row(0), ones.data(), Entries::all, gram.data());
    std::transform(gram.begin(), gram.end(), factor.row(0),
                   [](double entry) { return static_cast<float>(-entry / 2); });
    for (Index j = 0; j < width; ++j) factor.row(j)[j] += 1.5F;
    multiply_rows(context.isa, width, width, width, x.row(0), factor.row(0), Output::replace,
                  next.row(0));
    std::swap(x, next);
    add_multiple(entries, next.row(0), -1.0F, x.row(0), next.row(0));
    if (squared_length(entries, next.row(0)) < 1e-10F) break;
  }
}

/// k non-empty clusters from k or more eigenvectors, for 1 ≤ k ≤ min(rows, width).
inline Labels pivoted_qr_labels(const Context& context, const Block<float>& rows, int k) {
  const Index width = rows.width();
  const std::vector<Index> pivots = qr_pivots(context, rows, k);
  Block<float> axes(width, width);  // Column c is the axis of cluster c.
  std::fill_n(axes.row(0), width * width, 0.0F);
  for (Index c = 0; c < k; ++c) {
    for (Index j = 0; j < width; ++j) axes.row(j)[c] = rows.row(pivots[c])[j];
  }
  orthonormalize_symmetrically(context, axes);

  Labels labels(rows.rows());
  parallel_chunks(context, rows.rows(), rows.grain(), [&](Chunk chunk) {
    Block<float> turned(chunk.end - chunk.begin, width);
    multiply_rows(context.isa, turned.rows(), width, width, rows.row(chunk.begin), axes.row(0),
                  Output::replace, turned.row(0));
    for (Index i = 0; i < turned.rows(); ++i) {
      const float* row = turned.row(i);
      const auto smaller = [](float a, float b) { return std::abs(a) < std::abs(b); };
      labels[chunk.begin + i] = static_cast<int>(std::max_element(row, row + k, smaller) - row);
    }
  });
  for (int c = 0; c < k; ++c) labels[pivots[c]] = c;
  number_by_first_appearance(labels);
  return labels;
}

}  // namespace cheeger::detail
