#pragma once

// A graph's components, largest first. Those that hold clusters are always the largest ones, so a
// count says which they are.

#include <algorithm>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/cluster/task.hpp>
#include <cheeger/detail/graph/component_graphs.hpp>

namespace cheeger::detail {

class RankedComponents {
 public:
  RankedComponents(const Context& context, const ClusterTask& task)
      : graphs_(context, task.graph.csr()), nodes_(task.graph.nodes()), sizes_(count()) {
    for (Index c = 0; c < count(); ++c) {
      sizes_[c] = task.sizes.empty() ? static_cast<double>(graphs_.size(c)) : 0;
      for (Index i = 0; !task.sizes.empty() && i < graphs_.size(c); ++i)
        sizes_[c] += task.sizes[graphs_.node(c, i)];
    }
    ranked_ = decreasing_order(sizes_);
  }

  [[nodiscard]] const ComponentGraphs& graphs() const { return graphs_; }
  [[nodiscard]] Index count() const { return graphs_.count(); }
  [[nodiscard]] double size(Index rank) const { return rank < count() ? sizes_[ranked_[rank]] : 0; }
  [[nodiscard]] std::span<const Index> first(Index kept) const {
    return std::span(ranked_).first(kept);
  }

  /// How many reach `min_size` and a mean cluster divided by `ratio`; more if those leave k
  /// clusters no room.
  [[nodiscard]] Index count_above(int k, double ratio, double min_size) const {
    double sum = 0;
    Index nodes = 0;
    Index rank = 0;
    for (; size(rank) >= min_size; ++rank) {
      sum += size(rank);
      if (size(rank) * ratio * k < sum && nodes >= 2 * Index{k}) break;
      nodes += graphs_.size(ranked_[rank]);
    }
    require(k == 1 || (nodes >= k && sum >= k * min_size), "there is no room for ", k,
            " clusters of at least ", min_size, " nodes");
    return std::max<Index>(rank, 1);
  }

  /// How many are not strays.
  [[nodiscard]] Index count_labelled(const Labels& labels) const {
    const auto labelled = [&](Index component) {
      return labels[graphs_.node(component, 0)] != stray;
    };
    return std::partition_point(ranked_.begin(), ranked_.end(), labelled) - ranked_.begin();
  }

  /// The rank of each node's component among the `kept`; the others are strays.
  [[nodiscard]] Labels labels(Index kept) const {
    Labels labels = Labels::Constant(nodes_, stray);
    for (int rank = 0; rank < kept; ++rank) relabel(ranked_[rank], rank, labels);
    return labels;
  }

  /// Largest first, each component that is a stray or past the k-th cluster joins the smallest one.
  [[nodiscard]] Labels join_by_size(Labels labels, int k) const {
    const auto is_placed = [&](Index node) { return labels[node] != stray && labels[node] < k; };
    std::vector<double> sizes(k);
    for (Index node = 0; node < nodes_; ++node) {
      if (is_placed(node)) sizes[labels[node]] += 1;
    }
    std::priority_queue<std::pair<double, int>> negated;
    for (int label = 0; label < k; ++label) negated.emplace(-sizes[label], -label);
    for (const Index component : ranked_) {
      if (is_placed(graphs_.node(component, 0))) continue;
      const auto [size, label] = negated.top();
      negated.pop();
      negated.emplace(size - sizes_[component], label);
      relabel(component, -label, labels);
    }
    return labels;
  }

 private:
  void relabel(Index component, int label, Labels& labels) const {
    for (Index i = 0; i < graphs_.size(component); ++i) labels[graphs_.node(component, i)] = label;
  }

  ComponentGraphs graphs_;
  Index nodes_;
  std::vector<double> sizes_;
  std::vector<Index> ranked_;
};

}  // namespace cheeger::detail
