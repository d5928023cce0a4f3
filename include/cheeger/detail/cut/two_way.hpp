#pragma once

// What the two-way cuts share: their objective, their options and their result.

#include <algorithm>
#include <cstdint>
#include <vector>

#include <cheeger/cut.hpp>
#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/detail/multilevel/levels.hpp>

namespace cheeger::detail {

inline void require_two_nodes(Index nodes) {
  require(nodes >= 2, "a cut needs two nodes, and the graph has ", nodes);
}

/// The masses by which an objective divides the cut.
class ObjectiveMass {
 public:
  ObjectiveMass(const Csr& graph, Objective objective)
      : graph_(graph), ones_(objective == Objective::sparsity ? graph.nodes() : 0, 1) {
    require_two_nodes(graph.nodes());
  }

  [[nodiscard]] MassGraph view() const { return {graph_, ones_.empty() ? graph_.degrees : ones_}; }

 private:
  const Csr& graph_;
  Buffer<double> ones_;
};

/// Lists the smaller side by the objective's measure, or in a tie the side of node 0.
inline Cut describe_cut(const Context& context, const Graph& graph, const Labels& sides,
                        Objective objective) {
  const std::vector<Part> parts = parts_of(context, graph.csr(), sides, 2);
  const auto measure = [&](int label) {
    return objective == Objective::sparsity ? parts[label].size : parts[label].mass;
  };
  const int side = measure(1 - sides[0]) < measure(sides[0]) ? 1 - sides[0] : sides[0];
  const double weight = parts[side].cut;
  Cut cut{.cut_size = weight * graph.weight_unit(),
          .conductance = weight > 0 ? weight / std::min(parts[0].mass, parts[1].mass) : 0,
          .sparsity = weight / std::min(parts[0].size, parts[1].size) * graph.weight_unit()};
  cut.nodes.reserve(static_cast<std::size_t>(parts[side].size));
  for (Node node = 0; node < sides.size(); ++node) {
    if (sides[node] == side) cut.nodes.push_back(node);
  }
  return cut;
}

/// Labels 0, 1, … on the `count` components with the most nodes, and `count` on all others.
inline Labels largest_against_rest(const Components& components, Index count = 1) {
  std::vector<double> sizes(components.count, 0);
  for (const int label : components.labels) ++sizes[label];
  const std::vector<Index> order = decreasing_order(sizes);
  std::vector<Index> ranks(components.count);
  for (Index rank = 0; rank < components.count; ++rank) ranks[order[rank]] = rank;
  Labels sides = components.labels;
  for (int& label : sides) label = static_cast<int>(std::min(ranks[label], count));
  return sides;
}

}  // namespace cheeger::detail
