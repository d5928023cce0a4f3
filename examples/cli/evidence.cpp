// What the picture shows for a clustering's k: its rivals, and the spectrum past it.

#include <algorithm>
#include <utility>
#include <vector>

#include "findings.hpp"
#include "words.hpp"

namespace cli {
namespace {

/// The graph less some whole components, whose nodes are listed in increasing order.
cheeger::Graph without(const cheeger::Graph& graph, const std::vector<cheeger::Node>& strays) {
  const auto renumbered = [&](Index node) {
    return node - (std::lower_bound(strays.begin(), strays.end(), node) - strays.begin());
  };
  std::vector<cheeger::Edge> edges;
  graph.for_each_edge([&](Index from, Index to, double weight) {
    if (!std::binary_search(strays.begin(), strays.end(), from))
      edges.push_back({renumbered(from), renumbered(to), weight});
  });
  return {graph.nodes() - std::ssize(strays), edges};
}

}  // namespace

void add_evidence(Findings& findings, const cheeger::Clustering& result,
                  const cheeger::ClusteringOptions& options) {
  Ranking ranking{result.k, result.candidates.empty(), result.candidates};
  if (ranking.given) {
    for (const cheeger::Level& level : result.levels)
      ranking.candidates.push_back({level.k, std::max(level.score, 0.0)});
  }
  if (ranking.candidates.size() > 1) findings.ranking = std::move(ranking);

  const bool of_points = findings.points.size() > 0;
  const bool regularized = result.regularization > 0;
  // Clusters can come from reweighted edges when the eigenvalues do not.
  const bool reweighted = result.tempered && regularized && !options.regularization;
  findings.spectrum_of =
      message(of_points ? "the neighbour graph's " : "the ", reweighted ? "reweighted, " : "",
              regularized ? "regularized" : "normalized", " Laplacian",
              result.strays.empty() ? "" : ", without strays");

  // A gap says little without the eigenvalues after it. They take another solve, which needs the
  // same matrix, and should not hold up the picture.
  constexpr Index further = 6;
  constexpr Index most_work = 1'000'000;
  const cheeger::Graph& graph = findings.graph;
  const Index count = std::min(result.k + further, graph.nodes() - std::ssize(result.strays));
  if (of_points || reweighted || count <= result.eigenvalues.size() ||
      count * (graph.nodes() + graph.edges()) > most_work)
    return;
  const cheeger::Embedding longer =
      cheeger::spectral_embedding(without(graph, result.strays), count,
                                  {.regularization = result.regularization, .run = options.run});
  if (longer.converged) findings.eigenvalues = longer.eigenvalues;
}

}  // namespace cli
