#pragma once

// A binary tree of clusters over every resolution. Local moves divide the graph, and then each
// group again; average linkage (Bonald, Charpentier, Galland and Hollocou, 2018) joins the groups
// of each division. Clusters a and b with weight w between them are one up to the resolution
// w · vol V / (vol a · vol b), since below it their union has the higher modularity.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/cluster/chance.hpp>
#include <cheeger/detail/cluster/louvain.hpp>
#include <cheeger/detail/graph/components.hpp>

namespace cheeger::detail {

struct Branch {
  double volume = 0;
  /// The weight between its two parts. In a leaf, what halving it would cut, or 0 if unknown.
  double bond = 0;
  int left = -1;  ///< Negative in a leaf.
  int right = -1;

  [[nodiscard]] bool is_leaf() const { return left < 0; }
};

/// A tree for each component. A branch comes after its parts.
struct Dendrogram {
  std::vector<Branch> branches;
  Labels leaf_of;  ///< For each node.
  std::vector<int> roots = {};
  Index inner = 0;  ///< So many branches come first that lie within one group of the top division.

  int join(int a, int b, double bond) {
    branches.push_back({branches[a].volume + branches[b].volume, bond, a, b});
    return static_cast<int>(branches.size()) - 1;
  }
};

/// Joins the branches `roots`, which are the nodes of `quotient`, by the nearest-neighbour chain.
/// Returns one root for each component.
inline std::vector<int> link_by_average(const Context& context, const Csr& quotient,
                                        std::vector<int> roots, Dendrogram& tree) {
  const auto count = static_cast<Node>(quotient.nodes());
  std::vector<std::vector<std::pair<Node, double>>> bonds(count);
  for (Node a = 0; a < count; ++a)
    quotient.for_each_neighbour(a, [&](Node b, double w) { bonds[a].emplace_back(b, w); });
  DisjointSets sets(context, count);
  std::vector<double> sums(count);
  const auto volume = [&](Node a) { return tree.branches[roots[a]].volume; };
  // Adds up a's bonds, whose far ends may have merged, and returns the closest. A tie goes to
  // `previous`, which ends the chain.
  const auto nearest = [&](Node a, Node previous) {
    for (auto& [b, w] : bonds[a]) sums[b = sets.root(b)] += w;
    std::pair<Node, double> best{-1, 0};
    if (previous >= 0) best = {previous, sums[previous]};
    std::size_t kept = 0;
    for (const auto& bond : bonds[a]) {
      const std::pair total{bond.first, std::exchange(sums[bond.first], 0)};
      if (total.first == a || total.second == 0) continue;
      bonds[a][kept++] = total;
      constexpr double tie = 1 + 1e-9;
      if (best.first < 0 ||
          total.second / volume(total.first) > tie * best.second / volume(best.first))
        best = total;
    }
    bonds[a].resize(kept);
    return best;
  };
  const auto merge = [&](Node a, Node b, double bond) {
    const Node low = std::min(a, b);
    const Node high = std::max(a, b);
    sets.join(low, high);
    roots[low] = tree.join(roots[low], roots[high], bond);
    if (bonds[low].size() < bonds[high].size()) std::swap(bonds[low], bonds[high]);
    bonds[low].insert(bonds[low].end(), bonds[high].begin(), bonds[high].end());
    bonds[high] = {};
  };
  // A hub would read all of its bonds for each merge. So it takes its closest eighth at once, as
  // far as it is their nearest too.
  constexpr std::size_t hub_bonds = 256;
  const auto merge_into_hub = [&](Node hub) {
    const std::vector<std::pair<Node, double>> listed = bonds[hub];
    std::vector<double> closeness;
    closeness.reserve(listed.size());
    for (const auto& [other, bond] : listed) closeness.push_back(bond / volume(other));
    const std::vector<Index> order = decreasing_order(closeness);
    for (const Index i : std::span(order).first(order.size() / 8)) {
      const Node other = listed[i].first;
      if (sets.root(other) != other || other == sets.root(hub) || bonds[other].size() > hub_bonds)
        continue;
      if (const auto [to, bond] = nearest(other, -1); to == sets.root(hub)) merge(other, to, bond);
    }
  };
  std::vector<int> tops;
  std::vector<Node> chain;
  for (Node start = 0; start < count; ++start) {
    while (sets.root(start) == start) {
      context.check_cancelled();
      if (chain.empty()) chain.push_back(start);
      const Node a = chain.back();
      const Node previous = chain.size() > 1 ? chain[chain.size() - 2] : -1;
      const auto [b, bond] = nearest(a, previous);
      if (b < 0) break;
      const auto met = std::find(chain.begin(), chain.end(), b);
      if (met == chain.end()) {
        chain.push_back(b);
        continue;
      }
      chain.erase(met, chain.end());
      merge(a, b, bond);
      if (bonds[sets.root(a)].size() <= hub_bonds) continue;
      merge_into_hub(sets.root(a));
      chain.clear();
    }
    if (sets.root(start) == start) tops.push_back(roots[start]);
    chain.clear();
  }
  return tops;
}

/// The graph among one group's members. `place` numbers each node within its group.
inline Csr graph_within(const Csr& graph, const Labels& labels, std::span<const Node> members,
                        std::span<const Node> place) {
  Index most = 1;
  for (const Node node : members) most += graph.row_size(node);
  Csr part{Buffer<Index>(members.size() + 1, 0), Buffer<Node>(most),
           Buffer<double>(graph.weighted() ? most : 0), Buffer<double>(members.size())};
  const int own = labels[members[0]];
  Index entry = 0;
  for (const Node node : members) {
    double degree = 0;
    graph.prefetch_after(members, place[node]);
    graph.for_each_neighbour(node, [&](Node neighbour, double weight) CHEEGER_INLINE {
      part.targets[entry] = place[neighbour];
      if (graph.weighted()) part.weights[entry] = weight;
      const auto inside = static_cast<int>(labels[neighbour] == own);
      entry += inside;
      degree += inside * weight;
    });
    part.offsets[place[node] + 1] = entry;
    part.degrees[place[node]] = degree;
  }
  part.targets.resize(entry);
  if (graph.weighted()) part.weights.resize(entry);
  return part;
}

/// Builds the trees. A group is divided again if the division that made it beat chance, since
/// noise has no finer structure, or if it has more than `largest_leaf` nodes.
class DendrogramBuilder {
 public:
  explicit DendrogramBuilder(Index largest_leaf) : largest_leaf_(largest_leaf) {}

