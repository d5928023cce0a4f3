#pragma once

// Connected components, each of which is known by its root: its lowest node.

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/petsc/local_graph.hpp>

namespace cheeger::detail::petsc {

/// For each own node, the value that the node which it points to has.
template <class T>
std::vector<T> values_at(const LocalGraph& graph, const std::vector<PetscInt>& pointers,
                         const std::vector<T>& values) {
  const Links links(graph.ranks, graph.own, pointers);
  std::vector<T> linked(links.size());
  links.fetch(values.data(), linked.data());
  std::vector<T> found(graph.own);
  for (Index i = 0; i < graph.own; ++i) found[i] = linked[links.link_to(pointers[i])];
  return found;
}

/// Each rank joins what its own edges connect. Trees of nodes then hook onto lower ones and are
/// flattened (Shiloach and Vishkin, 1982), so the rounds stay few however the nodes are numbered.
inline std::vector<PetscInt> component_roots(const LocalGraph& graph) {
  const Index known = graph.own + graph.ghosts.size();
  DisjointSets sets(Context({.threads = 1}), known);
  for (Node i = 0; i < graph.own; ++i) {
    for (const Node neighbour : graph.rows.neighbours(i)) sets.join(i, neighbour);
  }
  std::vector<PetscInt> roots(graph.own);
  std::iota(roots.begin(), roots.end(), static_cast<PetscInt>(graph.first));
  while (true) {
    std::vector<PetscInt> lowest = graph.with_ghosts(roots);
    for (Node i = 0; i < known; ++i) {
      lowest[sets.root(i)] = std::min(lowest[sets.root(i)], lowest[i]);
    }
    const Links links(graph.ranks, graph.own, roots);
    std::vector<PetscInt> hooks(links.size(), static_cast<PetscInt>(graph.nodes));
    bool hooked = false;
    for (Node i = 0; i < graph.own; ++i) {
      PetscInt& hook = hooks[links.link_to(roots[i])];
      hook = std::min(hook, lowest[sets.root(i)]);
      hooked = hooked || hook < roots[i];
    }
    if (!graph.ranks.any(hooked)) return roots;
    links.send(hooks.data(), roots.data(), MPI_MIN);
    for (std::vector<PetscInt> before; graph.ranks.any(before != roots);) {
      before = roots;
      roots = values_at(graph, before, before);
    }
  }
}

struct Component {
  Index root;
  Index size;
};

class AllComponents {
 public:
  explicit AllComponents(const LocalGraph& graph) : graph_(graph), roots_(component_roots(graph)) {
    const Links links(graph.ranks, graph.own, roots_);
    std::vector<Index> shares(links.size());
    for (const PetscInt root : roots_) ++shares[links.link_to(root)];
    std::vector<Index> sizes(graph.own);
    links.send(shares.data(), sizes.data(), MPI_SUM);
    for (Index i = 0; i < graph.own; ++i) {
      if (sizes[i] > 0) own_.push_back({graph.first + i, sizes[i]});
    }
    count_ = graph.ranks.sum(std::ssize(own_));
  }

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] const std::vector<PetscInt>& roots() const { return roots_; }

  /// Those whose roots are this rank's.
  [[nodiscard]] const std::vector<Component>& own() const { return own_; }

  /// Up to `most` of all ranks', by their roots.
  [[nodiscard]] std::vector<Component> first(Index most) const {
    return graph_.ranks.gather(head(own_, most - graph_.ranks.sum_before(std::ssize(own_))));
  }

  /// The same, by decreasing size.
  [[nodiscard]] std::vector<Component> largest(Index most) const {
    const auto largest_of = [&](std::vector<Component> components) {
      std::stable_sort(components.begin(), components.end(),
                       [](Component a, Component b) { return a.size > b.size; });
      return head(components, most);
    };
    return largest_of(graph_.ranks.gather(largest_of(own_)));
  }

  /// Its own nodes.
  [[nodiscard]] std::vector<Node> members(Component component) const {
    std::vector<Node> members;
    for (Node i = 0; i < graph_.own; ++i) {
      if (roots_[i] == component.root) members.push_back(i);
    }
    return members;
  }

  /// Its graph, which is built in `storage` unless it is the whole graph.
  const LocalGraph& graph(Component component, std::optional<LocalGraph>& storage) const {
    return count_ == 1 ? graph_ : storage.emplace(subgraph(graph_, members(component)));
  }

 private:
  static std::vector<Component> head(const std::vector<Component>& components, Index most) {
    return {components.begin(),
            components.begin() + std::clamp<Index>(most, 0, std::ssize(components))};
  }

  const LocalGraph& graph_;
  std::vector<PetscInt> roots_;
  std::vector<Component> own_;
  Index count_ = 0;
};

}  // namespace cheeger::detail::petsc
