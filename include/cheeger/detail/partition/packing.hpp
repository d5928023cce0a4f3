#pragma once

// Bin packing: nodes or whole components into parts, whatever the edges.

#include <limits>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/partition/balance.hpp>

namespace cheeger::detail {

/// Packs items into parts: the heaviest first, each into the roomiest part (Graham, 1969). Where
/// one does not fit, it backtracks for up to `extra_steps`.
inline std::optional<Labels> pack_weights(const Context& context, std::span<const double> mass,
                                          std::span<const double> capacities, Index extra_steps) {
  constexpr double untried = std::numeric_limits<double>::lowest();
  const auto k = static_cast<int>(capacities.size());
  const Index n = std::ssize(mass);
  const std::vector<Index> order = decreasing_order(mass);
  Labels labels(n);
  std::set<std::pair<double, int>> loads;  // Each less its capacity.
  for (int part = 0; part < k; ++part) loads.emplace(-capacities[part], part);
  std::vector<double> tried(n + 1, untried);  // The load of the part that each place last took.
  Index place = 0;
  for (Index steps = n + extra_steps; steps > 0 && place < n; --steps) {
    context.check_cancelled();
    const auto lightest = loads.upper_bound({tried[place], k});
    if (lightest != loads.end() && lightest->first + mass[order[place]] <= 0) {
      const auto [load, part] = *lightest;
      loads.erase(lightest);
      loads.emplace(load + mass[order[place]], part);
      labels[order[place]] = part;
      tried[place] = load;
      tried[++place] = untried;
    } else {
      if (--place < 0) break;
      loads.erase({tried[place] + mass[order[place]], labels[order[place]]});
      loads.emplace(tried[place], labels[order[place]]);
    }
  }
  return place == n ? std::optional(labels) : std::nullopt;
}

/// The heaviest first, each into the fullest part that has room: best fit decreasing. It leaves
/// less room unused than `pack_weights`, and less even parts.
inline std::optional<Labels> pack_tightly(std::span<const double> mass,
                                          std::span<const double> capacities) {
  Labels labels(std::ssize(mass));
  std::set<std::pair<double, int>> rooms;
  for (int part = 0; part < std::ssize(capacities); ++part) rooms.emplace(capacities[part], part);
  for (const Index item : decreasing_order(mass)) {
    const auto fullest = rooms.lower_bound({mass[item], 0});
    if (fullest == rooms.end()) return {};
    labels[item] = fullest->second;
    rooms.emplace(rooms.extract(fullest).value().first - mass[item], labels[item]);
  }
  return labels;
}

inline std::vector<double> component_masses(const MassGraph& graph, const Components& pieces) {
  std::vector<double> mass(pieces.count, 0);
  for (Index node = 0; node < graph.nodes(); ++node) mass[pieces.labels[node]] += graph.mass[node];
  return mass;
}

/// Parts that cut no edge, if the components are easily packed into them.
inline std::optional<Labels> pack_components(const Context& context, const MassGraph& graph,
                                             Components pieces,
                                             std::span<const double> capacities) {
  if (pieces.count < std::ssize(capacities)) return {};
  const std::vector<double> mass = component_masses(graph, pieces);
  std::optional<Labels> parts = pack_weights(context, mass, capacities, 0);
  if (!parts) parts = pack_tightly(mass, capacities);
  if (!parts) return {};
  fill_empty_parts(*parts, mass, capacities);
  std::vector<double> rooms(capacities.begin(), capacities.end());
  for (Index piece = 0; piece < pieces.count; ++piece) {
    if ((rooms[(*parts)[piece]] -= mass[piece]) < 0) return {};
  }
  for (int& label : pieces.labels) label = (*parts)[label];
  return std::move(pieces.labels);
}

/// The component that each part lies in, where parts are connected. The largest part goes first,
/// to the component with the most mass left over, as long as each can still get one.
inline Labels allot_parts(const MassGraph& graph, const Groups& members, const Components& pieces,
                          std::span<const double> capacities) {
  const std::vector<double> mass = component_masses(graph, pieces);
  std::set<std::pair<double, int>> wants;
  for (int piece = 0; piece < pieces.count; ++piece) wants.emplace(mass[piece], piece);
  std::vector<Index> given(pieces.count, 0);
  Index spare = std::ssize(capacities) - pieces.count;
  Labels homes(std::ssize(capacities));
  for (const Index part : decreasing_order(capacities)) {
    while (spare == 0 && given[wants.rbegin()->second] > 0) wants.erase(*wants.rbegin());
    const auto [left, piece] = wants.extract(*wants.rbegin()).value();
    homes[part] = piece;
    if (given[piece]++ > 0) --spare;
    if (given[piece] < std::ssize(members[piece])) wants.emplace(left - capacities[part], piece);
  }
  return homes;
}

}  // namespace cheeger::detail
