#pragma once

// The graphs on which labels are refined: the original, a band around its boundary, and coarser
// versions of either.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/graph/breadth_first.hpp>
#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/detail/multilevel/coarsen.hpp>
#include <cheeger/detail/multilevel/objectives.hpp>

namespace cheeger::detail {

/// A view of a graph whose nodes have a mass, and may each stand for several original nodes.
struct MassGraph {
  const Csr& edges;
  std::span<const double> mass;
  std::span<const double> sizes = {};  ///< Empty when each node stands for itself.

  [[nodiscard]] Index nodes() const { return edges.nodes(); }
  [[nodiscard]] double size(Index node) const { return sizes.empty() ? 1 : sizes[node]; }
};

/// One node's weight to each part. Every other part's must be taken before the next node's count.
class Tally {
 public:
  explicit Tally(std::size_t parts) : weights_(parts, 0), others_(parts + 1) {}

  /// Returns the weight to the node's `own` part.
  template <class LabelOf>
  CHEEGER_INLINE double count(const Csr& graph, Node node, int own, LabelOf label_of) {
    double* const weights = weights_.data();
    int* const others = others_.data();
    std::size_t size = 0;
    weights[own] = std::numeric_limits<double>::min();  // Keeps it out of `others`.
    graph.for_each_neighbour(node, [&](Node neighbour, double weight) CHEEGER_INLINE {
      const int label = label_of(neighbour);
      others[size] = label;
      size += static_cast<std::size_t>(weights[label] <= 0);
      weights[label] += weight;
    });
    size_ = size;
    return take(own);
  }

  void include(int part) {
    if (weights_[part] <= 0) others_[size_++] = part;
  }

  [[nodiscard]] std::span<const int> others() const { return {others_.data(), size_}; }
  [[nodiscard]] double weight_to(int part) const { return weights_[part]; }
  double take(int part) { return std::exchange(weights_[part], 0); }

 private:
  std::vector<double> weights_;
  std::vector<int> others_;
  std::size_t size_ = 0;
};

/// The sums of each part, and the nodes that have a neighbour in another.
struct Boundary {
  std::vector<Part> parts;
  std::vector<Node> nodes = {};
  std::vector<double> leaving = {};  ///< For each of `nodes`, its weight to other parts.
  Index entries = 0;                 ///< The total length of their rows.
};

/// For each node, 1 if it may have a neighbour in another part, and else 0. Empty if all may.
using Suspects = Buffer<std::uint8_t>;

inline Boundary find_boundary(const Context& context, const MassGraph& graph, const Labels& labels,
                              Index k, const Suspects& suspects = {}) {
  const Index grain = std::max(graph.edges.grain(), 8 * k);
  std::vector<Boundary> chunks = parallel_map(context, graph.nodes(), grain, [&](Chunk chunk) {
    Boundary found{std::vector<Part>(k)};
    // Without branches, which a boundary defeats.
    std::vector<Node>& nodes = found.nodes;
    nodes.resize(chunk.end - chunk.begin);
    std::size_t count = 0;
    for (auto node = static_cast<Node>(chunk.begin); node < chunk.end; ++node) {
      Part& part = found.parts[labels[node]];
      part.size += graph.size(node);
      part.mass += graph.mass[node];
      nodes[count] = node;
      count += suspects.empty() ? 1 : suspects[node];
    }
    found.leaving.resize(count);
    for (const Node node : std::span(nodes).first(std::exchange(count, 0))) {
      const double leaving = weight_to_other_labels(graph.edges, labels, node);
      const auto on_boundary = static_cast<std::size_t>(leaving > 0);
      found.parts[labels[node]].cut += leaving;
      found.entries += static_cast<Index>(on_boundary) * graph.edges.row_size(node);
      found.leaving[count] = leaving;
      nodes[count] = node;
      count += on_boundary;
    }
    nodes.resize(count);
    found.leaving.resize(count);
    return found;
  });
  if (chunks.size() == 1) return std::move(chunks[0]);
  std::size_t count = 0;
  for (const Boundary& chunk : chunks) count += chunk.nodes.size();
  Boundary boundary{std::vector<Part>(k), std::vector<Node>(count), std::vector<double>(count)};
  Index filled = 0;
  for (const Boundary& chunk : chunks) {
    for (Index i = 0; i < k; ++i) boundary.parts[i] += chunk.parts[i];
    std::copy(chunk.nodes.begin(), chunk.nodes.end(), boundary.nodes.begin() + filled);
    std::copy(chunk.leaving.begin(), chunk.leaving.end(), boundary.leaving.begin() + filled);
    filled += std::ssize(chunk.nodes);
    boundary.entries += chunk.entries;
  }
  return boundary;
}

/// A graph whose nodes are groups of a finer graph's.
struct CoarseGraph {
  Csr edges;
  Buffer<double> mass;
  Buffer<double> sizes;
  Buffer<Node> parent;  ///< For each node of the finer graph.
  Labels labels;

  [[nodiscard]] MassGraph view() const { return {edges, mass, sizes}; }

