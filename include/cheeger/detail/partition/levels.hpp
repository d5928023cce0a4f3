#pragma once

// Multilevel balanced partitioning (Karypis and Kumar, 1998): coarsen, split the coarsest graph by
// recursive bisection, then restore the balance and refine on each level on the way back.

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include <cheeger/detail/multilevel/refine.hpp>

namespace cheeger::detail {

struct Split {
  Labels labels;
  double excess = 0;  ///< The mass beyond the parts' capacities.
  double cut = 0;

  bool operator<(const Split& other) const {
    return std::tie(excess, cut) < std::tie(other.excess, other.cut);
  }
};

inline double total_mass(const MassGraph& graph) {
  return std::reduce(graph.mass.begin(), graph.mass.end());
}

/// Gives each empty part a node from a part that has several, while there are any.
inline void fill_empty_parts(Labels& labels, Index k) {
  std::vector<Index> counts(k, 0);
  for (const int label : labels) ++counts[label];
  Index node = 0;
  for (int part = 0; part < k; ++part) {
    for (; counts[part] == 0 && node < labels.size(); ++node) {
      if (counts[labels[node]] < 2) continue;
      --counts[std::exchange(labels[node], part)];
      ++counts[part];
    }
  }
}

inline double excess_mass(const BalancedCut& objective, const std::vector<Part>& parts) {
  double excess = 0;
  for (Index i = 0; i < std::ssize(parts); ++i) {
    excess += objective.excess(i, parts[i]);
  }
  return excess;
}

inline double cut_weight(const std::vector<Part>& parts) { return total_of(parts).cut / 2; }

/// A coarse level gets room for one more node in each part, which the finer levels take back.
inline BalancedCut level_objective(const MassGraph& graph, std::vector<double> capacities,
                                   const Boundary& boundary) {
  const double mass = total_mass(graph);
  const double node_mass = mass / static_cast<double>(graph.nodes());
  const double even_mass = mass / static_cast<double>(capacities.size());
  for (double& capacity : capacities) capacity += graph.sizes.empty() ? 0 : node_mass;
  if (capacities.size() == 2 || boundary.nodes.empty()) return {std::move(capacities)};
  // From a full part to a lean one, a node gains a small share of a typical cut edge.
  constexpr double share_of_edge = 0.04;
  constexpr double usual_spread = 0.06;  // Twice the default imbalance.
  const double edge = cut_weight(boundary.parts) / static_cast<double>(boundary.nodes.size());
  const double full_to_lean = std::max(usual_spread * even_mass, 2 * node_mass);
  return {std::move(capacities), even_mass, share_of_edge * edge / (node_mass * full_to_lean)};
}

/// Brings the parts within their capacities, as far as single moves can, and lowers the cut.
inline Split balance_and_refine(const Context& context, const MassGraph& graph,
                                const std::vector<double>& capacities, Labels labels,
                                const Effort& effort) {
  const Index k = std::ssize(capacities);
  fill_empty_parts(labels, k);
  Boundary boundary = find_boundary(context, graph, labels, k);
  const BalancedCut objective = level_objective(graph, capacities, boundary);
  FmRefiner refiner(context, graph, objective, labels, std::move(boundary));
  const std::vector<Part>& parts = refiner.parts();
  const auto crowded = [&](int label, const Part& part) {
    return objective.excess(label, part) > 0;
  };
  // Neighbouring parts take what they can. The rest jumps, as pieces that fell apart must.
  constexpr int waves = 4;
  for (int wave = 0; wave < waves && excess_mass(objective, parts) > 0; ++wave) {
    refiner.drain(crowded, no_refuge);
  }
  for (Index jump = 0; jump < k && excess_mass(objective, parts) > 0; ++jump) {
    // One part takes nodes until it is full, which keeps neighbours together, and then the next.
    const auto room = [&](Index part) { return capacities[part] - parts[part].mass; };
    std::vector<double> rooms(k);
    for (Index part = 0; part < k; ++part) rooms[part] = room(part);
    const std::vector<Index> roomiest = decreasing_order(rooms);
    Index turn = 0;
    const double before = excess_mass(objective, parts);
    refiner.drain(crowded, [&](Node node) {
      const double mass = graph.mass[node];
      while (turn + 1 < k && room(roomiest[turn]) < mass && room(roomiest[turn + 1]) >= mass)
        ++turn;
      return static_cast<int>(roomiest[turn]);
    });
    if (excess_mass(objective, parts) >= before) break;
  }
  refiner.refine(effort);
  return {std::move(labels), excess_mass(objective, parts), cut_weight(parts)};
}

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
Split split_on_levels(const Context& context, const MassGraph& graph,
                      const std::vector<double>& capacities, Labels labels, Index few,
                      const Effort& effort, const Start& start) {
  constexpr double heaviest = 3;  // In mean nodes of the coarsest graph.
  const AggregationRule pairs{.mass = {},
                              .group_size = 2,
                              .max_mass = heaviest * total_mass(graph) / static_cast<double>(few),
                              .labels = as_span(labels),
                              .shuffle = context.seed};
  Split split;
  bool coarsest = true;
  uncoarsen(context, graph, labels, coarser_graphs(context, graph, pairs, few),
            [&](const MassGraph& level, Labels& own) {
              if (std::exchange(coarsest, false)) start(level, own);
              split = balance_and_refine(context, level, capacities, std::move(own), effort);
              own = split.labels;
            });
  return split;
}

/// Two parts, of which the second grows greedily from one node until the first fits.
inline Labels bisect(const Context& context, const MassGraph& graph,
                     const std::vector<double>& capacities) {
  constexpr Index seeds = 4;
  const auto grow = [&](const MassGraph& coarsest, Labels& labels) {
    labels = best_of(context, seeds, [&](const Context& own) {
               Labels seed = Labels::Zero(coarsest.nodes());
               seed[Random(own.seed).below(seed.size())] = 1;
               return balance_and_refine(own, coarsest, capacities, std::move(seed), quick_effort);
             }).labels;
  };
  return split_on_levels(context, graph, capacities, {}, coarsest_nodes_per_part, quick_effort,
                         grow)
      .labels;
}

/// What each of k parts may hold while they are bisected. The slack adds up from one bisection to
/// the next, so it is small, and never more than the `limit` capacity leaves.
inline double bisection_capacity(const MassGraph& graph, int k, double limit) {
  constexpr double slack = 1.01;
  const double even = total_mass(graph) / k;
  return std::clamp(limit, even, slack * even);
}

/// k parts of about equal mass. The first bisection allows each `capacity`.
inline Labels bisect_recursively(const Context& context, const MassGraph& graph, int k,
                                 double capacity, double limit) {
  const Index n = graph.nodes();
  if (k == 1 || n <= k) return Labels::Zero(n);  // `fill_empty_parts` spreads so few nodes.
  const std::array<int, 2> shares{k / 2, k - k / 2};
  Labels side = bisect(context, graph, {shares[0] * capacity, shares[1] * capacity});
  if (k == 2) return side;
  const Groups sides(as_span(side), 2);
  Labels labels(n);
  for (int s = 0; s < 2; ++s) {
    const std::span<const Node> members = sides[s];
    const Csr edges = subgraph(context, graph.edges, members);
    std::vector<double> mass;
    std::vector<double> sizes;
    for (const Node member : members) {
      mass.push_back(graph.mass[member]);
      if (!graph.sizes.empty()) sizes.push_back(graph.sizes[member]);
    }
    const MassGraph half{edges, mass, sizes};
    const Labels inner = bisect_recursively(context, half, shares[s],
                                            bisection_capacity(half, shares[s], limit), limit);
    for (Index i = 0; i < inner.size(); ++i) labels[members[i]] = s * shares[0] + inner[i];
  }
  return labels;
}

/// One pass down and up the levels. Below a sixteenth of the nodes, where work is cheap and the
/// parts take their shape, several attempts compete.
inline Split fresh_split(const Context& context, const MassGraph& graph,
                         const std::vector<double>& capacities) {
  const auto k = static_cast<int>(capacities.size());
  constexpr Index shrinkage_before_attempts = 16;
  const Index most_attempts = k == 2 ? 8 : 4;
  const Index few = coarsest_nodes_per_part * k;
  const auto attempt = [&](const Context& own, const MassGraph& middle) {
    const double capacity = k == 2 ? capacities[0] : bisection_capacity(middle, k, capacities[0]);
    return split_on_levels(own, middle, capacities, {}, few, quick_effort,
                           [&](const MassGraph& coarsest, Labels& labels) {
                             labels = bisect_recursively(own, coarsest, k, capacity, capacities[0]);
                           });
  };
  const auto compete = [&](const MassGraph& middle, Labels& labels) {
    // Coarsening leaves a social network most of its edges, and then attempts are dear.
    const Index affordable = graph.edges.entries() / (middle.edges.entries() + 1);
    const Index attempts = std::clamp<Index>(affordable, 1, most_attempts);
    labels =
        best_of(context, attempts, [&](const Context& own) { return attempt(own, middle); }).labels;
  };
  return split_on_levels(context, graph, capacities, {},
                         std::max(few, graph.nodes() / shrinkage_before_attempts), full_effort,
                         compete);
}

/// The better of two fresh splits, improved by V-cycles, which coarsen within its parts.
inline Split balanced_split(const Context& context, const MassGraph& graph, int k,
                            double capacity) {
  constexpr Index small_graph =
      150'000;  // Entries. There a third pass is cheap, and gains about 0.5%.
  const int passes = graph.edges.entries() <= small_graph ? 3 : 2;
  const std::vector<double> capacities(k, capacity);
  Split best;
  for (int pass = 0; pass < passes; ++pass) {
    context.report("partition", static_cast<double>(pass) / passes);
    Context reseeded = context;
    reseeded.seed = Random(context.seed, pass).bits();
    Split split = best_of(reseeded, 2, [&](const Context& own) {
      if (pass == 0) return fresh_split(own, graph, capacities);
      return split_on_levels(own, graph, capacities, best.labels, coarsest_nodes_per_part * k,
                             full_effort, [](const MassGraph&, Labels&) {});
    });
    if (pass == 0 || split < best) best = std::move(split);
  }
  return best;
}

}  // namespace cheeger::detail
