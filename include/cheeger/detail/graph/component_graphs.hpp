#pragma once

#include <span>
#include <utility>

#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/graph/graph.hpp>

namespace cheeger::detail {

enum class Numbering {
  kept,   ///< In the graph's order, so that rows stay sorted.
  local,  ///< Breadth first, where that brings neighbours closer in memory.
};

/// A graph's components, each of which can be taken out in time that depends on its own size.
class ComponentGraphs {
 public:
  /// The graph has a node.
  ComponentGraphs(const Context& context, const Csr& graph, Numbering numbering = Numbering::local)
      : graph_(graph) {
    BreadthFirstSearch search = search_around_hub(graph);
    small_world_ = search.has_reached_half();
    renumbered_ = numbering == Numbering::local && !small_world_ && is_scattered(graph);
    if (renumbered_) search.reset();
    if (renumbered_ && search.finish(context) == 1) {
      components_.count = 1;
      groups_.starts = {0, static_cast<Node>(graph.nodes())};
      groups_.members = std::move(search).order();
    } else {
      components_ = components(context, graph, small_world_ ? &search : nullptr);
      if (is_whole()) return;
      groups_ = renumbered_
                    ? Groups(as_span(components_.labels), count(), std::move(search).order())
                    : Groups(as_span(components_.labels), count());
    }
    place_.resize(graph.nodes());
    // On one thread, since two would pass these lines back and forth.
    for (Index component = 0; component < count(); ++component) {
      Node place = 0;
      for (const Node node : groups_[component]) place_[node] = place++;
    }
  }

  [[nodiscard]] Index count() const { return components_.count; }
  [[nodiscard]] const Components& labels() const { return components_; }  ///< If count() > 1.
  [[nodiscard]] bool renumbered() const { return renumbered_; }

  [[nodiscard]] Index size(Index component) const {
    return is_whole() ? graph_.nodes() : std::ssize(groups_[component]);
  }

  /// The whole graph's number for a component's i-th node.
  [[nodiscard]] Index node(Index component, Index i) const {
    return is_whole() ? i : groups_[component][i];
  }

  /// All of them, if `renumbered`.
  [[nodiscard]] std::span<const Node> nodes(Index component) const { return groups_[component]; }

  /// The other way.
  [[nodiscard]] Index component_of(Index node) const {
    return count() == 1 ? 0 : components_.labels[node];
  }
  [[nodiscard]] Index place_of(Index node) const { return is_whole() ? node : place_[node]; }

  /// The component's graph, which is built in `storage` unless it is the whole graph.
  const Csr& graph(const Context& context, Index component, Csr& storage) const {
    if (is_whole()) return graph_;
    return storage = subgraph(context, graph_, groups_[component], place_);
  }

  /// For a component's graph.
  [[nodiscard]] bool small_world(const Csr& part) const {
    return count() == 1 ? small_world_ : is_small_world(part);
  }

 private:
  [[nodiscard]] bool is_whole() const { return count() == 1 && !renumbered_; }

  const Csr& graph_;
  bool small_world_;
  bool renumbered_;
  Components components_;
  Groups groups_;
  Buffer<Node> place_;
};

}  // namespace cheeger::detail
