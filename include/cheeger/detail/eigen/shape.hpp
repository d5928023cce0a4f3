#pragma once

// Quick measurements of a connected graph, from which the engine is chosen.

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <cheeger/detail/eigen/goal.hpp>
#include <cheeger/detail/eigen/pencil.hpp>
#include <cheeger/detail/graph/breadth_first.hpp>

namespace cheeger::detail {

/// Where the spectrum would lie if the edges were random: by the semicircle law, within two
/// standard deviations of its mean. Lower eigenvalues are signs of structure.
inline Interval bulk_of(const Pencil& pencil) {
  const Index samples = std::min({pencil.size(), Index{1021}, 31 + 4 * pencil.graph.grain()});
  const double volume = pencil.graph.volume();
  double mean = 0;
  double variance = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    const Index u = sample * pencil.size() / samples;
    mean += pencil.diagonal(u) / pencil.mass[u];
    pencil.graph.for_each_neighbour(
        u, [&](Node v, double w) { variance += (w / pencil.mass[u]) * (w / pencil.mass[v]); });
    // The part that the degrees alone explain is no noise. In a dense graph it is nearly all.
    const double ratio = pencil.graph.degrees[u] / pencil.mass[u];
    variance -= ratio * ratio * (pencil.graph.degrees[u] / volume);
  }
  mean /= static_cast<double>(samples);
  const double reach =
      std::max(2 * std::sqrt(std::max(0.0, variance) / static_cast<double>(samples)),
               2 * mean / static_cast<double>(pencil.size()));
  return {mean - reach, mean + reach};
}

inline Buffer<double> gathered(const Context& context, std::span<const double> values,
                               std::span<const Node> order) {
  Buffer<double> result(values.size());
  parallel_for(context, std::ssize(values), light_grain,
               [&](Index i) { result[i] = values[order[i]]; });
  return result;
}

}  // namespace cheeger::detail
