#pragma once

// What the refinement loop lowers. An objective gives the `cost` of two parts, so that a move
// between them is judged from those two alone, and says which moves it `allows`. It may also
// give a move's `gain` directly.

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include <cheeger/detail/graph/measures.hpp>

namespace cheeger::detail {

struct Move {
  Node node = -1;
  int from = -1;
  int to = -1;  ///< Negative if the node may go nowhere.
  double gain = std::numeric_limits<double>::lowest();
  double inside = 0;   ///< The node's weight to its own part,
  double toward = 0;   ///< to the part that it joins,
  double leaving = 0;  ///< and to all parts but its own.
};

/// The normalized cut, Σ cut / volume, or one minus the modularity. They share a type so that a
/// clustering compiles the refinement loop once.
struct ClusteringLoss {
  bool modularity = false;
  double inverse_volume = 1;
  /// A node moves only to a part that holds more of its weight, never for balance alone.
  bool majority_only = false;

  [[nodiscard]] bool allows(const Move& move, const Part& /*source*/, const Part& /*grown*/) const {
    return !majority_only || move.toward > move.inside;
  }

  [[nodiscard]] double cost(const Part& a, const Part& b) const {
    if (!modularity) return (a.mass > 0 ? a.cut / a.mass : 0) + (b.mass > 0 ? b.cut / b.mass : 0);
    const double share_a = a.mass * inverse_volume;
    const double share_b = b.mass * inverse_volume;
    return (a.cut + b.cut) * inverse_volume + share_a * share_a + share_b * share_b;
  }
};

/// For two parts: the conductance if masses are degrees, and the sparsity if they are 1.
struct CutRatio {
  static bool allows(const Move& /*move*/, const Part& /*source*/, const Part& /*grown*/) {
    return true;
  }

  static double cost(const Part& a, const Part& b) {
    const double cut = std::max(a.cut, b.cut);
    return cut > 0 ? cut / std::min(a.mass, b.mass) : 0;
  }
};

/// The weight between parts that have capacities.
struct BalancedCut {
  std::vector<double> capacities;
  /// A slight pull towards parts with more room breaks ties, and keeps room for later moves.
  double pull = 0;
  /// While excess is passed on: how many parts lie between each and one with room.
  std::vector<Index> distances = {};

  [[nodiscard]] bool allows(const Move& move, const Part& /*source*/, const Part& grown) const {
    return grown.mass <= capacities[move.to] ||
           (!distances.empty() && distances[move.to] < distances[move.from]);
  }

  static double cost(const Part& a, const Part& b) { return (a.cut + b.cut) / 2; }

  /// The fall in the cut and in `pull` times the squares of the two parts' room.
  [[nodiscard]] double gain(const Move& move, double mass, const Part& a, const Part& b) const {
    const double more_room = (capacities[move.to] - b.mass) - (capacities[move.from] - a.mass);
    return move.toward - move.inside + 2 * pull * mass * (more_room - mass);
  }
};

template <class Objective>
double total_cost(const Objective& objective, std::span<const Part> parts) {
  double total = 0;
  for (Index i = 0; i < std::ssize(parts); i += 2) {
    total += objective.cost(parts[i], i + 1 < std::ssize(parts) ? parts[i + 1] : Part{});
  }
  return total;
}

}  // namespace cheeger::detail
