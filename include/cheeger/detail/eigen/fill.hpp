#pragma once

// How large a graph's sparse factor would be.

#include <algorithm>
#include <cmath>

#include <cheeger/detail/eigen/trees.hpp>
#include <cheeger/detail/eigen/work.hpp>
#include <cheeger/detail/graph/breadth_first.hpp>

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
      : graph_(graph), degrees_(row_sizes(graph)), outward_(graph), back_(graph) {}

  Fill estimate() && {
    const auto n = static_cast<double>(graph_.nodes());
    const double hubs = remove_hubs_and_trees();
    Fill fill{static_cast<double>(graph_.entries()) / 2, hubs * hubs * n};
    for (Index node = 0; node < graph_.nodes() && fill.operations < Fill::most_operations; ++node) {
      if (outward_.has_reached(node)) continue;
      Levels levels = search(outward_, node);
      // From its far end, the levels are narrower.
      if (levels.widest < too_wide) levels = search(back_, levels.last);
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
    for (Index node = 0; node < n; ++node) {
      if (degrees_[node] > 0) continue;
      outward_.exclude(node);
      back_.exclude(node);
    }
    return hubs;
  }

  Levels search(BreadthFirstSearch& search, Index source) {
    Levels levels;
    for (search.start_from(source); !search.exhausted(); search.step(graph_.nodes() + 1)) {
      const auto width = static_cast<double>(search.frontier().size());
      levels.widest = std::max(levels.widest, width);
      levels.sum_of_squares += width * width;
      if (width >= too_wide) break;
      for (const Node node : search.frontier())
        levels.forks += static_cast<double>(degrees_[node] > 2);
      levels.last = search.frontier().back();
    }
    return levels;
  }

  const Csr& graph_;
  Buffer<Node> degrees_;
  BreadthFirstSearch outward_;
  BreadthFirstSearch back_;
};

}  // namespace cheeger::detail
