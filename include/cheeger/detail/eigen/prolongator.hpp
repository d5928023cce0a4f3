#pragma once

// Smoothed aggregation (Vaněk, Mandel and Brezina, 1996). A vector that is constant on groups
// changes in jumps, so each node takes a share of its value from the groups of its neighbours. With
// that prolongator P, the coarse problem is PᵀKP.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include <cheeger/detail/multilevel/coarsen.hpp>

namespace cheeger::detail {

/// Compressed rows of the prolongator P, or of the restriction Pᵀ.
struct Prolongator {
  Buffer<Index> offsets;
  Buffer<Node> targets;
  Buffer<float> weights;

  [[nodiscard]] Index rows() const { return std::ssize(offsets) - 1; }

  template <class Visit>
  CHEEGER_INLINE void for_each(Index row, Visit visit) const {
    for (Index e = offsets[row], end = offsets[row + 1]; e < end; ++e)
      visit(targets[e], double{weights[e]});
  }

  /// This matrix times `values`.
  [[nodiscard]] Buffer<double> times(const Context& context, std::span<const double> values) const {
    Buffer<double> sums(values.empty() ? 0 : rows());
    parallel_for(context, std::ssize(sums), light_grain / 4, [&](Index row) {
      double sum = 0;
      for_each(row, [&](Node target, double share) { sum += share * values[target]; });
      sums[row] = sum;
    });
    return sums;
  }
};

/// The P that gives each node its group's value.
inline Prolongator plain_prolongator(const Context& context, const Aggregation& aggregation) {
  const Index n = std::ssize(aggregation.parent);
  Prolongator p{Buffer<Index>(n + 1), aggregation.parent, Buffer<float>(n, 1)};
  parallel_for(context, n + 1, 4 * light_grain, [&](Index i) { p.offsets[i] = i; });
  return p;
}

/// The entries in a row of a smoothed P.
inline constexpr Index groups_per_node = 3;

/// One Jacobi step on the plain P, cut down to each node's own group and the two that pull it most.
/// Seeds keep to their own, which keeps the columns independent.
inline Prolongator smoothed_prolongator(const Context& context, const Csr& graph,
                                        const Aggregation& aggregation) {
  const Index n = graph.nodes();
  const Index size = n * groups_per_node;
  Prolongator p{Buffer<Index>(n + 1), Buffer<Node>(size), Buffer<float>(size)};
  p.offsets[n] = size;
  RowSums::Pool pool(context, aggregation.count());
  parallel_chunks(context, n, graph.grain(), [&](Chunk chunk) {
    RowSums& pull = pool[chunk];
    const Node* const parent = aggregation.parent.data();
    for (Index i = chunk.begin; i < chunk.end; ++i) {
      double total = 0;
      pull.add_row(graph.row_size(i), [&](auto add) CHEEGER_INLINE {
        graph.for_each_neighbour(i, [&](Node neighbour, double weight) CHEEGER_INLINE {
          add(parent[neighbour], weight);
          total += std::abs(weight);
        });
      });
      // Jacobi's best step is 2/3 on a path, and nears 1 as degrees grow.
      const auto degree = static_cast<double>(std::max<Index>(2, graph.row_size(i)));
      const double step = aggregation.seeds[parent[i]] == i ? 0 : 1 - 0.67 / degree;
      // A share in 1024ths above a group's number, so that shares sum to exactly 1 and compare
      // fast.
      std::int64_t first = parent[i];
      std::int64_t second = parent[i];
      pull.drain([&](Node group, double weight) CHEEGER_INLINE {
        const auto share = static_cast<std::int64_t>(1024 * step * (weight / total));
        const std::int64_t counts =
            static_cast<std::int64_t>(group != parent[i]) & static_cast<std::int64_t>(share >= 64);
        const std::int64_t entry = (share << 32 | group) & -counts;
        second = std::max(second, std::min(first, entry));
        first = std::max(first, entry);
      });
      const Index row = p.offsets[i] = i * groups_per_node;
      p.targets[row] = parent[i];
      p.targets[row + 1] = static_cast<Node>(first);
      p.targets[row + 2] = static_cast<Node>(second);
      p.weights[row + 1] = static_cast<float>(first >> 32) / 1024;
      p.weights[row + 2] = static_cast<float>(second >> 32) / 1024;
      p.weights[row] = 1 - p.weights[row + 1] - p.weights[row + 2];
    }
  });
  return p;
}

/// Pᵀ, without the zeros. Each thread takes a range of columns, and reads the rows that reach it.
inline Prolongator transposed(const Context& context, const Prolongator& p, Index columns) {
  const Index rows = p.rows();
  const Index length = p.offsets[1];
  const Node* const targets = p.targets.data();
  const float* const weights = p.weights.data();
  struct Span {
    Chunk rows;
    Node lowest;
    Node highest;
  };
  const std::vector<Span> spans = parallel_map(context, rows, light_grain, [&](Chunk chunk) {
    Span span{chunk, targets[chunk.begin * length], 0};
    for (Index e = chunk.begin * length; e < chunk.end * length; ++e) {
      span.lowest = std::min(span.lowest, targets[e]);
      span.highest = std::max(span.highest, targets[e]);
    }
    return span;
  });
  const Index grain = std::max<Index>(2048, columns / context.threads + 1);
  const auto for_each_entry = [&](auto visit) {
    parallel_chunks(context, columns, grain, [&](Chunk own) {
      for (const Span& span : spans) {
        if (span.highest < own.begin || span.lowest >= own.end) continue;
        for (Index row = span.rows.begin; row < span.rows.end; ++row) {
          for (Index e = row * length; e < (row + 1) * length; ++e) {
            if (targets[e] >= own.begin && targets[e] < own.end && weights[e] > 0) visit(row, e);
          }
        }
      }
    });
  };
  Prolongator result{Buffer<Index>(columns + 2, 0), {}, {}};
  for_each_entry([&](Index, Index e) { ++result.offsets[targets[e] + 2]; });
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  result.targets.resize(result.offsets.back());
  result.weights.resize(result.offsets.back());
  for_each_entry([&](Index row, Index e) {
    const Index entry = result.offsets[targets[e] + 1]++;
    result.targets[entry] = static_cast<Node>(row);
    result.weights[entry] = weights[e];
  });
  result.offsets.pop_back();
  return result;
}

/// About the work of `coarse_graph`, from a sample: each group's count of neighbouring groups,
/// squared. It is small on a planar graph, and would fill the memory on an expander.
inline double smoothing_cost(const Csr& graph, const Aggregation& aggregation) {
  const Index samples = std::min<Index>(aggregation.count(), 127);
  Buffer<std::uint8_t> seen_by(aggregation.count(), 0);
  double neighbours = 0;
  for (std::uint8_t sample = 1; sample <= samples; ++sample) {
    const Index group = (sample - 1) * aggregation.count() / samples;
    seen_by[group] = sample;
    for (const Node member : aggregation.groups[group]) {
      for (const Node node : graph.neighbours(member))
        neighbours +=
            static_cast<double>(std::exchange(seen_by[aggregation.parent[node]], sample) != sample);
    }
  }
  neighbours /= static_cast<double>(samples);
  return neighbours * neighbours * static_cast<double>(aggregation.count());
}

/// The graph whose Laplacian is PᵀLP, for a smoothed P. A few of its weights are negative.
inline Csr coarse_graph(const Context& context, const Csr& graph, const Prolongator& p,
                        const Prolongator& p_transposed) {
  const Index count = p_transposed.rows();
  RowSums::Pool pool(context, graph.nodes());
  const Index grain = 1 + graph.grain() * count / std::ssize(p_transposed.targets);
  return summed_rows(context, count, grain, [&](Chunk chunk, Index group, RowSums& row) {
    RowSums& flow = pool[chunk];  // −L times the group's column of P.
    p_transposed.for_each(group, [&](Node node, double share) CHEEGER_INLINE {
      flow.add_row(graph.row_size(node) + 1, [&](auto add) CHEEGER_INLINE {
        add(node, -share * graph.degrees[node]);
        graph.for_each_neighbour(
            node, [&](Node neighbour, double w) CHEEGER_INLINE { add(neighbour, share * w); });
      });
    });
    const Node* const groups = p.targets.data();
    const float* const shares = p.weights.data();
    row.add_row(flow.size() * groups_per_node, [&](auto add) CHEEGER_INLINE {
      flow.drain([&](Node node, double amount) CHEEGER_INLINE {
        const Index first = groups_per_node * node;
        CHEEGER_UNROLL
        for (Index e = 0; e < groups_per_node; ++e)
          add(groups[first + e], amount * shares[first + e]);
      });
    });
  });
}

}  // namespace cheeger::detail
