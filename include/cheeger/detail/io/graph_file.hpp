#pragma once

// The one rule for direction and repeats.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include <cheeger/detail/graph/from_matrix.hpp>
#include <cheeger/detail/io/name_index.hpp>
#include <cheeger/detail/io/pieces.hpp>
#include <cheeger/detail/io/remedy.hpp>
#include <cheeger/detail/io/weights.hpp>
#include <cheeger/io/read.hpp>

namespace cheeger::detail {

inline void require_node_count(Index nodes, const ReadOptions& options) {
  require_node_count(nodes);
  require<LimitError>(nodes <= options.max_nodes, "the graph has ", nodes,
                      " nodes, and max_nodes is ", options.max_nodes);
}

inline Arcs allocate_arcs(Index count, bool weighted) {
  // With the two copies that sorting them into rows takes.
  require_memory(static_cast<double>(count) * (weighted ? 72 : 32),
                 message("a file of ", count, " entries"));
  return {Buffer<Node>(count), Buffer<Node>(count), Buffer<double>(weighted ? count : 0)};
}

/// Fills one piece's slots in a list of arcs, and on leaving marks those that are left over.
class ArcWriter {
 public:
  ArcWriter(Arcs& arcs, const Pieces& pieces, Index piece)
      : from_(arcs.from.data()),
        to_(arcs.to.data()),
        weights_(arcs.weights.empty() ? nullptr : arcs.weights.data()),
        slot_(pieces.first_slot(piece)),
        end_(pieces.first_slot(piece + 1)) {}

  ArcWriter(const ArcWriter&) = delete;
  ArcWriter& operator=(const ArcWriter&) = delete;

  ~ArcWriter() {
    while (slot_ < end_) add(no_node, no_node, 0);
  }

  void add(Index from, Index to, double weight) {
    from_[slot_] = static_cast<Node>(from);
    to_[slot_] = static_cast<Node>(to);
    if (weights_ != nullptr) weights_[slot_] = weight;
    ++slot_;
  }

 private:
  Node* from_;
  Node* to_;
  double* weights_;
  Index slot_;
  Index end_;
};

struct ArcTally {
  Index entries = 0;
  Index zeros = 0;
  Index loops = 0;
  std::uint64_t fingerprint = 0;
  double loop_weight = 0;

  [[nodiscard]] Index proper() const { return entries - zeros - loops; }

