#pragma once

// From a list of arcs in any order to sorted rows.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/core/random.hpp>
#include <cheeger/detail/graph/csr.hpp>

namespace cheeger::detail {

inline void require_node_count(Index nodes) {
  constexpr Index most = std::numeric_limits<Node>::max() - 1;
  require(nodes >= 0, "a graph cannot have ", nodes, " nodes");
  require<LimitError>(nodes <= most, "a graph may have ", most, " nodes, not ", nodes);
  require_memory(32.0 * static_cast<double>(nodes), message("a graph of ", nodes, " nodes"));
}

/// Arcs with positive weights. One whose ends are equal is a gap in the list, and is skipped.
struct Arcs {
  Buffer<Node> from;
  Buffer<Node> to;
  Buffer<double> weights;  ///< Empty for arcs without weights.

  [[nodiscard]] Index size() const { return std::ssize(from); }

  void add(Index source, Index target, double weight) {
    from.push_back(static_cast<Node>(source));
    to.push_back(static_cast<Node>(target));
    weights.push_back(weight);
  }
};

enum class Direction { as_given, both_ways };

/// An arc's term in a sum that is zero when each arc has a mirror image of the same weight, and
/// otherwise is zero once in 2^64. It spares the symmetry check a random access for each entry.
inline std::uint64_t mirror_fingerprint(Index from, Index to, double weight) {
  const auto pair = static_cast<std::uint64_t>((std::min(from, to) << 32) | std::max(from, to));
  const auto bits = std::bit_cast<std::uint64_t>(weight);
  const std::uint64_t term = scramble(pair + (bits ^ (bits >> 29)) * 0x9e3779b97f4a7c15ULL);
  return from < to ? term : -term;
}

struct PlainArc {
  static constexpr bool weighted = false;
  Node from;
  Node to;
};

struct WeightedArc {
  static constexpr bool weighted = true;
  Node from;
  Node to;
  double weight;
};

/// Arcs grouped by buckets of consecutive rows, so that each bucket can be sorted in cache.
template <class Arc>
struct BucketedArcs {
  int shift;                  ///< Row r is in bucket r >> shift.
  std::vector<Index> starts;  ///< Where each bucket begins, and the last one ends.
  Buffer<Arc> arcs;
};

inline int bits_for(Index count) { return static_cast<int>(std::bit_width(std::uint64_t(count))); }

template <class Arc>
BucketedArcs<Arc> group_by_bucket(const Context& context, Index nodes, const Arcs& arcs,
                                  Direction direction) {
  const int shift = std::max(0, bits_for(nodes) - std::min(bits_for(arcs.size() >> 14), 9));
  const Index buckets = (nodes >> shift) + 1;
  const Index grain = std::max<Index>(1 << 16, arcs.size() / 64);
  const auto for_each_arc = [&](Chunk chunk, const auto& visit) {
    const Node* const from = arcs.from.data();
    const Node* const to = arcs.to.data();
    const bool mirror = direction == Direction::both_ways;
    for (Index arc = chunk.begin; arc < chunk.end; ++arc) {
      const Node source = from[arc];
      const Node target = to[arc];
      if (source == target) continue;
      visit(source, target, arc);
      if (mirror) visit(target, source, arc);
    }
  };
  auto cursors = parallel_map(context, arcs.size(), grain, [&](Chunk chunk) {
    std::vector<Index> counts(buckets);
    for_each_arc(chunk, [&counts, shift](Node from, Node, Index) { ++counts[from >> shift]; });
    return counts;
  });
  BucketedArcs<Arc> grouped{shift, std::vector<Index>(buckets + 1), {}};
  Index total = 0;
  for (Index bucket = 0; bucket < buckets; ++bucket) {
    for (auto& cursor : cursors) total += std::exchange(cursor[bucket], total);
    grouped.starts[bucket + 1] = total;
  }
  grouped.arcs = Buffer<Arc>(total);
  parallel_chunks(context, arcs.size(), grain, [&](Chunk chunk) {
    Index* const cursor = cursors[chunk.index].data();
    Arc* const places = grouped.arcs.data();
    for_each_arc(chunk, [&, cursor, places, shift](Node from, Node to, Index arc) {
      Arc& place = places[cursor[from >> shift]++];
      place.from = from;
      place.to = to;
      if constexpr (Arc::weighted) place.weight = arcs.weights[arc];
    });
  });
  return grouped;
}

/// One stable pass of a radix sort, for keys below `range`.
template <class Arc, class Key>
void counting_sort(std::span<Arc> arcs, std::span<Arc> sorted, Index range, Key key) {
  std::vector<Index> places(range + 1);
  for (const Arc& arc : arcs) ++places[key(arc) + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  for (const Arc& arc : arcs) sorted[places[key(arc)]++] = arc;
}

/// Sorts a bucket by row and target, merges repeats towards its start, and leaves the size of each
/// row in `row_sizes`. The sort is stable, so both ends of an edge add its repeats in one order.
template <class Arc>
void sort_bucket(std::span<Arc> bucket, Index nodes, Index first_row, std::span<Index> row_sizes,
                 Buffer<Arc>& scratch) {
  if (scratch.size() < bucket.size()) scratch = Buffer<Arc>(bucket.size() * 5 / 4);
  std::span<Arc> arcs = bucket;
  std::span<Arc> spare(scratch.data(), bucket.size());

  std::vector<Node> last_target(row_sizes.size());
  bool targets_rise = true;
  for (std::size_t i = 0; i < arcs.size() && targets_rise; ++i) {
    targets_rise = std::exchange(last_target[arcs[i].from - first_row], arcs[i].to) <= arcs[i].to;
  }
  if (!targets_rise) {
    const int bits = bits_for(nodes);
    const int passes = (bits + 10) / 11;
    const int digit = (bits + passes - 1) / passes;
    for (int low = 0; low < bits; low += digit) {
      counting_sort(arcs, spare, Index{1} << digit,
                    [=](const Arc& arc) { return (arc.to >> low) & ((1 << digit) - 1); });
      std::swap(arcs, spare);
    }
  }
  counting_sort(arcs, spare, std::ssize(row_sizes),
                [=](const Arc& arc) { return arc.from - first_row; });

  std::fill(row_sizes.begin(), row_sizes.end(), 0);
  Index kept = 0;
  PlainArc previous{-1, -1};
  for (const Arc arc : spare) {
    if (arc.to != previous.to || arc.from != previous.from) {
      bucket[kept++] = arc;
      ++row_sizes[arc.from - first_row];
      previous = {arc.from, arc.to};
    } else if constexpr (Arc::weighted) {
      bucket[kept - 1].weight += arc.weight;
    }
  }
}

template <class Arc>
Csr assemble_as(const Context& context, Index nodes, const Arcs& arcs, Direction direction) {
  BucketedArcs<Arc> grouped = group_by_bucket<Arc>(context, nodes, arcs, direction);
  const Index buckets = std::ssize(grouped.starts) - 1;
  const auto first_row = [&](Index bucket) { return std::min(bucket << grouped.shift, nodes); };

  Csr rows;
  rows.offsets.resize(nodes + 1);
  std::vector<Buffer<Arc>> scratch(context.threads);
  parallel_chunks(context, buckets, 1, [&](Chunk chunk) {
    Arc* const all = grouped.arcs.data();
    Index* const sizes = rows.offsets.data() + 1;
    sort_bucket<Arc>({all + grouped.starts[chunk.begin], all + grouped.starts[chunk.end]}, nodes,
                     first_row(chunk.begin),
                     {sizes + first_row(chunk.begin), sizes + first_row(chunk.end)},
                     scratch[chunk.worker]);
  });
  rows.allocate_rows(Arc::weighted);
  parallel_for(context, buckets, 4, [&](Index bucket) {
    const Arc* arc = grouped.arcs.data() + grouped.starts[bucket];
    const Index end = rows.offsets[first_row(bucket + 1)];
    for (Index entry = rows.offsets[first_row(bucket)]; entry < end; ++entry, ++arc) {
      rows.targets[entry] = arc->to;
      if constexpr (Arc::weighted) rows.weights[entry] = arc->weight;
    }
  });
  return rows;
}

/// Sorted rows, without degrees, from arcs with weights. Repeats add up.
inline Csr assemble_rows(const Context& context, Index nodes, const Arcs& arcs,
                         Direction direction) {
  return assemble_as<WeightedArc>(context, nodes, arcs, direction);
}

/// As above, for arcs without weights. Repeats collapse.
inline Csr assemble_pattern(const Context& context, Index nodes, const Arcs& arcs,
                            Direction direction) {
  return assemble_as<PlainArc>(context, nodes, arcs, direction);
}

}  // namespace cheeger::detail