  /// Gives each node of the finer graph its group's label.
  void project(const Context& context, Labels& finer) const {
    finer.resize(std::ssize(parent));
    parallel_for(context, finer.size(), 4 * light_grain,
                 [&](Index node) { finer[node] = labels[parent[node]]; });
  }
};

/// The groups inherit `labels`, unless that is empty.
inline CoarseGraph merge_groups(const Context& context, const MassGraph& graph,
                                Aggregation aggregation, std::span<const Node> labels) {
  const Index count = aggregation.count();
  CoarseGraph coarse{contract(context, graph.edges, aggregation),
                     sum_over_groups(context, aggregation, graph.mass), Buffer<double>(count, 0),
                     std::move(aggregation.parent), Labels::Zero(count)};
  parallel_for(context, count, light_grain, [&](Index group) {
    for (const Node member : aggregation.groups[group]) {
      coarse.sizes[group] += graph.size(member);
      if (!labels.empty()) coarse.labels[group] = labels[member];
    }
  });
  return coarse;
}

/// About `wanted` nodes nearest to the boundary, followed by k nodes that stand for the rest of
/// each part. A labelling of the band has the same sums as its projection.
inline CoarseGraph band_around(const Context& context, const MassGraph& graph, const Labels& labels,
                               const Boundary& boundary, Index wanted) {
  BreadthFirstSearch search(graph.edges);
  for (const Node node : boundary.nodes) search.start_from(node);
  while (search.reached() < wanted && !search.exhausted()) search.step(wanted);
  const auto count = static_cast<Node>(search.reached());
  search.step(graph.nodes());
  const Buffer<Node> reached = std::move(search).order();

  // Of an interior, only the rim has edges that outlive the contraction.
  const Index k = std::ssize(boundary.parts);
  Aggregation aggregation{Buffer<Node>(graph.nodes()), {}};
  Buffer<Node>& parent = aggregation.parent;
  parallel_for(context, graph.nodes(), 4 * light_grain,
               [&](Index node) { parent[node] = count + labels[node]; });
  for (Node i = 0; i < count; ++i) parent[reached[i]] = i;
  aggregation.groups = Groups(parent, count + k, reached);
  CoarseGraph band = merge_groups(context, graph, std::move(aggregation), as_span(labels));

  const std::vector<Part> interiors =
      sum_by_label(context, labels, k, 4 * light_grain, [&](Index node) {
        return band.parent[node] < count ? Part{} : Part{graph.size(node), graph.mass[node], 0};
      });
  for (int label = 0; label < k; ++label) {
    band.mass[count + label] = interiors[label].mass;
    band.sizes[count + label] = interiors[label].size;
    band.labels[count + label] = label;
  }
  return band;
}

/// Pairs the nodes that `aggregation` left alone, where they share their first neighbour or have
/// none. The leaves of a hub and isolated nodes have no edge to merge along.
inline void pair_lone_nodes(const Csr& graph, const AggregationRule& rule,
                            Aggregation& aggregation) {
  const Index n = graph.nodes();
  const auto label = [&](Index node) { return rule.labels.empty() ? 0 : rule.labels[node]; };
  Buffer<Node> waiting(n + 1, -1);  // At each neighbour, and last at none.
  Buffer<Node> parent(n);
  Node count = 0;
  for (Index group = 0; group < aggregation.count(); ++group) {
    const std::span<const Node> members = aggregation.groups[group];
    if (members.size() == 1) {
      const Node node = members[0];
      Node& slot = waiting[graph.row_size(node) > 0 ? graph.neighbours(node)[0] : n];
      const Node other = std::exchange(slot, node);
      if (other >= 0 && label(other) == label(node) &&
          rule.mass[other] + rule.mass[node] <= rule.max_mass) {
        parent[node] = parent[other];
        slot = -1;
        continue;
      }
    }
    for (const Node member : members) parent[member] = count;
    ++count;
  }
  aggregation.groups = Groups(parent, count);
  aggregation.parent = std::move(parent);
}

/// Ever coarser graphs, until one has at most `few` nodes or hardly shrinks. `rule.mass` is set
/// here, and `rule.labels` is carried from level to level.
inline std::vector<CoarseGraph> coarser_graphs(const Context& context, const MassGraph& graph,
                                               AggregationRule rule, Index few) {
  std::vector<CoarseGraph> levels;
  while (true) {
    const MassGraph finer = levels.empty() ? graph : levels.back().view();
    if (finer.nodes() <= few) return levels;
    rule.mass = finer.mass;
    Aggregation aggregation = aggregate(context, finer.edges, rule);
    constexpr Index least_shrinkage = 10;  // A level must lose one node in this many.
    const auto stalled = [&] {
      return least_shrinkage * (finer.nodes() - aggregation.count()) < finer.nodes();
    };
    // Near `few`, it is the limit on mass that stalls it.
    if (stalled() && finer.nodes() > 8 * few) pair_lone_nodes(finer.edges, rule, aggregation);
    if (stalled()) return levels;
    levels.push_back(merge_groups(context, finer, std::move(aggregation), rule.labels));
    if (!rule.labels.empty()) rule.labels = as_span(levels.back().labels);
  }
}

}  // namespace cheeger::detail
