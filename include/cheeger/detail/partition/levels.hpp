#pragma once

// Multilevel balanced partitioning (Karypis and Kumar, 1998): coarsen, split the coarsest graph by
// recursive bisection, then restore the balance and refine on each level on the way back.

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/partition/balance.hpp>

namespace cheeger::detail {

/// The graph among the nodes of one label, with their masses, in time that depends on them alone.
struct MassSubgraph {
  Csr edges;
  std::vector<double> mass;
  std::vector<double> sizes;

  /// `place` is scratch space, of which only the members' is used.
  MassSubgraph(const MassGraph& whole, const Labels& labels, std::span<const Node> members,
               std::span<Node> place) {
    Index most = 0;
    for (const Node member : members) {
      place[member] = static_cast<Node>(mass.size());
      mass.push_back(whole.mass[member]);
      if (!whole.sizes.empty()) sizes.push_back(whole.sizes[member]);
      most += whole.edges.row_size(member);
    }
    edges.targets.reserve(most);
    edges.weights.reserve(most);
    for (const Node member : members) {
      double degree = 0;
      whole.edges.for_each_neighbour(member, [&](Node neighbour, double weight) {
        if (labels[neighbour] != labels[member]) return;
        edges.targets.push_back(place[neighbour]);
        edges.weights.push_back(weight);
        degree += weight;
      });
      edges.degrees.push_back(degree);
      edges.offsets.push_back(std::ssize(edges.targets));
    }
  }

