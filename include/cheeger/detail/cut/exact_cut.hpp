#pragma once

// The true optimum of a small graph, by branch and bound over all its cuts.

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include <cheeger/detail/cut/two_way.hpp>

namespace cheeger::detail {

/// Places the nodes in turn. Sums only grow, so a light edge is never lost in a subtraction.
class CutEnumeration {
 public:
  CutEnumeration(const Context& context, const MassGraph& graph)
      : context_(context), graph_(graph), weights_(graph.nodes()) {
    for (Index node = 0; node < graph.nodes(); ++node) {
      half_mass_ += graph.mass[node] / 2;
      graph.edges.for_each_neighbour(node, [&](Node neighbour, double weight) {
        for (Set byte = 0; byte < 256; ++byte) {
          if (holds(byte, neighbour % 8)) weights_[node][neighbour / 8][byte] += weight;
        }
      });
    }
  }

  Labels best_sides() {
    place(1, 0, 0, 0, graph_.mass[0]);
    Labels sides(graph_.nodes());
    for (int node = 0; node < sides.size(); ++node) sides[node] = holds(best_set_, node) ? 1 : 0;
    return sides;
  }

 private:
  using Set = std::uint32_t;

  static bool holds(Set set, int node) { return (set >> node) % 2 == 1; }

  [[nodiscard]] double weight_to(int node, Set set) const {
    const auto& table = weights_[node];
    return table[0][set % 256] + table[1][(set >> 8U) % 256] + table[2][(set >> 16U) % 256] +
           table[3][set >> 24U];
  }

  /// The nodes before `node` are in `set` or outside it, with these sums.
  void place(int node, Set set, double cut, double inside, double outside) {
    constexpr int cancellation_depth = 12;
    if (cut / half_mass_ >= best_ratio_) return;
    if (node == cancellation_depth) context_.check_cancelled();
    if (node == graph_.nodes()) {
      const double ratio = CutRatio::cost({0, inside, cut}, {0, outside, cut});
      if (set != 0 && ratio < best_ratio_) {
        best_ratio_ = ratio;
        best_set_ = set;
      }
      return;
    }
    const Set bit = Set{1} << node;
    const double mass = graph_.mass[node];
    place(node + 1, set, cut + weight_to(node, set), inside, outside + mass);
    place(node + 1, set | bit, cut + weight_to(node, (bit - 1) & ~set), inside + mass, outside);
  }

  const Context& context_;
  MassGraph graph_;
  /// For each node and each byte of a set, the weight between them.
  std::vector<std::array<std::array<double, 256>, 4>> weights_;
  double half_mass_ = std::numeric_limits<double>::min();
  double best_ratio_ = std::numeric_limits<double>::max();
  Set best_set_ = 0;
};

}  // namespace cheeger::detail
