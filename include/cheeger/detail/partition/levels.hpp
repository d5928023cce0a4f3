#pragma once

// Multilevel balanced partitioning (Karypis and Kumar, 1998): coarsen, split the coarsest graph by
// recursive bisection, then restore the balance and refine on each level on the way back.

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/multilevel/refine.hpp>
#include <cheeger/detail/partition/balance.hpp>

namespace cheeger::detail {

/// The graph among some nodes, with their masses.
struct Subgraph {
  Csr edges;
  std::vector<double> mass;
  std::vector<double> sizes;

  Subgraph(const MassGraph& whole, std::span<const Node> members, Csr among)
      : edges(std::move(among)) {
    for (const Node member : members) {
      mass.push_back(whole.mass[member]);
      if (!whole.sizes.empty()) sizes.push_back(whole.sizes[member]);
    }
  }

  [[nodiscard]] MassGraph view() const { return {edges, mass, sizes}; }
};

/// The best of several calls of `attempt(context)`, each with a seed of its own.
template <class Attempt>
Split best_of(const Context& context, Index attempts, const Attempt& attempt) {
  std::vector<Split> splits = parallel_map(context, attempts, 1, [&](Chunk chunk) {
    return attempt(context.serial(Random(context.seed, chunk.index).bits()));
  });
  return std::move(*std::min_element(splits.begin(), splits.end()));
}

inline constexpr Index coarsest_nodes_per_part = 30;
inline constexpr Effort quick_effort{
    .patience = 8, .seed_share = 0.3, .rounds = 2, .least_gain = 1e-2};
inline constexpr Effort full_effort{
    .patience = 50, .seed_share = 0.3, .rounds = 4, .least_gain = 3e-3};

/// Coarsens to about `few` nodes, within `labels` if there are any. Then lets `start(coarsest,
/// labels)` set the labels there, and refines them on the way back.
template <class Start>
Split split_on_levels(const Context& context, const MassGraph& graph, const PartLimits& limits,
                      Labels labels, Index few, const Effort& effort, const Start& start) {
  constexpr double heaviest = 3;  // In mean nodes of the coarsest graph.
  const AggregationRule pairs{.mass = {},
                              .group_size = 2,
                              .max_mass = heaviest * sum_of(graph.mass) / static_cast<double>(few),
                              .labels = as_span(labels),
                              .shuffle = context.seed};
  Split split;
  bool coarsest = true;
  uncoarsen(context, graph, labels, coarser_graphs(context, graph, pairs, few),
            [&](const MassGraph& level, Labels& own) {
              if (std::exchange(coarsest, false)) start(level, own);
              split = balance_and_refine(context, level, limits, std::move(own), effort);
              own = split.labels;
            });
  return split;
}

/// Two parts, of which the second grows greedily from one node until the first fits.
inline Labels bisect(const Context& context, const MassGraph& graph, const PartLimits& limits) {
  constexpr Index seeds = 4;
  const auto grow = [&](const MassGraph& coarsest, Labels& labels) {
    labels = best_of(context, seeds, [&](const Context& own) {
               Labels seed = Labels::Zero(coarsest.nodes());
               seed[Random(own.seed).below(seed.size())] = 1;
               return balance_and_refine(own, coarsest, limits, std::move(seed), quick_effort);
             }).labels;
  };
  return split_on_levels(context, graph, limits, {}, coarsest_nodes_per_part, quick_effort, grow)
      .labels;
}

/// Parts with masses in proportion to their capacities.
inline Labels bisect_recursively(const Context& context, const MassGraph& graph,
                                 std::span<const double> capacities, double slack) {
  const Index n = graph.nodes();
  const Index k = std::ssize(capacities);
  if (k == 1 || n <= 1) return Labels::Zero(n);  // `fill_empty_parts` sees to the other parts.
  const std::array<std::span<const double>, 2> halves{capacities.first(k / 2),
                                                      capacities.subspan(k / 2)};
  const double filled = sum_of(graph.mass) / sum_of(capacities);
  const double scale = std::clamp(1.0, filled, slack * filled);
  Labels side = bisect(context, graph, {{scale * sum_of(halves[0]), scale * sum_of(halves[1])}});
  if (k == 2) return side;
  const Groups sides(as_span(side), 2);
  Labels labels(n);
  for (int s = 0; s < 2; ++s) {
    const std::span<const Node> members = sides[s];
    const Subgraph half(graph, members, subgraph(context, graph.edges, members));
    const Labels inner = bisect_recursively(context, half.view(), halves[s], slack);
    const auto first = static_cast<int>(s * (k / 2));
    for (Index i = 0; i < inner.size(); ++i) labels[members[i]] = first + inner[i];
  }
  return labels;
}

/// One pass down and up the levels. Below a sixteenth of the nodes, where work is cheap and the
/// parts take their shape, several attempts compete.
inline Split fresh_split(const Context& context, const MassGraph& graph, const PartLimits& limits) {
  const Index k = limits.count();
  constexpr Index shrinkage_before_attempts = 16;
  const Index most_attempts = k == 2 ? 8 : 4;
  const Index few = coarsest_nodes_per_part * k;
  const auto attempt = [&](const Context& own, const MassGraph& middle) {
    // The slack adds up from one bisection to the next, so it is small.
    const double slack = k == 2 ? 2 : 1.01;
    return split_on_levels(own, middle, limits, {}, few, quick_effort,
                           [&](const MassGraph& coarsest, Labels& labels) {
                             labels = bisect_recursively(own, coarsest, limits.capacities, slack);
                           });
  };
  const auto compete = [&](const MassGraph& middle, Labels& labels) {
    // Coarsening leaves a social network most of its edges, and then attempts are dear.
    const Index affordable = graph.edges.entries() / (middle.edges.entries() + 1);
    const Index attempts = std::clamp<Index>(affordable, 1, most_attempts);
    labels =
        best_of(context, attempts, [&](const Context& own) { return attempt(own, middle); }).labels;
  };
  return split_on_levels(context, graph, limits, {},
                         std::max(few, graph.nodes() / shrinkage_before_attempts), full_effort,
                         compete);
}

/// The better of two fresh splits, improved by V-cycles, which coarsen within its parts.
inline Split balanced_split(const Context& context, const MassGraph& graph,
                            const PartLimits& limits) {
  if (limits.count() == 1) return {Labels::Zero(graph.nodes())};
  constexpr Index small_graph =
      150'000;  // Entries. There a third pass is cheap, and gains about 0.5%.
  const int passes = graph.edges.entries() <= small_graph ? 3 : 2;
  const Index k = limits.count();
  Split best;
  for (int pass = 0; pass < passes; ++pass) {
    context.report("partition", static_cast<double>(pass) / passes);
    Context reseeded = context;
    reseeded.seed = Random(context.seed, pass).bits();
    Split split = best_of(reseeded, 2, [&](const Context& own) {
      if (pass == 0) return fresh_split(own, graph, limits);
      return split_on_levels(own, graph, limits, best.labels, coarsest_nodes_per_part * k,
                             full_effort, [](const MassGraph&, Labels&) {});
    });
    if (pass == 0 || split < best) best = std::move(split);
  }
  return best;
}

}  // namespace cheeger::detail