  /// Each of the `top` groups is a branch.
  [[nodiscard]] Dendrogram build(const Context& context, const Csr& graph,
                                 const Grouping& top) const {
    return divide(context, graph, graph.degrees, top, true);
  }

 private:
  /// `volumes` are the nodes' degrees in the whole graph.
  [[nodiscard]] Dendrogram divide(const Context& context, const Csr& graph,
                                  std::span<const double> volumes, const Grouping& groups,
                                  bool is_top) const {
    const Aggregation aggregation = groups.aggregation();
    const Csr quotient = contract(context, graph, aggregation);
    const bool promising = is_top || beats_chance(graph, groups, quotient);
    Buffer<Node> place(graph.nodes());
    for (Index g = 0; g < groups.count; ++g) {
      Node next = 0;
      for (const Node node : aggregation.groups[g]) place[node] = next++;
    }
    const std::vector<Dendrogram> parts = parallel_map(context, groups.count, 1, [&](Chunk chunk) {
      const std::span<const Node> members = aggregation.groups[chunk.index];
      Buffer<double> own(members.size());
      for (const Node node : members) own[place[node]] = volumes[node];
      if (!promising && std::ssize(members) <= largest_leaf_) return leaf(own, 0);
      return tree_of(context.serial(0), graph_within(graph, groups.labels, members, place), own);
    });

    Dendrogram tree{{}, Labels(graph.nodes())};
    std::vector<int> roots;
    for (Index g = 0; g < groups.count; ++g) {
      const auto first = static_cast<int>(tree.branches.size());
      for (Branch branch : parts[g].branches) {
        if (!branch.is_leaf()) {
          branch.left += first;
          branch.right += first;
        }
        tree.branches.push_back(branch);
      }
      for (const Node node : aggregation.groups[g])
        tree.leaf_of[node] = first + parts[g].leaf_of[place[node]];
      roots.push_back(static_cast<int>(tree.branches.size()) - 1);
    }
    tree.inner = std::ssize(tree.branches);
    tree.roots = link_by_average(context, quotient, std::move(roots), tree);
    return tree;
  }

  /// One tree, whose root comes last.
  [[nodiscard]] Dendrogram tree_of(const Context& context, const Csr& graph,
                                   std::span<const double> volumes) const {
    if (graph.entries() == 0) return leaf(volumes, 0);
    const Grouping groups = louvain(context, graph, graph.degrees);
    // Where no division raises the modularity, half of the weight would cross any halving.
    if (groups.count == 1) return leaf(volumes, graph.volume() / 4);
    Dendrogram tree = divide(context, graph, volumes, groups, false);
    for (int root = tree.roots[0]; const int other : std::span(tree.roots).subspan(1))
      root = tree.join(root, other, 0);
    return tree;
  }

  static bool beats_chance(const Csr& graph, const Grouping& groups, const Csr& quotient) {
    const Buffer<double> volumes = groups.sums(graph.degrees);
    std::vector<Part> parts(groups.count);
    for (Index g = 0; g < groups.count; ++g) parts[g] = {0, volumes[g], quotient.degrees[g]};
    return CutShares(parts).tightness(chance_modularity(graph)) > worth_subdividing;
  }

  static Dendrogram leaf(std::span<const double> volumes, double bond) {
    return {{{std::reduce(volumes.begin(), volumes.end()), bond}},
            Labels::Zero(std::ssize(volumes))};
  }

  Index largest_leaf_;
};

}  // namespace cheeger::detail
