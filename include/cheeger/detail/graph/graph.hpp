#pragma once

#include <algorithm>

#include <cheeger/detail/graph/assemble.hpp>
#include <cheeger/graph.hpp>

namespace cheeger::detail {

/// The context for a solve of k vectors. Starting threads can take longer than a small one.
inline Context context_for(const Graph& graph, Index k, const RunControl& run) {
  Context context(run);
  constexpr double least_threaded_work = 4e5;  // Edges times vectors: a few milliseconds.
  const auto work = static_cast<double>(graph.edges() + 4 * graph.nodes());
  if (work * static_cast<double>(std::max<Index>(k, 8)) < least_threaded_work) context.threads = 1;
  return context;
}

}  // namespace cheeger::detail
