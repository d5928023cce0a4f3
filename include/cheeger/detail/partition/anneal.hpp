#pragma once

// Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) of the boundary between parts. A few
// cool sweeps let it drift further than FM searches reach, since most nodes cost one comparison.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

#include <cheeger/detail/multilevel/levels.hpp>

namespace cheeger::detail {

/// Anneals one chunk of consecutive nodes, and sees the others as they were at the start.
class ChunkAnnealer {
 public:
  /// What all chunks share. Each writes only its own stretch of `labels` and `hopes`.
  struct Shared {
    const MassGraph& graph;
    const BalancedCut& objective;
    const Boundary& boundary;
    const Labels& before;
    Labels& labels;
    Buffer<double> hopes;        ///< About the gain of a node's best move, mostly more.
    std::vector<double> rivals;  ///< For each part, the chunks that draw on its room.
  };

  ChunkAnnealer(Shared& shared, Chunk chunk, std::uint64_t seed)
      : shared_(shared),
        edges_(shared.graph.edges),
        first_(static_cast<Node>(chunk.begin)),
        places_(chunk.end - chunk.begin, unseen),
        parts_(shared.boundary.parts),
        tally_(parts_.size()),
        random_(seed, chunk.index) {
    const std::vector<Node>& rim = shared.boundary.nodes;
    for (Index i = std::lower_bound(rim.begin(), rim.end(), first_) - rim.begin();
         i < std::ssize(rim) && owns(rim[i]); ++i) {
      raise_hope(rim[i], 2 * shared.boundary.leaving[i]);
    }
  }

  void sweep(double temperature) {
    const double hopeless = -5 * temperature;  // Such a move is made once in 150 sweeps.
    const double* const hopes = shared_.hopes.data();
    std::size_t kept = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): moves add to the list.
    for (std::size_t i = 0; i < list_.size(); ++i) {
      const Node node = list_[i];
      const double least_gain = temperature * log_of_uniform();
      if (hopes[node] >= least_gain) try_move(node, least_gain);
      const bool stays = hopes[node] >= hopeless;
      places_[node - first_] = stays ? listed : dropped;
      list_[kept] = node;
      kept += static_cast<std::size_t>(stays);
    }
    list_.resize(kept);
  }

 private:
  enum Place : std::uint8_t { unseen, listed, dropped };

  [[nodiscard]] bool owns(Node node) const {
    return static_cast<std::size_t>(node - first_) < places_.size();
  }

  /// Roughly: the bits of a float are nearly its logarithm.
  double log_of_uniform() {
    constexpr int bits = 24;
    constexpr int bias = 127;
    const auto draw = static_cast<float>(static_cast<int>(random_.bits() >> (64 - bits)) + 1);
    return std::numbers::ln2 * (std::bit_cast<std::int32_t>(draw) * 0x1p-23 - bias - bits);
  }

  CHEEGER_INLINE void raise_hope(Node node, double rise) {
    const Place place = std::exchange(places_[node - first_], listed);
    if (place != listed) {
      if (place == unseen) shared_.hopes[node] = -edges_.degrees[node];
      list_.push_back(node);
    }
    shared_.hopes[node] += rise;
  }

