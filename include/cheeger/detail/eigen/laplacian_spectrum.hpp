#pragma once

// A graph's spectrum, merged from those of its components.

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <vector>

#include <cheeger/detail/eigen/lowest_pairs.hpp>
#include <cheeger/detail/graph/component_graphs.hpp>
#include <cheeger/detail/graph/matrices.hpp>

namespace cheeger::detail {

/// One component's lowest pairs, with the masses that they are orthonormal in.
struct ComponentPairs {
  Buffer<double> mass;
  LowestPairs pairs;
};

/// Solves K x = λ M x on one component. M is diag(K) if `by_degree`, and otherwise `whole_mass` or
/// I. That, `whole_shift` and the guesses in `start` cover the whole graph, or are empty.
inline ComponentPairs component_pairs(const Context& context, const ComponentGraphs& components,
                                      Index component, bool by_degree,
                                      std::span<const double> whole_mass,
                                      std::span<const double> whole_shift, EigenRequest request,
                                      const Eigen::MatrixXd& start) {
  Csr storage;
  const Csr& graph = components.graph(context, component, storage);
  const Index n = graph.nodes();
  Buffer<double> diagonal_shift(whole_shift.empty() ? 0 : n);
  for (Index i = 0; i < std::ssize(diagonal_shift); ++i)
    diagonal_shift[i] = whole_shift[components.node(component, i)];
  if (std::all_of(diagonal_shift.begin(), diagonal_shift.end(), [](double g) { return g == 0; }))
    diagonal_shift.clear();
  ComponentPairs result{Buffer<double>(n), {}};
  const Pencil pencil{graph, result.mass, diagonal_shift};
  parallel_for(context, n, light_grain, [&](Index i) {
    result.mass[i] = !whole_mass.empty()  ? whole_mass[components.node(component, i)]
                     : by_degree && n > 1 ? pencil.diagonal(i)
                                          : 1;
  });
  request.count = std::min(request.count, n);
  if (request.count == 1 && diagonal_shift.empty()) {
    LowestPairs& pairs = result.pairs;
    pairs.values = pairs.residuals = pairs.errors = Eigen::VectorXd::Zero(1);
    pairs.vectors = {n, 1, Precision::full};
    const double height = 1 / std::sqrt(std::reduce(result.mass.begin(), result.mass.end()));
    for (Index i = 0; i < n; ++i) pairs.vectors.set(i, 0, height);
    return result;
  }
  request.start.resize(start.size() > 0 ? n : 0, start.cols());
  for (Index c = 0; c < start.cols(); ++c) {
    for (Index i = 0; i < request.start.rows(); ++i)
      request.start(i, c) = start(components.node(component, i), c);
  }
  request.small_world = components.small_world(graph);
  request.may_renumber = !components.renumbered();
  result.pairs = exact_pairs(context, pencil, request);
  return result;
}

/// The k lowest pairs over all components. Vectors are M^½x if `symmetric`, and otherwise x.
inline Eigenpairs merge_components(const Context& context, const ComponentGraphs& components,
                                   const std::vector<ComponentPairs>& solved, Index k,
                                   Index wanted_of_each, bool symmetric, Index nodes) {
  Eigenpairs pairs{Eigen::VectorXd(k), Eigen::MatrixXd(nodes, k), Eigen::VectorXd(k),
                   Eigen::VectorXd(k)};
  if (components.count() > 1) pairs.vectors.setZero();
  std::vector<std::tuple<double, Index, Index>> ranked;  // value, column, component
  for (Index c = 0; c < std::ssize(solved); ++c) {
    const LowestPairs& own = solved[c].pairs;
    for (Index column = 0; column < std::min(wanted_of_each, own.columns()); ++column) {
      ranked.emplace_back(own.values[column], column, c);
    }
    pairs.converged = pairs.converged && own.converged;
    pairs.iterations += own.iterations;
    pairs.engine = std::max(pairs.engine, own.engine);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::vector<std::pair<Index, Index>>> places(solved.size());
  for (Index place = 0; place < k; ++place) {
    const auto [value, column, c] = ranked[place];
    pairs.values[place] = value;
    pairs.residuals[place] = solved[c].pairs.residuals[column];
    pairs.errors[place] = solved[c].pairs.errors[column];
    places[c].emplace_back(column, place);
  }
  parallel_for(context, nodes, light_grain, [&](Index node) {
    const Index c = components.component_of(node);
    if (c >= std::ssize(solved)) return;
    const Index i = components.place_of(node);
    const double scale = symmetric ? std::sqrt(solved[c].mass[i]) : 1;
    for (const auto& [column, place] : places[c])
      pairs.vectors(node, place) = scale * solved[c].pairs.at(i, column);
  });
  fix_signs(context, pairs.vectors);
  return pairs;
}

/// `diagonal_shift`, if given, is added to the degrees, in the unit of the graph's rows. `mass`, if
/// given, is the M of the combinatorial Laplacian.
inline Eigenpairs graph_spectrum(const Context& context, const Graph& graph, Index k,
                                 const SpectrumOptions& options,
                                 std::span<const double> diagonal_shift = {},
                                 std::span<const double> mass = {}) {
  const Index n = graph.nodes();
  require_solvable(k, n, options.tolerance, options.max_iterations, options.start);
  require(options.engine != Engine::preconditioned,
          "the preconditioned engine needs EigenOptions::preconditioner");
  require_block_memory(n, k, Precision::full, 3);
  const bool by_degree = options.laplacian != Laplacian::combinatorial;
  Eigen::MatrixXd start = options.start;
  if (start.size() > 0 && options.laplacian == Laplacian::normalized) {
    const Eigen::VectorXd scale = degree_powers(graph.csr(), -0.5, 1);
    for (Index e = 0; e < start.size(); ++e) start.data()[e] *= scale[e % n];
  }

  // Each component has one zero, so none can supply more than the places that the zeros leave.
  const ComponentGraphs components(context, graph.csr());
  const Index each = !diagonal_shift.empty() ? k : std::max<Index>(1, k - components.count() + 1);
  std::vector<ComponentPairs> solved(!diagonal_shift.empty() ? components.count()
                                                             : std::min(k, components.count()));
  for (Index c = 0; c < std::ssize(solved); ++c) {
    solved[c] =
        component_pairs(context, components, c, by_degree, mass, diagonal_shift,
                        {each, options.tolerance, options.engine, options.max_iterations}, start);
  }
  Eigenpairs pairs = merge_components(context, components, solved, k, each,
                                      options.laplacian == Laplacian::normalized, n);
  const double unit = graph.weight_unit();
  if (!by_degree) {
    scale_values(unit, pairs);
  } else if (options.laplacian == Laplacian::random_walk && unit != 1) {
    const double scale = 1 / std::sqrt(unit);
    for (Index c = 0; c < k; ++c) {
      for (Index i = 0; i < n; ++i) pairs.vectors(i, c) *= graph.csr().row_size(i) > 0 ? scale : 1;
    }
  }
  return pairs;
}

}  // namespace cheeger::detail
