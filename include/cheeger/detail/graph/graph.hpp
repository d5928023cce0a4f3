#pragma once

#include <algorithm>
#include <concepts>

#include <cheeger/detail/graph/from_matrix.hpp>
#include <cheeger/graph.hpp>

#ifndef CHEEGER_COMPILED
#include <cheeger/detail/graph/calls.hpp>
#endif

namespace cheeger {

/// What the calls take as a graph: a `Graph`, or any Eigen matrix, map or expression.
template <class T>
concept Adjacency = std::same_as<T, Graph> || detail::EigenMatrix<T>;

namespace detail {

/// The context for a solve of k vectors. Starting threads can take longer than a small one.
inline Context context_for(const Graph& graph, Index k, const RunControl& run) {
  Context context(run);
  constexpr double least_threaded_work = 4e5;  // Edges times vectors: a few milliseconds.
  const auto work = static_cast<double>(graph.edges() + 4 * graph.nodes());
  if (work * static_cast<double>(std::max<Index>(k, 8)) < least_threaded_work) context.threads = 1;
  return context;
}

/// `const Graph& graph = as_graph(adjacency, run);` copies nothing if it is a Graph already.
inline const Graph& as_graph(const Graph& graph) { return graph; }
inline const Graph& as_graph(const Graph& graph, const RunControl& /*run*/) { return graph; }

template <EigenMatrix Matrix>
Graph as_graph(const Matrix& adjacency, const RunControl& run = {}) {
  return Graph(adjacency, run);
}

}  // namespace detail
}  // namespace cheeger
