#pragma once

#include <cheeger/detail/graph/agreement.hpp>
#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/scores.hpp>

namespace cheeger {

CHEEGER_API Scores evaluate(const GraphRef& adjacency, Labels labels, const RunControl& run) {
  const Graph& graph = adjacency.graph(run);
  detail::require(labels.size() == graph.nodes(), "there are ", labels.size(), " labels for ",
                  graph.nodes(), " nodes");
  const int k = detail::number_by_first_appearance(labels);
  return scores(detail::Context(run), graph, labels, k);
}

CHEEGER_API double normalized_cut(const GraphRef& adjacency, const Labels& labels) {
  return evaluate(adjacency, labels).normalized_cut;
}

CHEEGER_API double modularity(const GraphRef& adjacency, const Labels& labels) {
  return evaluate(adjacency, labels).modularity;
}

CHEEGER_API double cut_size(const GraphRef& adjacency, const std::vector<Node>& set) {
  return detail::set_scores(adjacency.graph(), set).cuts[1];
}

CHEEGER_API double volume(const GraphRef& adjacency, const std::vector<Node>& set) {
  return detail::set_scores(adjacency.graph(), set).volumes[1];
}

CHEEGER_API double sparsity(const GraphRef& adjacency, const std::vector<Node>& set) {
  const Scores scores = detail::cut_scores(adjacency.graph(), set);
  return scores.cuts[1] / static_cast<double>(std::min(scores.sizes[0], scores.sizes[1]));
}

CHEEGER_API double conductance(const GraphRef& adjacency, const std::vector<Node>& set) {
  return detail::cut_scores(adjacency.graph(), set).conductances[1];
}

CHEEGER_API double adjusted_rand_index(const Labels& a, const Labels& b) {
  const detail::Contingency table(a, b);
  if (table.same_partition()) return 1;
  const double in_a = detail::pairs_within(table.rows);
  const double in_b = detail::pairs_within(table.columns);
  const double expected = in_a * in_b / (table.total * (table.total - 1) / 2);
  return (detail::pairs_within(table.cells) - expected) / ((in_a + in_b) / 2 - expected);
}

CHEEGER_API double adjusted_mutual_information(const Labels& a, const Labels& b) {
  const detail::Contingency table(a, b);
  if (table.same_partition()) return 1;
  const double entropies =
      detail::entropy(table.rows, table.total) + detail::entropy(table.columns, table.total);
  const double information = entropies - detail::entropy(table.cells, table.total);
  const double expected = detail::expected_mutual_information(table);
  return (information - expected) / (entropies / 2 - expected);
}

}  // namespace cheeger
