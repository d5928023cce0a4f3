#pragma once

// Spectral ordering (Barnard, Pothen and Simon, 1995).

#include <vector>

#include <cheeger/detail/core/order.hpp>
#include <cheeger/detail/eigen/laplacian_spectrum.hpp>

namespace cheeger::detail {

/// Each component in turn, sorted by its Fiedler vector.
inline std::vector<Node> fiedler_order(const Context& context, const Csr& graph) {
  // The vector is flat at its ends, where neighbours differ in the late digits alone.
  constexpr double tolerance = 1e-10;
  std::vector<Node> order;
  if (graph.nodes() == 0) return order;
  order.reserve(graph.nodes());
  const ComponentGraphs components(context, graph);
  for (Index c = 0; c < components.count(); ++c) {
    Buffer<double> fiedler(components.size(c), 0);
    if (fiedler.size() > 2) {
      const LowestPairs pairs = component_pairs(context, components, c, false, {}, {},
                                                {.count = 2, .tolerance = tolerance}, {})
                                    .pairs;
      for (Index i = 0; i < std::ssize(fiedler); ++i) fiedler[i] = -pairs.at(i, 1);
      // The end that holds the component's first node tends to come first.
      if (fiedler[0] > 0)
        std::transform(fiedler.begin(), fiedler.end(), fiedler.begin(), std::negate<>());
    }
    for (const Index i : increasing_order(fiedler))
      order.push_back(static_cast<Node>(components.node(c, i)));
  }
  return order;
}

}  // namespace cheeger::detail