  void operator+=(const ArcTally& other) {
    entries += other.entries;
    zeros += other.zeros;
    loops += other.loops;
    fingerprint += other.fingerprint;
    loop_weight += other.loop_weight;
  }
};

inline ArcTally tally_arcs(const Context& context, const Arcs& arcs) {
  return parallel_sum(context, arcs.size(), 8 * light_grain, ArcTally{}, [&](Chunk chunk) {
    ArcTally tally;
    for (Index arc = chunk.begin; arc < chunk.end; ++arc) {
      if (arcs.from[arc] == no_node) continue;
      const double weight = arcs.weights.empty() ? 1 : arcs.weights[arc];
      ++tally.entries;
      if (weight == 0) {
        ++tally.zeros;
      } else if (arcs.from[arc] == arcs.to[arc]) {
        ++tally.loops;
        tally.loop_weight += weight;
      } else {
        tally.fingerprint += mirror_fingerprint(arcs.from[arc], arcs.to[arc], weight);
      }
    }
    return tally;
  });
}

/// A test of one node, which spares most directed files the sorting that a test of all takes. There
/// must be an arc that is no gap.
inline bool first_node_is_mirrored(const Arcs& arcs, double rounding) {
  const Node node = *std::mismatch(arcs.from.begin(), arcs.from.end(), arcs.to.begin()).first;
  std::map<Node, std::array<double, 2>> out_and_in;
  for (const bool out : {true, false}) {
    const Buffer<Node>& ends = out ? arcs.from : arcs.to;
    for (auto at = ends.begin(); (at = std::find(at, ends.end(), node)) != ends.end(); ++at) {
      const Index arc = at - ends.begin();
      out_and_in[(out ? arcs.to : arcs.from)[arc]][out ? 0 : 1] += arcs.weights[arc];
    }
  }
  double heaviest = 0;
  double widest_gap = 0;
  for (const auto& [other, weights] : out_and_in) {
    heaviest = std::max(heaviest, weights[0]);
    widest_gap = std::max(widest_gap, std::abs(weights[0] - weights[1]));
  }
  return widest_gap <= rounding * heaviest;
}

/// Whether each arc has a mirror image that differs only by rounding. That is judged beside the
/// heaviest arcs at its ends, since a light one may be what a subtraction left. In a list, rounding
/// is that of a float or of the last printed digit. A matrix has both entries whatever it means, so
/// there two decimals are enough.
inline bool mirrored_up_to_rounding(const Context& context, Index nodes, const Arcs& arcs,
                                    const ArcTally& tally, GraphFormat format) {
  const bool matrix =
      format == GraphFormat::adjacency_table || format == GraphFormat::matrix_market;
  const double rounding = matrix ? 2e-2 : 1e-4;
  const double as_good_as_zero = matrix ? rounding : 1e-7;
  if (tally.proper() == 0 || !first_node_is_mirrored(arcs, rounding)) return false;
  const Csr rows = assemble_rows(context, nodes, arcs, Direction::as_given);
  Buffer<double> heaviest(nodes, 0);
  parallel_for(context, nodes, rows.grain(), [&](Index u) {
    rows.for_each_neighbour(u, [&](Node, double w) { heaviest[u] = std::max(heaviest[u], w); });
  });
  return parallel_sum(context, nodes, rows.grain(), Index{0}, [&](Chunk chunk) {
           Index unmatched = 0;
           for (Index u = chunk.begin; u < chunk.end && unmatched == 0; ++u) {
             rows.for_each_neighbour(u, [&](Node v, double weight) {
               const double mirror = arc_weight(rows, v, u);
               const double allowed =
                   (mirror > 0 ? rounding : as_good_as_zero) * std::min(heaviest[u], heaviest[v]);
               unmatched += static_cast<Index>(std::abs(weight - mirror) > allowed);
             });
           }
           return unmatched;
         }) == 0;
}

inline void doubt_distances(const Graph& graph, const ArcTally& tally, const ReadOptions& options) {
  constexpr double rounding = 1e-6;
  const double diagonal = tally.loop_weight * static_cast<double>(graph.nodes());
  if (diagonal > rounding * graph.total_weight() || !looks_like_distances(graph.csr())) return;
  fail("the numbers look like distances, and as weights they would join what is far apart; use ",
       remedy(options, "distances", "true"), ", or ", remedy(options, "distances", "false"),
       " if a larger number is a closer tie");
}

/// Makes the graph of a file's entries. Direction is ignored. Repeats collapse, or add up if they
/// have weights, except that a file which lists every edge both ways alike counts each once.
inline GraphFile merge_arcs(const Context& context, Arcs arcs, ArcTally tally, NodeNames names,
                            GraphFormat format, const ReadOptions& options, Remarks remarks = {}) {
  GraphFile file{std::move(remarks), {}, std::move(names), format};
  file.entries = tally.entries;
  if (reweigh(context, arcs, options, file)) tally = tally_arcs(context, arcs);
  file.weighted = !arcs.weights.empty();
  file.mirrored = tally.proper() > 0 && tally.fingerprint == 0;
  file.zeros = tally.zeros;
  if (file.mirrored || file.zeros > 0) {
    parallel_for(context, arcs.size(), 8 * light_grain, [&](Index arc) {
      const bool zero = file.weighted && arcs.weights[arc] == 0;
      const bool mirror_image = file.mirrored && arcs.from[arc] > arcs.to[arc];
      arcs.to[arc] = zero || mirror_image ? arcs.from[arc] : arcs.to[arc];
    });
  }
  if (options.unweighted) file.weighted = false;
  context.report("building the graph", 0);
  if (file.weighted && !file.mirrored &&
      mirrored_up_to_rounding(context, file.names.size(), arcs, tally, format)) {
    file.mirrored = true;
    for (double& weight : arcs.weights) weight -= weight / 2;  // Never 0, unlike the half.
  }
  const auto assemble = file.weighted ? assemble_rows : assemble_pattern;
  Csr rows = assemble(context, file.names.size(), arcs, Direction::both_ways);
  file.graph = Graph(context, {std::move(rows), 1, tally.loops});
  if (!options.distances) doubt_distances(file.graph, tally, options);
  file.repeats = std::max<Index>(0, tally.proper() - file.graph.edges() * (file.mirrored ? 2 : 1));
  return file;
}

inline GraphFile merge_arcs(const Context& context, Arcs arcs, NodeNames names, GraphFormat format,
                            const ReadOptions& options, Remarks remarks) {
  require_node_count(names.size(), options);
  const ArcTally tally = tally_arcs(context, arcs);
  return merge_arcs(context, std::move(arcs), tally, std::move(names), format, options,
                    std::move(remarks));
}

}  // namespace cheeger::detail
