#pragma once

// Multilevel refinement. On a coarser graph one move carries a whole group of nodes, which crosses
// ridges that single moves cannot.

#include <algorithm>
#include <utility>
#include <vector>

#include <cheeger/detail/multilevel/fm_refiner.hpp>

namespace cheeger::detail {

/// Calls `improve(level, labels)` from the coarsest level to `graph`, handing the labels down.
/// `labels` is read only if there are no coarser levels.
template <class Improve>
void uncoarsen(const Context& context, const MassGraph& graph, Labels& labels,
               std::vector<CoarseGraph> levels, const Improve& improve) {
  for (; !levels.empty(); levels.pop_back()) {
    CoarseGraph& coarse = levels.back();
    improve(coarse.view(), coarse.labels);
    coarse.project(context, levels.size() > 1 ? levels[levels.size() - 2].labels : labels);
  }
  improve(graph, labels);
}

/// Coarsens within the labels, and moves nodes on each level on the way back.
template <class Objective>
void refine_on_levels(const Context& context, const MassGraph& graph, const Objective& objective,
                      Labels& labels, std::span<const Part> parts, const Effort& effort) {
  constexpr Index groups_per_part = 8;
  const Index k = std::ssize(parts);
  const AggregationRule rule{
      .mass = {},
      .max_mass = total_of(parts).mass / static_cast<double>(groups_per_part * k),
      .labels = as_span(labels)};
  uncoarsen(context, graph, labels, coarser_graphs(context, graph, rule, 2 * groups_per_part * k),
            [&](const MassGraph& level, Labels& own) {
              FmRefiner(context, level, objective, own, find_boundary(context, level, own, k))
                  .refine(effort);
            });
}

/// Sums that were updated move by move can drift where weights span many decades, so new labels
/// are judged afresh before they replace the old.
template <class Objective, class Change>
void keep_if_better(const Context& context, const MassGraph& graph, const Objective& objective,
                    Labels& labels, std::span<const Part> parts, const Change& change) {
  const double before = total_cost(objective, parts);
  Labels changed = labels;
  change(changed);
  if (std::equal(labels.data(), labels.data() + labels.size(), changed.data())) return;
  if (graph.edges.weighted()) {
    const Boundary after = find_boundary(context, graph, changed, std::ssize(parts));
    if (!(total_cost(objective, after.parts) < before)) return;
  }
  labels = std::move(changed);
}

/// Lowers the objective, or leaves the labels as they are. No part is emptied. A thin boundary is
/// refined on the levels of a band of up to `band_entries` row entries. A thick one gains little
/// from levels, and one that fills the graph, as in a social network, little from losing moves.
template <class Objective>
void refine_labels(const Context& context, const MassGraph& graph, const Objective& objective,
                   Labels& labels, Index k, Index band_entries, Effort effort) {
  Boundary boundary = find_boundary(context, graph, labels, k);
  if (boundary.nodes.empty()) return;
  const std::vector<Part> parts = boundary.parts;
  if (boundary.entries > band_entries) {
    constexpr Index filling = 6;  // It fills the graph if it has one entry in this many.
    if (filling * boundary.entries > graph.edges.entries()) effort.patience = 0;
    keep_if_better(context, graph, objective, labels, parts, [&](Labels& changed) {
      FmRefiner(context, graph, objective, changed, std::move(boundary)).refine(effort);
    });
    return;
  }
  constexpr Index deepest = 30;  // Layers of a band.
  const Index wanted =
      std::ssize(boundary.nodes) * std::min(deepest, band_entries / boundary.entries);
  CoarseGraph band = band_around(context, graph, labels, boundary, wanted);
  keep_if_better(context, band.view(), objective, band.labels, parts, [&](Labels& changed) {
    refine_on_levels(context, band.view(), objective, changed, parts, effort);
  });
  band.project(context, labels);
}

}  // namespace cheeger::detail
