#pragma once

// Long rows, shortened to their coordinates along the directions in which the points vary most.

#include <algorithm>

#include <cheeger/detail/core/distance_kernels.hpp>
#include <cheeger/detail/kmeans/kmeans.hpp>

namespace cheeger::detail {

inline constexpr Index sketch_width = 128;

/// Entry (i, j) is the dot product of row i of `rows` and row j of `directions`.
template <class T>
Block<T> project(const Context& context, const Block<T>& rows, const Block<T>& directions) {
  Block<T> result(rows.rows(), directions.rows());
  parallel_chunks(context, rows.rows(), 8 * panel_rows, [&](Chunk chunk) {
    Buffer<PanelValues<T>> products(directions.rows());
    const auto multiply = [&](const Panel<T>& panel, Index first, Index lanes) {
      panel.products(directions, products.data());
      for (Index lane = 0; lane < lanes; ++lane) {
        T* const out = result.row(first + lane);
        for (Index j = 0; j < directions.rows(); ++j) out[j] = products[j][lane];
        std::fill(out + directions.rows(), out + result.width(), T{0});
      }
    };
    for_each_panel(context.isa, rows, chunk.begin, chunk.end, multiply);
  });
  return result;
}

template <class T>
Block<T> transposed(const Block<T>& block) {
  Block<T> result(block.width(), block.rows());
  result.matrix().setZero();
  result.matrix().leftCols(block.rows()) = block.matrix().transpose();
  return result;
}

/// Gram–Schmidt. A row that lies in the span of those before it becomes zero.
template <class T>
void orthonormalize_rows(Block<T>& block) {
  auto rows = block.matrix();
  for (Index i = 0; i < rows.rows(); ++i) {
    const T length = rows.row(i).norm();
    for (Index j = 0; j < i; ++j) rows.row(i) -= rows.row(i).dot(rows.row(j)) * rows.row(j);
    const T left = rows.row(i).norm();
    rows.row(i) *= left > length / 10000 ? 1 / left : 0;
  }
}

/// Orthonormal rows near the leading principal directions, by subspace iteration on a sample.
template <class T>
Block<T> principal_directions(const Context& context, const Block<T>& rows) {
  Random random(context.seed, 2);
  Block<T> sample =
      gather_rows(context, rows, spread_sample(rows.rows(), 16 * sketch_width, random));
  // At unit length, no outlier takes over and no product overflows.
  for (Index i = 0; i < sample.rows(); ++i) sample.matrix().row(i).normalize();
  const Block<T> columns = transposed(sample);
  Block<T> directions(sketch_width, rows.width());
  directions.matrix() = sample.matrix().topRows(sketch_width);
  orthonormalize_rows(directions);
  for (int step = 0; step < 2; ++step) {
    directions = project(context, project(context, directions, sample), columns);
    orthonormalize_rows(directions);
  }
  return directions;
}

}  // namespace cheeger::detail