  void try_move(Node node, double least_gain) {
    int* const labels = shared_.labels.data();
    const int* const before = shared_.before.data();
    const int from = labels[node];
    const double mass = shared_.graph.mass[node];
    const double size = shared_.graph.size(node);
    Move move{.node = node, .from = from};
    move.inside = tally_.count(edges_, node, from, [&](Node other) CHEEGER_INLINE {
      return (owns(other) ? labels : before)[other];
    });
    Move best = move;
    double strongest = 0;
    for (const int to : tally_.others()) {
      move.to = to;
      move.toward = tally_.take(to);
      strongest = std::max(strongest, move.toward);
      move.gain = shared_.objective.gain(move, mass, parts_[from], parts_[to]);
      const double grown = parts_[to].mass + shared_.rivals[to] * mass;
      if (move.gain > best.gain && grown <= shared_.objective.capacities[to]) best = move;
    }
    shared_.hopes[node] = strongest - move.inside;
    if (best.gain < least_gain || parts_[from].size <= shared_.rivals[from] * size) return;

    labels[node] = best.to;
    parts_[from] += {-shared_.rivals[from] * size, -shared_.rivals[from] * mass};
    parts_[best.to] += {shared_.rivals[best.to] * size, shared_.rivals[best.to] * mass};
    shared_.hopes[node] = std::max(strongest, best.inside) - best.toward;
    edges_.for_each_neighbour(node, [&](Node other, double weight) CHEEGER_INLINE {
      if (!owns(other)) return;
      const auto left_behind = static_cast<int>(labels[other] == from);
      const auto joined = static_cast<int>(labels[other] == best.to);
      raise_hope(other, (1 + left_behind - 3 * joined) * weight);
    });
  }

  Shared& shared_;
  const Csr& edges_;
  Node first_;
  std::vector<Place> places_;
  std::vector<Node> list_;
  std::vector<Part> parts_;
  Tally tally_;
  Random random_;
};

/// The scale of a move's gain: a cut edge's weight, times the root of a boundary node's edges.
inline double typical_gain(const Csr& graph, const Labels& labels, const Boundary& boundary) {
  const Index rim = std::ssize(boundary.nodes);
  const Index samples = std::min<Index>(rim, 256);
  double weight = 0;
  double edges = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    const Node node = boundary.nodes[sample * rim / samples];
    weight += boundary.leaving[sample * rim / samples];
    for (const Node other : graph.neighbours(node)) edges += labels[other] != labels[node] ? 1 : 0;
  }
  return weight / edges *
         std::sqrt(static_cast<double>(boundary.entries) / static_cast<double>(rim));
}

/// Aims to keep the parts within their capacities. Adds the nodes around its moves to `rim`.
inline void anneal(const Context& context, const MassGraph& graph, const BalancedCut& objective,
                   const Boundary& boundary, Labels& labels, Suspects& rim, int sweeps) {
  constexpr double first_heat = 0.27;  // In typical gains, as is the last.
  constexpr double last_heat = 0.08;
  constexpr Index least_shared_boundary = 1024;
  const Index n = graph.nodes();
  const Index grain = std::ssize(boundary.nodes) < least_shared_boundary
                          ? n
                          : local_grain(graph.edges, light_grain / 2);
  const Labels before = labels;
  ChunkAnnealer::Shared shared{graph,
                               objective,
                               boundary,
                               before,
                               labels,
                               Buffer<double>(n),
                               std::vector<double>(boundary.parts.size(), 0)};
  std::vector<Index> last_chunk(boundary.parts.size(), -1);
  const Index chunks = chunk_count(n, grain);
  Index chunk = 0;
  for (const Node node : boundary.nodes) {
    while (node >= n * (chunk + 1) / chunks) ++chunk;
    if (std::exchange(last_chunk[labels[node]], chunk) != chunk) ++shared.rivals[labels[node]];
  }
  const double unit = typical_gain(graph.edges, labels, boundary);
  const auto moved = parallel_map(context, n, grain, [&](Chunk own) {
    ChunkAnnealer annealer(shared, own, context.seed + n);
    for (int sweep = 1; sweep <= sweeps; ++sweep) {
      context.check_cancelled();
      annealer.sweep(unit * (first_heat + (last_heat - first_heat) * sweep / sweeps));
    }
    std::vector<Node> nodes;
    for (auto node = static_cast<Node>(own.begin); node < own.end; ++node) {
      if (labels[node] != before[node]) nodes.push_back(node);
    }
    return nodes;
  });
  for (const std::vector<Node>& nodes : moved) {
    for (const Node node : nodes) {
      rim[node] = 1;
      for (const Node neighbour : graph.edges.neighbours(node)) rim[neighbour] = 1;
    }
  }
}

}  // namespace cheeger::detail
