#pragma once

#include <algorithm>
#include <numeric>
#include <span>

#include <cheeger/detail/core/memory.hpp>
#include <cheeger/detail/core/parallel.hpp>

namespace cheeger::detail {

/// Compressed rows, the form on which every algorithm works. As a graph it lists each edge from
/// both ends and has no loops. A `Graph`'s rows are sorted; those of derived graphs need not be.
struct Csr {
  Buffer<Index> offsets = Buffer<Index>(1, 0);
  Buffer<Node> targets;
  Buffer<double> weights;  ///< Empty when every weight is 1.
  Buffer<double> degrees;  ///< The sum of each row.

  [[nodiscard]] Index nodes() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Index entries() const { return offsets.back(); }
  [[nodiscard]] bool weighted() const { return !weights.empty(); }
  [[nodiscard]] double weight(Index entry) const { return weighted() ? weights[entry] : 1.0; }
  [[nodiscard]] Index row_size(Index node) const { return offsets[node + 1] - offsets[node]; }

  [[nodiscard]] std::span<const Node> neighbours(Index node) const {
    return {targets.data() + offsets[node], targets.data() + offsets[node + 1]};
  }

  /// Calls `visit(neighbour, weight)`.
  template <class Visit>
  CHEEGER_INLINE void for_each_neighbour(Index node, Visit&& visit) const {
    const Node* const target = targets.data();
    // A mask in place of a branch, which would halve the speed of a light loop.
    static constexpr double one = 1;
    const double* const value = weighted() ? weights.data() : &one;
    const Index mask = weighted() ? -1 : 0;
    for (Index entry = offsets[node], end = offsets[node + 1]; entry < end; ++entry) {
      visit(target[entry], value[entry & mask]);
    }
  }

  /// For a loop that visits the rows in this order, and has come to the i-th.
  CHEEGER_INLINE void prefetch_after(std::span<const Node> order, Index i) const {
    constexpr Index lookahead = 6;
    constexpr Index line = cache_line / sizeof(double);
    if (i + 2 * lookahead >= std::ssize(order)) return;
    __builtin_prefetch(offsets.data() + order[i + 2 * lookahead]);
    const Index first = offsets[order[i + lookahead]];
    const Index last = offsets[order[i + lookahead] + 1];
    __builtin_prefetch(targets.data() + first);
    __builtin_prefetch(targets.data() + last);
    if (!weighted()) return;
    for (const Index entry : {first, std::min(first + line, last), last})
      __builtin_prefetch(weights.data() + entry);
  }

  /// The rows in a chunk of a parallel loop that visits their entries.
  [[nodiscard]] Index grain() const {
    constexpr Index entries_per_chunk = 32768;
    return std::max<Index>(1, entries_per_chunk * nodes() / (entries() + 4 * nodes() + 1));
  }

  [[nodiscard]] double volume() const { return std::reduce(degrees.begin(), degrees.end()); }

  /// Turns the row sizes left in `offsets[1…]` into offsets, and makes room for the entries.
  void allocate_rows(bool with_weights) {
    offsets[0] = 0;
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    targets.resize(entries());
    weights.resize(with_weights ? entries() : 0);
  }

  void sum_degrees(const Context& context) {
    degrees.resize(nodes());
    parallel_for(context, nodes(), weighted() ? grain() : light_grain, [&](Index node) {
      degrees[node] = weighted() ? std::reduce(weights.data() + offsets[node],
                                               weights.data() + offsets[node + 1])
                                 : static_cast<double>(row_size(node));
    });
  }
};

/// Checked rows without degrees, whose weights are multiples of `unit`.
struct RawRows {
  Csr rows;
  double unit = 1;
  Index loops = 0;
};

/// The graph among `kept`, whose i-th node becomes node i. `new_number` maps the other way, and
/// holds −1 for a node that is left out.
inline Csr subgraph(const Context& context, const Csr& graph, std::span<const Node> kept,
                    std::span<const Node> new_number) {
  const Index count = std::ssize(kept);
  Csr part;
  part.offsets.resize(count + 1);
  parallel_for(context, count, graph.grain(), [&](Index node) {
    const auto row = graph.neighbours(kept[node]);
    part.offsets[node + 1] =
        count == graph.nodes()
            ? std::ssize(row)
            : std::count_if(row.begin(), row.end(), [&](Node v) { return new_number[v] >= 0; });
  });
  part.allocate_rows(graph.weighted());
  parallel_for(context, count, graph.grain(), [&](Index node) {
    graph.prefetch_after(kept, node);
    Index entry = part.offsets[node];
    graph.for_each_neighbour(kept[node], [&](Node neighbour, double weight) {
      if (new_number[neighbour] < 0) return;
      if (graph.weighted()) part.weights[entry] = weight;
      part.targets[entry++] = new_number[neighbour];
    });
  });
  part.sum_degrees(context);
  return part;
}

/// As above, in time that also depends on the whole graph's node count.
inline Csr subgraph(const Context& context, const Csr& graph, std::span<const Node> kept) {
  Buffer<Node> new_number(graph.nodes(), -1);
  parallel_for(context, std::ssize(kept), light_grain,
               [&](Index node) { new_number[kept[node]] = static_cast<Node>(node); });
  return subgraph(context, graph, kept, new_number);
}

}  // namespace cheeger::detail
