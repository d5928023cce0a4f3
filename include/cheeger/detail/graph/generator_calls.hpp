#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <cheeger/detail/graph/generators.hpp>

namespace cheeger {

CHEEGER_API Graph grid_graph(const std::vector<Index>& sides) {
  return detail::lattice(sides, false);
}

CHEEGER_API Graph torus_graph(const std::vector<Index>& sides) {
  return detail::lattice(sides, true);
}

CHEEGER_API Graph path_graph(Index nodes) { return grid_graph({nodes}); }

CHEEGER_API Graph cycle_graph(Index nodes) { return torus_graph({nodes}); }

CHEEGER_API Graph hypercube_graph(int dimensions) {
  detail::require(dimensions >= 0 && dimensions < 31, "a hypercube has 0 to 30 dimensions");
  return grid_graph(std::vector<Index>(dimensions, 2));
}

CHEEGER_API Graph complete_bipartite_graph(Index left, Index right) {
  const double a = detail::checked_size(left);
  const double b = detail::checked_size(right);
  detail::GraphSketch sketch(a + b, a * b);
  for (Index pair = 0; pair < left * right; ++pair) sketch.join(pair / right, left + pair % right);
  return sketch.graph();
}

CHEEGER_API Graph star_graph(Index leaves) { return complete_bipartite_graph(1, leaves); }

CHEEGER_API Graph binary_tree_graph(Index nodes) {
  detail::GraphSketch sketch(detail::checked_size(nodes), detail::checked_size(nodes));
  for (Index node = 1; node < nodes; ++node) sketch.join(node, (node - 1) / 2);
  return sketch.graph();
}

CHEEGER_API Graph barbell_graph(Index clique_size, Index path_nodes) {
  detail::require(clique_size > 0, "a clique needs at least one node");
  const double size = detail::checked_size(clique_size);
  const double between = detail::checked_size(path_nodes);
  detail::GraphSketch sketch(2 * size + between, size * size + between);
  sketch.clique(0, clique_size);
  sketch.path(clique_size - 1, clique_size + path_nodes + 1);
  sketch.clique(clique_size + path_nodes, 2 * clique_size + path_nodes);
  return sketch.graph();
}

CHEEGER_API Graph ring_of_cliques(Index cliques, Index clique_size) {
  const double nodes = detail::checked_size(cliques) * detail::checked_size(clique_size);
  detail::GraphSketch sketch(nodes, nodes * detail::checked_size(clique_size) / 2);
  for (Index first = 0; first < cliques * clique_size; first += clique_size) {
    sketch.clique(first, first + clique_size);
    sketch.join(first + clique_size - 1, (first + clique_size) % (cliques * clique_size));
  }
  return sketch.graph();
}

CHEEGER_API Graph complete_graph(Index nodes) { return ring_of_cliques(1, nodes); }

CHEEGER_API PlantedGraph planted_partition(const std::vector<Index>& sizes, double inside,
                                           double between, std::uint64_t seed) {
  detail::require_probability(inside);
  detail::require_probability(between);
  double n = 0;
  double squares = 0;
  for (const Index size : sizes) {
    n += detail::checked_size(size);
    squares += detail::checked_size(size) * detail::checked_size(size);
  }
  detail::GraphSketch sketch(n, (squares * inside + (n * n - squares) * between) / 2);
  detail::Random random(seed);
  Labels labels(static_cast<Index>(n));
  Index node = 0;
  for (int block = 0; block < std::ssize(sizes); ++block) {
    for (const Index end = node + sizes[block]; node < end; ++node) {
      labels[node] = block;
      sketch.join_at_random(node, node + 1, end, inside, random);
      sketch.join_at_random(node, end, labels.size(), between, random);
    }
  }
  return {sketch.graph(), labels};
}

CHEEGER_API Graph random_graph(Index nodes, double probability, std::uint64_t seed) {
  return planted_partition({nodes}, probability, 0, seed).graph;
}

CHEEGER_API Graph preferential_attachment_graph(Index nodes, Index links, std::uint64_t seed) {
  detail::require(links >= 1 && links < nodes, "links must lie from 1 to ", nodes - 1);
  const double n = detail::checked_size(nodes);
  detail::GraphSketch sketch(n, n * detail::checked_size(links));
  detail::Random random(seed);
  std::vector<Index> edge_ends;
  std::vector<Index> chosen(links);
  std::iota(chosen.begin(), chosen.end(), 0);
  for (Index node = links; node < nodes; ++node) {
    for (const Index older : chosen) {
      sketch.join(node, older);
      edge_ends.insert(edge_ends.end(), {node, older});
    }
    for (chosen.clear(); std::ssize(chosen) < links;) {
      const Index next = edge_ends[random.below(std::ssize(edge_ends))];
      if (std::find(chosen.begin(), chosen.end(), next) == chosen.end()) chosen.push_back(next);
    }
  }
  return sketch.graph();
}

CHEEGER_API Graph small_world_graph(Index nodes, Index reach, double rewiring, std::uint64_t seed) {
  detail::require_probability(rewiring);
  const double n = detail::checked_size(nodes);
  detail::GraphSketch sketch(n, n * detail::checked_size(reach));
  detail::Random random(seed);
  for (Index node = 0; node < nodes; ++node) {
    for (Index step = 1; step <= reach; ++step) {
      sketch.join(node, random.uniform() < rewiring ? random.below(nodes) : (node + step) % nodes);
    }
  }
  return sketch.graph();
}

}  // namespace cheeger
