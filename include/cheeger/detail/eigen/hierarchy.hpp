#pragma once

// Ever coarser versions of a pencil, down to one that a dense solve can take.

#include <algorithm>
#include <vector>

#include <cheeger/detail/core/order.hpp>
#include <cheeger/detail/eigen/dense.hpp>
#include <cheeger/detail/eigen/prolongator.hpp>

namespace cheeger::detail {

/// A low value, over a sample of nodes, of the strongest edge's weight for each unit of mass.
inline double typical_strength(const Pencil& pencil) {
  return sampled_quantile(pencil.size(), 257, 0.25, [&](Index node) {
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
        // Smoothing saves iterations, and so is worth more to a wide block.
        smoothing_budget_(smoothing_budget * (width > 24 ? 3 : 1) *
                          static_cast<double>(finest.graph.entries())) {
    const Index small = std::max<Index>(64, std::min<Index>(5 * width, 640));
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
  [[nodiscard]] Pencil last() const { return pencil(levels() - 1); }

  bool coarsen(const Context& context) {
    const Pencil fine = last();
    // Low eigenvectors vary within the large neighbourhoods of a well-connected graph.
    const bool well_connected = levels() == 1 && fine.graph.entries() > 8 * fine.size();
    // Weakly attached groups carry low eigenvectors, so they stay apart while others can merge.
    const double typical = typical_strength(fine);
    const Index before = levels();
    for (const double share : {0.25, 0.01, 0.0}) {
      const Aggregation aggregation =
          aggregate(context, fine.graph,
                    {.mass = fine.mass,
                     .group_size = well_connected ? 8 : whole_neighbourhood,
                     .min_strength = share * typical});
      if (10 * aggregation.count() > (share > 0 ? 7 : 9) * fine.size()) continue;
      coarse_.push_back(level_of(context, fine, aggregation));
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
  double smoothing_budget_;
  std::vector<CoarseLevel> coarse_;
  DensePairs coarsest_;
};

}  // namespace cheeger::detail
