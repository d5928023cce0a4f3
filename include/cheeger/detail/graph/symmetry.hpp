#pragma once

// What becomes of rows that are not exactly symmetric.

#include <algorithm>
#include <array>
#include <cmath>

#include <cheeger/detail/graph/assemble.hpp>

namespace cheeger::detail {

inline Arcs arcs_of(const Csr& rows, double factor = 1) {
  Arcs arcs;
  for (Index row = 0; row < rows.nodes(); ++row) {
    rows.for_each_neighbour(row, [&](Node to, double w) { arcs.add(row, to, factor * w); });
  }
  return arcs;
}

inline bool is_triangular(const Csr& rows) {
  bool below = false;
  bool above = false;
  for (Index row = 0; row < rows.nodes(); ++row) {
    if (rows.row_size(row) == 0) continue;
    below = below || rows.neighbours(row).front() < row;
    above = above || rows.neighbours(row).back() > row;
  }
  return !(below && above);
}

/// Where sorted rows hold (row, column), or −1.
inline Index find_entry(const Csr& rows, Index row, Index column) {
  const auto targets = rows.neighbours(row);
  if (std::ssize(targets) == rows.nodes() - 1) {
    return rows.offsets[row] + column - static_cast<Index>(column > row);
  }
  const auto* const end = targets.data() + targets.size();
  const auto* const found = std::lower_bound(targets.data(), end, column);
  return found == end || *found != column ? -1 : found - rows.targets.data();
}

/// Sorted, symmetric rows in which each pair has the longest of its arcs, even if that is 0.
inline Csr longest_arcs(const Context& context, Index nodes, const Arcs& arcs) {
  Csr pairs = assemble_pattern(context, nodes, arcs, Direction::both_ways);
  pairs.weights.assign(pairs.entries(), 0);
  for (Index arc = 0; arc < arcs.size(); ++arc) {
    const Node from = arcs.from[arc];
    const Node to = arcs.to[arc];
    if (from == to) continue;
    double& weight = pairs.weights[find_entry(pairs, from, to)];
    pairs.weights[find_entry(pairs, to, from)] = weight = std::max(weight, arcs.weights[arc]);
  }
  return pairs;
}

/// Gives mirror entries that differ by rounding their mean. Returns whether that covered them all.
inline bool average_mirror_entries(const Context& context, Csr& rows, double tolerance) {
  // Rows advance together through bands of columns, so that they share their mirrors' cache lines.
  constexpr Index rows_at_once = 64;
  const Index band = std::max<Index>(64, 64 * rows.nodes() / (rows.entries() / rows.nodes() + 1));
  const Index pairs = parallel_sum(context, rows.nodes(), rows_at_once, Index{0}, [&](Chunk chunk) {
    std::array<Index, rows_at_once> next{};
    std::copy(&rows.offsets[chunk.begin], &rows.offsets[chunk.end], next.begin());
    Index count = 0;
    for (Index limit = band; limit < chunk.end + band; limit += band) {
      for (Index u = chunk.begin; u < chunk.end; ++u) {
        Index entry = next[u - chunk.begin];
        for (; entry < rows.offsets[u + 1] && rows.targets[entry] < std::min(limit, u); ++entry) {
          const Index mirror = find_entry(rows, rows.targets[entry], u);
          if (mirror < 0) continue;
          const double half_step = (rows.weight(mirror) - rows.weight(entry)) / 2;
          if (2 * std::abs(half_step) > tolerance * std::abs(rows.weight(entry))) continue;
          if (rows.weighted()) rows.weights[mirror] = rows.weights[entry] += half_step;
          ++count;
        }
        next[u - chunk.begin] = entry;
      }
    }
    return count;
  });
  return 2 * pairs == rows.entries();
}

/// An entry that cancelled to nearly nothing may differ from its mirror by its row's rounding
/// error.
inline void require_nearly_symmetric(const Context& context, const RawRows& raw, double tolerance,
                                     bool row_major) {
  const Csr& rows = raw.rows;
  Buffer<double> heaviest(rows.nodes(), 0);
  for (Index u = 0; u < rows.nodes(); ++u) {
    rows.for_each_neighbour(
        u, [&](Node, double w) { heaviest[u] = std::max(heaviest[u], std::abs(w)); });
  }
  parallel_for(context, rows.nodes(), rows.grain(), [&](Index u) {
    rows.for_each_neighbour(u, [&](Index v, double weight) {
      const Index place = find_entry(rows, v, u);
      const double mirror = place < 0 ? 0 : rows.weight(place);
      const double size = std::max(
          {std::abs(weight), std::abs(mirror), tolerance * std::min(heaviest[u], heaviest[v])});
      const Index i = row_major ? u : v;
      const Index j = row_major ? v : u;
      require(std::abs(weight - mirror) <= tolerance * size, "the matrix is not symmetric: entry (",
              i, ", ", j, ") is ", weight * raw.unit, " and entry (", j, ", ", i, ") is ",
              mirror * raw.unit, "; pass it through cheeger::symmetrize to ignore direction");
    });
  });
}

}  // namespace cheeger::detail
