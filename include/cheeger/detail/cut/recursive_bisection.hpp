#pragma once

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

#include <cheeger/detail/cut/sweep_cut.hpp>

namespace cheeger::detail {

/// A part as a graph of its own, with its best cut.
struct CutPiece {
  std::vector<Node> nodes;  ///< Their numbers in the whole graph.
  Csr graph;
  TwoSides cut = {};
};

/// A graph for each label, in time linear in the whole.
inline std::vector<CutPiece> split_by_label(const Context& context, const CutPiece& whole,
                                            const Labels& labels) {
  const Groups groups(as_span(labels), labels.maxCoeff() + 1);
  Buffer<Node> place(labels.size(), -1);
  std::vector<CutPiece> parts(groups.count());
  for (Index label = 0; label < groups.count(); ++label) {
    CutPiece& part = parts[label];
    for (const Node member : groups[label]) {
      place[member] = static_cast<Node>(part.nodes.size());
      part.nodes.push_back(whole.nodes[member]);
    }
    part.graph = subgraph(context, whole.graph, groups[label], place);
    for (const Node member : groups[label]) place[member] = -1;
  }
  return parts;
}

/// Where a whole run of prefixes ties with the best cut, as a star's leaves do, each further solve
/// would take off just the next node. This takes up to `wanted` from one end of the sweep at once.
inline void take_tied_run(const SweepCut& sweep, Index wanted, CutPiece& piece) {
  constexpr double rounding = 1e-7;  // More than `sweep_profile` may lose.
  const Index n = std::ssize(sweep.order);
  const double half_volume = piece.graph.volume() / 2;
  std::vector<Node> longest;
  for (const bool from_front : {true, false}) {
    std::vector<Node> run;
    double volume = 0;
    for (Index i = 0; i < std::min(wanted, n - 1); ++i) {
      const Node node = sweep.order[from_front ? i : n - 1 - i];
      volume += piece.graph.degrees[node];
      if (volume > half_volume ||
          sweep.profile[from_front ? i : n - 2 - i] > (1 + rounding) * piece.cut.ratio)
        break;
      run.push_back(node);
    }
    if (run.size() > longest.size()) longest = std::move(run);
  }
  if (longest.size() > 1) piece.cut.labels = side_labels(n, longest);
}

inline Bisections recursive_bisection(const Context& context, const Graph& graph, int k,
                                      const CutOptions& options) {
  const Index n = graph.nodes();
  require_part_count(k, n);
  const Context quiet = without_progress(context);
  std::vector<CutPiece> fresh(1, {std::vector<Node>(n), graph.csr()});
  std::iota(fresh[0].nodes.begin(), fresh[0].nodes.end(), 0);
  std::vector<CutPiece> pieces;  // A heap, with the lowest cut on top.
  const auto stronger = [](const CutPiece& a, const CutPiece& b) { return b.cut < a.cut; };
  bool converged = true;
  for (Index count = 1; count < k; count = std::ssize(pieces) + std::ssize(fresh)) {
    context.report("bisection", static_cast<double>(count - 1) / (k - 1));
    for (CutPiece& piece : fresh) {
      if (piece.nodes.size() > 1) {
        SweepCut found;
        const ObjectiveMass mass(piece.graph, options.objective);
        piece.cut = sweep_sides(quiet, mass.view(), options.textbook, found);
        take_tied_run(found, k - count, piece);
        converged = converged && found.converged;
      }
      pieces.push_back(std::move(piece));
      std::push_heap(pieces.begin(), pieces.end(), stronger);
    }
    std::pop_heap(pieces.begin(), pieces.end(), stronger);
    CutPiece weakest = std::move(pieces.back());
    pieces.pop_back();
    // The next cuts would take off one component after another, so they are made at once.
    if (const Components found = components(context, weakest.graph); found.count > 1)
      weakest.cut.labels = largest_against_rest(found, k - count);
    fresh = split_by_label(context, weakest, weakest.cut.labels);
  }
  std::move(fresh.begin(), fresh.end(), std::back_inserter(pieces));
  context.report("bisection", 1);
  Labels labels(n);
  for (int label = 0; label < k; ++label) {
    for (const Node node : pieces[label].nodes) labels[node] = label;
  }
  number_by_first_appearance(labels);
  return {scores(context, graph, labels, k), labels, converged};
}

}  // namespace cheeger::detail
