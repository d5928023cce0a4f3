#pragma once

// A graph's spectrum, merged from those of its components.

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <vector>

#include <cheeger/detail/eigen/eigenpairs.hpp>
#include <cheeger/detail/petsc/components.hpp>
#include <cheeger/detail/petsc/lowest_pairs.hpp>

namespace cheeger::detail::petsc {

/// The sign that `fix_sign` would give the whole vector. It needs only each rank's first entry of
/// notable size, and the largest of all.
inline double conventional_sign(const Ranks& ranks, const Eigen::VectorXd& vector) {
  const double notable = 0.1 * ranks.max(vector.lpNorm<Eigen::Infinity>());
  const auto first = std::find_if(vector.begin(), vector.end(),
                                  [&](double entry) { return std::abs(entry) >= notable; });
  const std::vector<double> firsts =
      ranks.gather(first == vector.end() ? std::vector<double>() : std::vector{*first});
  return !firsts.empty() && firsts.front() < 0 ? -1 : 1;
}

inline Eigenpairs graph_spectrum(const LocalGraph& graph, Index k,
                                 const cheeger::petsc::SpectrumOptions& options) {
  const bool normalized = options.laplacian != Laplacian::combinatorial;
  const AllComponents all(graph);
  const std::vector<Component> components = all.first(k);
  // Each component has one zero, so none can supply more than the places that the zeros leave.
  const Index each = k - std::ssize(components) + 1;
  Eigenpairs pairs{Eigen::VectorXd(k), {}, Eigen::VectorXd(k), {}};
  std::vector<Eigenpairs> solved;
  std::vector<std::tuple<double, Index, Index>> ranked;  // value, column, component
  for (const Component component : components) {
    std::optional<LocalGraph> storage;
    const ScaledLaplacian laplacian(all.graph(component, storage), normalized);
    Eigenpairs own = lowest_pairs(laplacian, each, {options.tolerance}, options.run);
    if (options.laplacian == Laplacian::random_walk && component.size > 1)
      own.vectors.array().colwise() /= laplacian.mass().array().sqrt() * std::sqrt(graph.unit);
    for (Index column = 0; column < own.values.size(); ++column)
      ranked.emplace_back(own.values[column], column, std::ssize(solved));
    pairs.converged = pairs.converged && own.converged;
    pairs.iterations += own.iterations;
    pairs.engine = std::max(pairs.engine, own.engine);
    solved.push_back(std::move(own));
  }

  std::sort(ranked.begin(), ranked.end());
  pairs.vectors.setZero(graph.own, k);
  for (Index place = 0; place < k; ++place) {
    const auto [value, column, c] = ranked[place];
    pairs.values[place] = value;
    pairs.residuals[place] = solved[c].residuals[column];
    const Eigen::VectorXd vector = solved[c].vectors.col(column);
    pairs.vectors(all.members(components[c]), place) =
        conventional_sign(graph.ranks, vector) * vector;
  }
  pairs.errors = pairs.residuals;
  if (!normalized) scale_values(graph.unit, pairs);
  return pairs;
}

}  // namespace cheeger::detail::petsc
