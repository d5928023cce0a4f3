#pragma once

// Ever coarser versions of a pencil, down to one that a dense solve can take.

#include <algorithm>
#include <array>
#include <vector>

#include <cheeger/detail/core/order.hpp>
#include <cheeger/detail/eigen/dense.hpp>
#include <cheeger/detail/eigen/prolongator.hpp>
#include <cheeger/detail/eigen/trees.hpp>

namespace cheeger::detail {

/// A low value, over a sample of nodes, of the strongest edge's weight for each unit of mass.
inline double typical_strength(const Pencil& pencil) {
  constexpr Index samples = 257;
  constexpr double low = 0.25;
  return sampled_quantile(pencil.size(), samples, low, [&](Index node) {
    double strongest = 0;
    pencil.graph.for_each_neighbour(
        node, [&](Node, double weight) { strongest = std::max(strongest, weight); });
    return strongest / pencil.mass[node];
  });
}

/// Without smoothing, vectors change in jumps, which makes a contracted graph too stiff. This puts
/// the resistance within the two groups in series with each edge. A true bottleneck is weak beside
/// what lies within its groups, and keeps its weight.
inline void soften(const Context& context, const Csr& fine, const Aggregation& aggregation,
                   Csr& coarse) {
  constexpr double most_per_end = 0.45;
  Buffer<double> resistance = sum_over_groups(context, aggregation, fine.degrees);
  parallel_for(context, coarse.nodes(), light_grain, [&](Index group) {
    const double within =
        std::max(resistance[group] - coarse.degrees[group], 1e-15 * resistance[group]);
    const auto links = static_cast<double>(aggregation.groups[group].size() - 1);
    resistance[group] = links == 0 ? 0 : links / within;
  });
  parallel_for(context, coarse.nodes(), coarse.grain(), [&](Index a) {
    double degree = 0;
    for (Index e = coarse.offsets[a]; e < coarse.offsets[a + 1]; ++e) {
      double& weight = coarse.weights[e];
      // Both ends in one register, since g++ would branch on plain numbers.
      using Ends = Register<double, 16>;
      Ends ends = weight * Ends{resistance[a], resistance[coarse.targets[e]]};
      ends = ends > 0 ? ends : Ends{};
      ends = ends < most_per_end ? ends : Ends{} + most_per_end;
      weight /= 1 + (ends[0] + ends[1]);
      degree += weight;
    }
    coarse.degrees[a] = degree;
  });
}

/// One level below another.
struct CoarseLevel {
  Prolongator up;    ///< P
  Prolongator down;  ///< Pᵀ
  Csr graph;
  Buffer<double> mass;
  Buffer<double> diagonal_shift;
};

class Hierarchy {
 public:
  /// Coarsens until a level is small for a block of this width, or will not shrink.
  Hierarchy(const Context& context, const Pencil& finest, Index width, double smoothing_budget)
      : finest_(finest),
        fork_sizes_(fork_sizes(finest.graph)),
        smoothing_budget_(smoothing_budget * (width > wide_block ? wide_block_factor : 1) *
                          static_cast<double>(finest.graph.entries())) {
    const Index small = std::clamp(last_rows_per_vector * width, fewest_last_rows, most_last_rows);
    while (last().size() > small) {
      if (!coarsen(context)) return;
    }
    coarsest_ = dense_eigenpairs(context, last(), last().size());
  }

  [[nodiscard]] Index levels() const { return 1 + std::ssize(coarse_); }

  [[nodiscard]] Pencil pencil(Index level) const {
    if (level == 0) return finest_;
    return {coarse(level).graph, coarse(level).mass, coarse(level).diagonal_shift};
  }

  /// From level 1 on.
  [[nodiscard]] const CoarseLevel& coarse(Index level) const { return coarse_[level - 1]; }

  /// All pairs of the last level; none if that is still large.
  [[nodiscard]] const DensePairs& coarsest() const { return coarsest_; }

