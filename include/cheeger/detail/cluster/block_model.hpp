#pragma once

// Is the graph random apart from these clusters? In such a graph local moves find chance groups as
// good as a few faint blocks, and only the spectrum sees the blocks.

#include <algorithm>
#include <cmath>
#include <vector>

#include <cheeger/detail/cluster/chance.hpp>

namespace cheeger::detail {

/// The sum of the cubes of the random walk's eigenvalues, from the triangles at a sample of the
/// nodes. It stops once that is past `most`.
inline double triangle_trace(const Context& context, const Csr& graph, double most) {
  const Index n = graph.nodes();
  // A random graph has degree³ / 6 triangles, and enough are sampled to count some hundred.
  const double degree = static_cast<double>(graph.entries()) / static_cast<double>(n);
  constexpr double enough_triangles = 400;
  constexpr Index fewest_samples = 32;
  const double share = std::min(1.0, 2 * enough_triangles / std::max(std::pow(degree, 3), 1.0));
  const Index samples =
      std::max(std::min(n, fewest_samples), Index(share * static_cast<double>(n)));
  const double scale = static_cast<double>(n) / static_cast<double>(samples);
  std::vector<double> step_back(n);
  double trace = 0;
  for (Index s = 0; s < samples && trace <= most; ++s) {
    context.check_cancelled();
    const Index u = s * n / samples;
    graph.for_each_neighbour(u, [&](Node v, double w) { step_back[v] = w / graph.degrees[v]; });
    graph.for_each_neighbour(u, [&](Node v, double first) {
      double closing = 0;
      graph.for_each_neighbour(v, [&](Node x, double w) { closing += w * step_back[x]; });
      trace += scale * (first / graph.degrees[u]) * (closing / graph.degrees[v]);
    });
    for (const Node v : graph.neighbours(u)) step_back[v] = 0;
  }
  return trace;
}

/// How many eigenvalues come before the widest gap, other than the first.
inline int before_widest_gap(const Eigen::VectorXd& values) {
  int count = 2;
  for (int j = 3; j < values.size(); ++j) {
    if (values[j] - values[j - 1] > values[count] - values[count - 1]) count = j;
  }
  return count;
}

/// The planted partition model, with degrees as they are (Karrer and Newman, 2011).
class BlockModel {
 public:
  BlockModel(const Context& context, const Csr& graph)
      : context_(context),
        graph_(graph),
        trace_(triangle_trace(context, graph, most_faint_blocks)) {}

  /// Whether the triangles are so few that a few blocks could explain them.
  [[nodiscard]] bool is_plausible() const { return trace_ <= most_faint_blocks; }

  /// The nats by which the labels shorten a description of the graph (Peixoto, 2013); a random
  /// graph has no labels that do. It is 0 unless they also explain its triangles, which those of a
  /// mesh or a neighbour graph do not.
  [[nodiscard]] double saving(const Labels& labels) const {
    const Grouping groups(labels);
    if (!is_plausible() || groups.count < 2) return 0;
    const std::vector<Part> parts = parts_of(context_, graph_, groups.labels, groups.count);
    const CutShares shares(parts);
    const double eigenvalue = 1 - shares.conductance;
    const double expected = 1 + static_cast<double>(groups.count - 1) * std::pow(eigenvalue, 3);
    if (eigenvalue <= 0 || trace_ > most_triangles * expected ||
        trace_ < fewest_triangles * expected)
      return 0;
    const auto n = static_cast<double>(graph_.nodes());
    const double volume = total_of(parts).mass;
    double naming = 0;
    double surprise = shares.conductance * shares.at_random * std::log(shares.conductance);
    for (const Part& part : parts) {
      naming += part.size * std::log(n / part.size);
      const double inside = (part.mass - part.cut) / volume;
      if (inside > 0) surprise += inside * (std::log(inside) - 2 * std::log(part.mass / volume));
    }
    // So many edges of equal weight would vary as much as these do.
    const double edges = n / 2 / std::pow(std::max(chance_modularity(graph_), tiny), 2);
    return std::max(0.0, edges * surprise - naming);
  }

 private:
  const Context& context_;
  const Csr& graph_;
  double trace_;
};

}  // namespace cheeger::detail
