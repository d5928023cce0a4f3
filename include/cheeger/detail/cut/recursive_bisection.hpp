#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <cheeger/detail/cut/sweep_cut.hpp>

namespace cheeger::detail {

/// A part as a graph of its own, with its best cut once that is known.
struct Subgraph {
  std::vector<Node> nodes;  ///< Their numbers in the whole graph.
  Csr graph;
  TwoSides cut = {};
};

inline Subgraph side_of(const Context& context, const Subgraph& piece,
                        std::span<const Node> members) {
  Subgraph side{{}, subgraph(context, piece.graph, members)};
  for (const Node member : members) side.nodes.push_back(piece.nodes[member]);
  return side;
}

inline Bisections recursive_bisection(const Context& context, const Graph& graph, int k,
                                      const CutOptions& options) {
  const Index n = graph.nodes();
  require_part_count(k, n);
  const Context quiet = without_progress(context);
  std::vector<Subgraph> pieces;
  pieces.push_back({std::vector<Node>(n), graph.csr()});
  std::iota(pieces[0].nodes.begin(), pieces[0].nodes.end(), 0);
  bool converged = true;
  while (std::ssize(pieces) < k) {
    context.report("bisection", static_cast<double>(pieces.size() - 1) / (k - 1));
    for (Subgraph& piece : pieces) {
      if (piece.cut.labels.size() > 0 || piece.nodes.size() < 2) continue;
      SweepCut found;
      const ObjectiveMass mass(piece.graph, options.objective);
      piece.cut = sweep_sides(quiet, mass.view(), options.textbook, found);
      converged = converged && found.converged;
    }
    const auto weakest =
        std::min_element(pieces.begin(), pieces.end(),
                         [](const Subgraph& a, const Subgraph& b) { return a.cut < b.cut; });
    const Subgraph whole = std::move(*weakest);
    const Groups sides(as_span(whole.cut.labels), 2);
    *weakest = side_of(context, whole, sides[0]);
    pieces.push_back(side_of(context, whole, sides[1]));
  }
  context.report("bisection", 1);
  Labels labels(n);
  for (int label = 0; label < k; ++label) {
    for (const Node node : pieces[label].nodes) labels[node] = label;
  }
  number_by_first_appearance(labels);
  return {scores(context, graph, labels, k), labels, converged};
}

}  // namespace cheeger::detail
