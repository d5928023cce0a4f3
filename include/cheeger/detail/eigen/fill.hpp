#pragma once

// How large a graph's sparse factor would be.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <cheeger/detail/eigen/trees.hpp>
#include <cheeger/detail/eigen/work.hpp>
#include <cheeger/detail/graph/csr.hpp>

namespace cheeger::detail {

/// The size of a sparse factor, and the operations that make it.
struct Fill {
  double entries = 0;
  double operations = 0;

  /// Past this, a factorization takes minutes, during which it cannot be cancelled.
  static constexpr double most_operations = 3e11;

  [[nodiscard]] bool affordable() const {
    constexpr double bytes_per_entry = 12;
    return operations < most_operations && bytes_per_entry * entries < memory_limit() / 2;
  }
};

/// Predicts the fill without the ordering, which on an expander would itself take minutes. Hubs are
/// eliminated last and trees at no cost. In what remains, the widest level of a breadth-first
/// search is a separator, and the dense factor of the largest separator is a fixed share of the
/// whole (George, 1973).
class FillEstimator {
 public:
  explicit FillEstimator(const Csr& graph)
      : graph_(graph), state_(graph.nodes()), degrees_(row_sizes(graph)) {}

  Fill estimate() && {
    const auto n = static_cast<double>(graph_.nodes());
    const double hubs = remove_hubs_and_trees();
    Fill fill{static_cast<double>(graph_.entries()) / 2, hubs * hubs * n};
    for (Index node = 0; node < graph_.nodes() && fill.operations < Fill::most_operations; ++node) {
      if (state_[node] != State::unseen) continue;
      Levels levels = search(node, State::unseen, State::seen);
      // From its far end, the levels are narrower.
      if (levels.widest < too_wide) levels = search(levels.last, State::seen, State::done);
      const double dense = levels.widest < too_wide ? levels.forks : n;
      fill.entries += std::min(
          entries_per_square * levels.widest * levels.widest + entries_per_node * levels.forks,
          dense * dense / 2);
      fill.operations += std::min(
          operations_per_cube * (cube(levels.widest) + levels.sum_of_squares), cube(dense) / 3);
    }
    return fill;
  }

 private:
  // Fitted to minimum-degree orderings of meshes in two and three dimensions.
  static constexpr double entries_per_square = 12;
  static constexpr double entries_per_node = 16;
  static constexpr double operations_per_cube = 8;
  static constexpr double too_wide = 10'000;  ///< Even as a dense matrix of that many rows.

  enum class State : std::uint8_t { unseen, seen, done };

  struct Levels {
    double widest = 0;
    double sum_of_squares = 0;
    double forks = 0;  ///< The nodes that are not just links of a chain.
    Node last = 0;
  };

  /// Returns the number of hubs.
  double remove_hubs_and_trees() {
    const Index n = graph_.nodes();
    const Index hub_degree = std::max(static_cast<Index>(std::sqrt(n)), 8 * graph_.entries() / n);
    const auto ignore = [](Node, Node) {};
    peel_trees(graph_, degrees_, ignore);
    double hubs = 0;
    for (Index node = 0; node < n; ++node) {
      if (degrees_[node] <= hub_degree) continue;
      ++hubs;
      degrees_[node] = 0;
      for (const Node neighbour : graph_.neighbours(node))
        degrees_[neighbour] -= static_cast<Node>(degrees_[neighbour] > 0);
    }
    if (hubs > 0) peel_trees(graph_, degrees_, ignore);
    for (Index node = 0; node < n; ++node)
      state_[node] = degrees_[node] > 0 ? State::unseen : State::done;
    return hubs;
  }

  Levels search(Index source, State from, State to) {
    Levels levels;
    queue_.assign(1, static_cast<Node>(source));
    state_[source] = to;
    for (std::size_t head = 0; head < queue_.size() && levels.widest < too_wide;) {
      const auto width = static_cast<double>(queue_.size() - head);
      levels.widest = std::max(levels.widest, width);
      levels.sum_of_squares += width * width;
      for (const std::size_t end = queue_.size(); head < end && width < too_wide; ++head) {
        levels.forks += static_cast<double>(degrees_[queue_[head]] > 2);
        for (const Node neighbour : graph_.neighbours(queue_[head])) {
          if (state_[neighbour] != from) continue;
          state_[neighbour] = to;
          queue_.push_back(neighbour);
        }
      }
    }
    levels.last = queue_.back();
    return levels;
  }

  const Csr& graph_;
  Buffer<State> state_;
  Buffer<Node> degrees_;
  Buffer<Node> queue_;
};

}  // namespace cheeger::detail
