#pragma once

// The lowest eigenpairs of a pencil: chooses the first engine from the graph's size and shape.

#include <algorithm>
#include <span>
#include <utility>

#include <cheeger/detail/eigen/driver.hpp>

namespace cheeger::detail {

inline LowestPairs lowest_pairs(const Context& context, const Pencil& pencil,
                                const EigenRequest& request);

inline LowestPairs lowest_pairs_renumbered(const Context& context, const Pencil& pencil,
                                           std::span<const Node> order, EigenRequest request) {
  const Csr graph = subgraph(context, pencil.graph, order);
  const Buffer<double> mass = gathered(context, pencil.mass, order);
  const Buffer<double> ground = gathered(context, pencil.ground, order);
  const Eigen::MatrixXd start = request.start;
  for (Index c = 0; c < start.cols(); ++c) {
    for (Index i = 0; i < start.rows(); ++i) request.start(i, c) = start(order[i], c);
  }
  request.may_renumber = false;
  request.small_world = false;
  LowestPairs modes = lowest_pairs(context, {graph, mass, ground}, request);
  Vectors restored = modes.vectors.with_rows(graph.nodes());
  copy_columns(context, modes.vectors, restored.width(), restored, order);
  modes.vectors = std::move(restored);
  return modes;
}

inline LowestPairs lowest_pairs(const Context& context, const Pencil& pencil,
                                const EigenRequest& request) {
  const Index n = pencil.size();
  if (is_small_for(n, width_for(request.count, request.tolerance), request.engine)) {
    return EigenDriver(context, pencil, request).solve_densely();
  }
  Engine engine = request.engine;
  if (engine == Engine::automatic) {
    const bool mixed = request.small_world ? *request.small_world : is_small_world(pencil.graph);
    engine = mixed ? Engine::chebyshev : Engine::multilevel;
  }
  if (engine == Engine::multilevel && request.may_renumber && is_scattered(pencil.graph)) {
    return lowest_pairs_renumbered(context, pencil, breadth_first_order(context, pencil.graph),
                                   request);
  }
  EigenDriver solver(context, pencil, request);
  LowestPairs modes = solver.solve_iteratively(engine);
  constexpr Index dense_last_resort = 1500;
  const bool retry = !modes.converged && request.engine == Engine::automatic &&
                     modes.iterations < request.max_iterations && n <= dense_last_resort;
  return retry ? solver.solve_densely() : std::move(modes);
}

}  // namespace cheeger::detail
