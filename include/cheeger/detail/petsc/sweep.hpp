#pragma once

// The sweep over a vector that no rank holds, and the two-way cut from it.

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include <cheeger/detail/petsc/scores.hpp>
#include <cheeger/detail/petsc/spectrum.hpp>

namespace cheeger::detail::petsc {

/// A place in the order of the sweep: by value, and in a tie by number.
struct SweepKey {
  double value;
  Index node;

  bool operator<(const SweepKey& other) const {
    return std::tie(value, node) < std::tie(other.value, other.node);
  }
};

/// What some nodes add to the cut and the mass of the prefix that they join.
struct SweepSums {
  double cut = 0;
  double mass = 0;

  void operator+=(const SweepSums& other) {
    cut += other.cut;
    mass += other.mass;
  }
};

struct SweepStep : SweepKey {
  SweepSums sums;
};

/// Sample sort (Frazer and McKellar, 1970): each rank ends with one stretch of the order.
inline std::vector<SweepStep> sorted_over_ranks(const LocalGraph& graph,
                                                std::vector<SweepStep> steps) {
  constexpr Index samples_per_rank = 256;
  const int count = graph.ranks.count();
  const double chance =
      static_cast<double>(samples_per_rank * count) / static_cast<double>(graph.nodes);
  std::vector<SweepKey> sample;
  for (const SweepKey& key : steps) {
    if (key.node == 0 || Random(0, key.node).uniform() < chance) sample.push_back(key);
  }
  sample = graph.ranks.gather(sample);
  std::sort(sample.begin(), sample.end());
  std::sort(steps.begin(), steps.end());
  std::vector<int> sizes(count);
  Index rank = 0;
  for (const SweepKey& key : steps) {
    while (rank + 1 < count && !(key < sample[(rank + 1) * std::ssize(sample) / count])) ++rank;
    ++sizes[rank];
  }
  steps = graph.ranks.deal(steps, sizes);
  std::sort(steps.begin(), steps.end());
  return steps;
}

/// Label 1 for the first of the prefixes with the least cut / min(mass, mass of the rest).
inline Labels best_prefix(const LocalGraph& graph, const Eigen::VectorXd& values,
                          const Eigen::VectorXd& mass) {
  const std::vector<double> all = graph.with_ghosts(values);
  const auto key = [&](Index i) { return SweepKey{all[i], graph.global(i)}; };
  std::vector<SweepStep> steps(graph.own);
  for (Index i = 0; i < graph.own; ++i) {
    steps[i] = {key(i), {0, mass[i]}};
    // A node's edges to later nodes enter the cut, and those to earlier ones leave it.
    graph.rows.for_each_neighbour(
        i, [&](Node v, double weight) { steps[i].sums.cut += key(i) < key(v) ? weight : -weight; });
  }
  steps = sorted_over_ranks(graph, std::move(steps));

  SweepSums stretch;
  for (const SweepStep& step : steps) stretch += step.sums;
  const std::vector<SweepSums> stretches = graph.ranks.gather(std::vector{stretch});
  SweepSums prefix;
  SweepSums later;
  for (int rank = 0; rank < graph.ranks.count(); ++rank) {
    if (rank != graph.ranks.own()) (rank < graph.ranks.own() ? prefix : later) += stretches[rank];
  }
  // The lighter side is summed from its own end, since a difference could round it away.
  std::vector<SweepSums> rests(steps.size());
  for (Index s = std::ssize(steps) - 1; s >= 0; later += steps[s--].sums) rests[s] = later;
  struct Best {
    double ratio = std::numeric_limits<double>::max();
    SweepKey last = {};
  } best;
  for (Index s = 0; s < std::ssize(steps) && rests[s].mass > 0; ++s) {
    prefix += steps[s].sums;
    const double ratio =
        prefix.mass <= rests[s].mass ? prefix.cut / prefix.mass : -rests[s].cut / rests[s].mass;
    if (ratio < best.ratio) best = {ratio, steps[s]};
  }
  const std::vector<Best> bests = graph.ranks.gather(std::vector{best});
  best = *std::min_element(bests.begin(), bests.end(),
                           [](const Best& a, const Best& b) { return a.ratio < b.ratio; });
  return Labels::NullaryExpr(graph.own, [&](Index i) { return best.last < key(i) ? 0 : 1; });
}

/// Fills in the eigenpair and the bounds of a connected graph, and returns the two sides.
inline Labels sweep_sides(const LocalGraph& graph, const cheeger::petsc::CutOptions& options,
                          cheeger::petsc::SweepCut& result) {
  const bool normalized = options.objective == Objective::conductance;
  const ScaledLaplacian laplacian(graph, normalized);
  const Eigenpairs pairs = lowest_pairs(laplacian, 2, {SpectrumOptions().tolerance}, options.run);
  const Eigen::VectorXd values = pairs.vectors.col(1).cwiseQuotient(laplacian.mass().cwiseSqrt());
  const double sign = conventional_sign(graph.ranks, values);
  const double unit = normalized ? 1 : graph.unit;
  result.fiedler = sign * pairs.vectors.col(1);
  result.lambda2 = unit * pairs.values[1];
  result.residual = unit * pairs.residuals[1];
  result.converged = pairs.converged;
  if (pairs.converged) result.lower_bound = std::max(0.0, result.lambda2 - result.residual) / 2;
  result.upper_bound = unit * std::sqrt(pairs.values[1] * laplacian.top());
  return best_prefix(graph, sign * values, laplacian.mass());
}

/// Label 1 for the largest of several components, with the null vector that sets it apart.
inline Labels split_components(const LocalGraph& graph, const AllComponents& components,
                               Objective objective, Eigen::VectorXd& vector) {
  Labels sides = Labels::Zero(graph.own);
  sides(components.members(components.largest(1).front())).setOnes();
  // An isolated node counts with mass 1, since its row of the normalized Laplacian is zero.
  Eigen::ArrayXd mass = Eigen::ArrayXd::Ones(graph.own);
  if (objective == Objective::conductance)
    mass = (graph.degrees().array() > 0).select(graph.degrees().array(), mass);
  const Eigen::ArrayXd inside = sides.cast<double>();
  const double largest = graph.ranks.sum((mass * inside).sum());
  const double rest = graph.ranks.sum((mass * (1 - inside)).sum());
  vector = (mass / (largest + rest)).sqrt() *
           (inside * std::sqrt(rest / largest) - (1 - inside) * std::sqrt(largest / rest));
  return sides;
}

inline cheeger::petsc::SweepCut two_way_cut(const LocalGraph& graph,
                                            const cheeger::petsc::CutOptions& options) {
  cheeger::petsc::SweepCut result;
  const AllComponents components(graph);
  Labels sides = components.count() == 1
                     ? sweep_sides(graph, options, result)
                     : split_components(graph, components, options.objective, result.fiedler);
  number_over_all_ranks(graph, sides, 2);
  const Scores scores = scores_of(graph, sides, 2);
  const bool second = options.objective == Objective::conductance
                          ? scores.volumes[1] < scores.volumes[0]
                          : scores.sizes[1] < scores.sizes[0];
  for (Index i = 0; i < graph.own; ++i) {
    if (sides[i] == static_cast<int>(second)) result.nodes.push_back(graph.first + i);
  }
  result.cut_size = scores.edge_cut;
  result.conductance = scores.conductances[0];
  result.sparsity =
      scores.edge_cut / static_cast<double>(std::min(scores.sizes[0], scores.sizes[1]));
  return result;
}

}  // namespace cheeger::detail::petsc