  /// About the eigenvalue of this rank. Those that the last level lacks vary within its groups.
  [[nodiscard]] double estimate(Index rank) const {
    if (rank <= coarsest_.values.size()) return coarsest_.values[rank - 1];
    return typical_strength(pencil(std::max<Index>(0, levels() - 2)));
  }

 private:
  /// Smoothing saves iterations, and so is worth more to a wide block.
  static constexpr Index wide_block = 24;
  static constexpr double wide_block_factor = 3;
  /// The last level is large enough to start a block, and small enough for a dense solve.
  static constexpr Index last_rows_per_vector = 5;
  static constexpr Index fewest_last_rows = 64;
  static constexpr Index most_last_rows = 640;
  static constexpr int high_degree = 8;
  /// The weakest edge that may join a group, beside a typical one. Each is tried until the groups
  /// are at most this share of the nodes.
  static constexpr std::array strength_shares{0.25, 0.01, 0.0};
  static constexpr double good_shrinkage = 0.7;
  static constexpr double least_shrinkage = 0.9;

  [[nodiscard]] Pencil last() const { return pencil(levels() - 1); }

  /// Where large trees branch, all of a low eigenvector's change lies in a few edges, which no
  /// group may hide. These labels keep each such fork alone, until the groups are as large as its
  /// branches.
  [[nodiscard]] Buffer<Node> fork_labels() const {
    constexpr Index groups_per_branch = 16;  // So at most one node in 16 stays alone.
    const Index large = groups_per_branch * finest_.size() / last().size();
    Buffer<Node> labels;
    for (Node node = 0; node < std::ssize(fork_sizes_); ++node) {
      if (fork_sizes_[node] <= large) continue;
      labels.resize(fork_sizes_.size(), 0);
      labels[node] = node + 1;
    }
    return labels;
  }

  bool coarsen(const Context& context) {
    const Pencil fine = last();
    // Low eigenvectors vary within the large neighbourhoods of a well-connected graph.
    const bool well_connected = levels() == 1 && fine.graph.entries() > high_degree * fine.size();
    // Weakly attached groups carry low eigenvectors, so they stay apart while others can merge.
    const double typical = typical_strength(fine);
    const Index before = levels();
    Buffer<Node> labels = fork_labels();
    for (const double share : strength_shares) {
      const Aggregation aggregation =
          aggregate(context, fine.graph,
                    {.mass = fine.mass,
                     .group_size = well_connected ? high_degree : whole_neighbourhood,
                     .min_strength = share * typical,
                     .labels = labels});
      labels.clear();
      if (static_cast<double>(aggregation.count()) >
          (share > 0 ? good_shrinkage : least_shrinkage) * static_cast<double>(fine.size()))
        continue;
      coarse_.push_back(level_of(context, fine, aggregation));
      Buffer<Node> sizes(fork_sizes_.empty() ? 0 : aggregation.count());
      for (Index group = 0; group < std::ssize(sizes); ++group)
        sizes[group] = fork_sizes_[aggregation.seeds[group]];
      fork_sizes_ = std::move(sizes);
      break;
    }
    return levels() > before;
  }

  [[nodiscard]] CoarseLevel level_of(const Context& context, const Pencil& fine,
                                     const Aggregation& aggregation) const {
    CoarseLevel level;
    const bool smooth = smoothing_cost(fine.graph, aggregation) <= smoothing_budget_;
    level.up = smooth ? smoothed_prolongator(context, fine.graph, aggregation)
                      : plain_prolongator(context, aggregation);
    level.down = transposed(context, level.up, aggregation.count());
    if (smooth) {
      level.graph = coarse_graph(context, fine.graph, level.up, level.down);
    } else {
      level.graph = contract(context, fine.graph, aggregation);
      soften(context, fine.graph, aggregation, level.graph);
    }

    level.mass = level.down.times(context, fine.mass);
    level.diagonal_shift = level.down.times(context, fine.diagonal_shift);
    return level;
  }

  Pencil finest_;
  Buffer<Node> fork_sizes_;  ///< For each node of the last level.
  double smoothing_budget_;
  std::vector<CoarseLevel> coarse_;
  DensePairs coarsest_;
};

}  // namespace cheeger::detail