  [[nodiscard]] MassGraph view() const { return {edges, mass, sizes}; }
};

/// For one of several tasks that run together: a seed of its own, and the threads if it is alone.
inline Context task_context(const Context& context, Index tasks, Index task) {
  const std::uint64_t seed = Random(context.seed, task).bits();
  Context own = tasks == 1 ? without_progress(context) : context.serial(seed);
  own.seed = seed;
  return own;
}

/// The best of several attempts.
inline Split best_of(const Context& context, Index attempts,
                     const std::function<Split(const Context&, Index)>& attempt) {
  std::vector<Split> splits = parallel_map(context, attempts, 1, [&](Chunk chunk) {
    return attempt(task_context(context, attempts, chunk.index), chunk.index);
  });
  return std::move(*std::min_element(splits.begin(), splits.end()));
}

inline constexpr Index coarsest_nodes_per_part = 20;
inline constexpr Effort quick_effort{
    .patience = 8, .seed_share = 0.3, .rounds = 2, .least_gain = 1e-2, .keeps_ties = true};
inline constexpr Effort full_effort{.patience = 50,
                                    .boldness = 1,
                                    .seed_share = 0.2,
                                    .rounds = 2,
                                    .least_gain = 3e-3,
                                    .keeps_ties = true};

/// The work on a level whose result counts. Where annealing loses, as it may on a boundary that
/// was nearly the best, the level is done again without it.
inline Split improve_fully(const Context& context, const MassGraph& graph, const PartLimits& limits,
                           Split start) {
  const int sweeps = limits.count() == 2 ? 25 : 90;  // One boundary soon settles.
  Effort effort = full_effort;
  if (!graph.sizes.empty()) effort.rounds = 1;
  Split split = balance_and_refine(context, graph, limits, start, effort, sweeps);
  if (split.cut <= start.cut) return split;
  return std::min(split, balance_and_refine(context, graph, limits, std::move(start), effort));
}

inline Split improve_quickly(const Context& context, const MassGraph& graph,
                             const PartLimits& limits, Split start) {
  return balance_and_refine(context, graph, limits, std::move(start), quick_effort);
}

/// Coarsens to about `few` nodes, lets `start(coarsest)` split those, and improves the split on
/// each level on the way back.
inline Split split_on_levels(const Context& context, const MassGraph& graph,
                             const PartLimits& limits, Index few, decltype(improve_fully) improve,
                             const std::function<Split(const MassGraph&)>& start) {
  constexpr double heaviest = 1.7;  // In mean nodes of the coarsest graph.
  const AggregationRule pairs{.mass = {},
                              .group_size = 2,
                              .max_mass = heaviest * sum_of(graph.mass) / static_cast<double>(few),
                              .shuffle = context.seed};
  std::vector<CoarseGraph> levels = coarser_graphs(context, graph, pairs, few);
  const auto current = [&] { return levels.empty() ? graph : levels.back().view(); };
  Split split = start(current());
  while (!levels.empty()) {
    const Buffer<Node> parent = std::move(levels.back().parent);
    levels.pop_back();
    Split finer{Labels(parent.size()), split.excess, split.cut, Suspects(parent.size())};
    parallel_for(context, std::ssize(parent), 4 * light_grain, [&](Index node) {
      finer.labels[node] = split.labels[parent[node]];
      finer.rim[node] = split.rim[parent[node]];
    });
    split = improve(context, current(), limits, std::move(finer));
  }
  return split;
}

inline Node farthest_from(const Csr& graph, Index node) {
  BreadthFirstSearch search(graph);
  search.start_from(node);
  while (!search.exhausted()) search.step(graph.nodes() + 1);
  return std::move(search).order().back();
}

/// Two parts, of which the second grows greedily from one node until the first fits.
inline Split bisect(const Context& context, const MassGraph& graph, const PartLimits& limits) {
  constexpr Index seeds = 3;
  return split_on_levels(context, graph, limits, coarsest_nodes_per_part, improve_quickly,
                         [&](const MassGraph& coarsest) {
                           return best_of(context, seeds, [&](const Context& own, Index attempt) {
                             Index first = Random(own.seed).below(coarsest.nodes());
                             if (attempt == 0) first = farthest_from(coarsest.edges, first);
                             Labels seed = Labels::Zero(coarsest.nodes());
                             seed[first] = 1;
                             return improve_quickly(own, coarsest, limits, {std::move(seed)});
                           });
                         });
}

/// Parts with masses in proportion to their capacities. The bisections of one depth run together.
inline Labels bisect_recursively(const Context& context, const MassGraph& graph,
                                 std::span<const double> capacities) {
  const Index k = std::ssize(capacities);
  // The slack adds up from one bisection to the next, so it is small.
  const double slack = k == 2 ? 2 : 1.01;
  // A node's label is the first of the parts that it may yet fall in, and `ends` holds their end.
  Labels labels = Labels::Zero(graph.nodes());
  std::vector<Node> ends(k, static_cast<Node>(k));
  Buffer<Node> place(graph.nodes());
  for (std::vector<Node> open{0}; !open.empty();) {
    const Groups members(as_span(labels), k);
    const Labels before = labels;
    parallel_chunks(context, std::ssize(open), 1, [&](Chunk task) {
      const Node first = open[task.index];
      const Node middle = (first + ends[first]) / 2;
      const std::span<const Node> nodes = members[first];
      if (nodes.size() < 2) return;  // `fill_empty_parts` sees to the other parts.
      const Context own = task_context(context, std::ssize(open), first * k + ends[first]);
      const MassSubgraph piece(graph, before, nodes, place);
      const double low = sum_of(capacities.subspan(first, middle - first));
      const double high = sum_of(capacities.subspan(middle, ends[first] - middle));
      const double filled = sum_of(piece.mass) / (low + high);
      const double scale = std::clamp(1.0, filled, slack * filled);
      const Labels side = bisect(own, piece.view(), {{scale * low, scale * high}}).labels;
      for (Index i = 0; i < side.size(); ++i) labels[nodes[i]] = side[i] == 0 ? first : middle;
    });
    for (const Node first : std::exchange(open, {})) {
      const Node middle = (first + ends[first]) / 2;
      ends[middle] = std::exchange(ends[first], middle);
      for (const Node half : {first, middle}) {
        if (ends[half] - half > 1) open.push_back(half);
      }
    }
  }
  return labels;
}

/// As many as cost a fraction of the levels above `middle`. Coarsening leaves a social network most
/// of its edges, and many parts need many bisections, so there they are few.
inline Index attempt_count(const MassGraph& graph, const MassGraph& middle, Index k) {
  constexpr double level_cost = 3;  // Of an entry, as is the next.
  constexpr double bisection_cost = 1.7;
  const auto budget = static_cast<double>(graph.edges.entries());
  const auto entries = static_cast<double>(middle.edges.entries() + 1);
  const double coarsest = entries * static_cast<double>(coarsest_nodes_per_part * k) /
                          static_cast<double>(middle.nodes());
  const double cost =
      std::min(level_cost * entries, budget / 3) + bisection_cost * coarsest * std::log2(k);
  constexpr double most = 8;
  return static_cast<Index>(std::clamp(budget / (cost + 1), 1.0, most));
}

/// One pass down and up the levels. Low down, where work is cheap and the parts take their shape,
/// several attempts compete.
inline Split multilevel_split(const Context& context, const MassGraph& graph,
                              const PartLimits& limits) {
  constexpr Index shrinkage_before_attempts = 40;
  const Index few = coarsest_nodes_per_part * limits.count();
  const auto attempt = [&](const Context& own, const MassGraph& middle) {
    return split_on_levels(
        own, middle, limits, few, improve_quickly, [&](const MassGraph& coarsest) {
          return improve_quickly(own, coarsest, limits,
                                 {bisect_recursively(own, coarsest, limits.capacities)});
        });
  };
  const auto compete = [&](const MassGraph& middle) {
    context.report("partition", 1.0 / 3);
    Split best = best_of(context, attempt_count(graph, middle, limits.count()),
                         [&](const Context& own, Index) { return attempt(own, middle); });
    context.report("partition", 0.5);
    return improve_fully(context, middle, limits, std::move(best));
  };
  return split_on_levels(context, graph, limits,
                         std::max(few, graph.nodes() / shrinkage_before_attempts), improve_fully,
                         compete);
}

/// A small graph has too little work on a level to share among threads, so they make a pass each.
inline constexpr Index most_nodes_for_two_passes = 4 * light_grain;

inline Split balanced_split(const Context& context, const MassGraph& graph,
                            const PartLimits& limits) {
  const Index n = graph.nodes();
  if (limits.count() == 1)
    return {Labels::Zero(n), std::max(0.0, sum_of(graph.mass) - limits.capacities[0])};
  context.report("partition", 0);
  if (n > most_nodes_for_two_passes) return multilevel_split(context, graph, limits);
  return best_of(context, 2,
                 [&](const Context& own, Index) { return multilevel_split(own, graph, limits); });
}

}  // namespace cheeger::detail
