#pragma once

#include <cheeger/cut.hpp>
#include <cheeger/detail/cut/local_cluster.hpp>
#include <cheeger/detail/cut/minimum_cut.hpp>
#include <cheeger/detail/cut/recursive_bisection.hpp>
#include <cheeger/detail/cut/refine_clusters.hpp>
#include <cheeger/detail/graph/graph.hpp>

namespace cheeger {

CHEEGER_API SweepCut sweep_cut(const GraphRef& adjacency, const CutOptions& options) {
  const Graph& graph = adjacency.graph(options.run);
  return detail::sweep_cut(detail::context_for(graph, 2, options.run), graph, options);
}

CHEEGER_API Cut improve_cut(const GraphRef& adjacency, const std::vector<Node>& set,
                            const CutOptions& options) {
  return improve_cut(detail::Context(options.run), adjacency.graph(options.run), set,
                     options.objective);
}

CHEEGER_API Cut exact_cut(const GraphRef& adjacency, const CutOptions& options) {
  const Graph& graph = adjacency.graph(options.run);
  detail::require<LimitError>(graph.nodes() <= exact_cut_max_nodes, "an exact cut takes at most ",
                              exact_cut_max_nodes, " nodes, and the graph has ", graph.nodes());
  const detail::Context context(options.run);
  const detail::ObjectiveMass mass(graph.csr(), options.objective);
  const Labels sides = detail::CutEnumeration(context, mass.view()).best_sides();
  return describe_cut(context, graph, sides, options.objective);
}

CHEEGER_API Cut minimum_cut(const GraphRef& adjacency, const RunControl& run) {
  const Graph& graph = adjacency.graph(run);
  detail::require_two_nodes(graph.nodes());
  const detail::Context context(run);
  return describe_cut(context, graph, minimum_sides(context, graph.csr()), Objective::sparsity);
}

CHEEGER_API Bisections recursive_bisection(const GraphRef& adjacency, int k,
                                           const CutOptions& options) {
  return detail::recursive_bisection(detail::Context(options.run), adjacency.graph(options.run), k,
                                     options);
}

CHEEGER_API LocalCluster local_cluster(const GraphRef& adjacency, const std::vector<Node>& seeds,
                                       const LocalOptions& options) {
  return detail::local_cluster(detail::Context(options.run), adjacency.graph(options.run), seeds,
                               options);
}

CHEEGER_API RefinedClusters refine_clusters(const GraphRef& adjacency, Labels labels,
                                            const RefineOptions& options) {
  const Graph& graph = adjacency.graph(options.run);
  const detail::Context context(options.run);
  detail::require(labels.size() == graph.nodes(), "there are ", labels.size(), " labels for ",
                  graph.nodes(), " nodes");
  const int k = detail::number_by_first_appearance(labels);
  detail::refine_clusters(context, graph.csr(), labels, k, {options.objective});
  detail::number_by_first_appearance(labels);
  return {scores(context, graph, labels, k), labels};
}

}  // namespace cheeger
