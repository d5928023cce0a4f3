#pragma once

// The lowest eigenpairs of a pencil: chooses the first engine from the graph's size and shape.

#include <algorithm>
#include <span>
#include <utility>

#include <cheeger/detail/eigen/driver.hpp>

namespace cheeger::detail {

inline LowestPairs iterated_pairs(const Context& context, const Pencil& pencil,
                                  const EigenRequest& request, const Policy& policy);

inline LowestPairs renumbered_pairs(const Context& context, const Pencil& pencil,
                                    std::span<const Node> order, EigenRequest request,
                                    const Policy& policy) {
  const Csr graph = subgraph(context, pencil.graph, order);
  const Buffer<double> mass = gathered(context, pencil.mass, order);
  const Buffer<double> diagonal_shift = gathered(context, pencil.diagonal_shift, order);
  const Eigen::MatrixXd start = request.start;
  for (Index c = 0; c < start.cols(); ++c) {
    for (Index i = 0; i < start.rows(); ++i) request.start(i, c) = start(order[i], c);
  }
  request.may_renumber = false;
  request.small_world = false;
  LowestPairs pairs = iterated_pairs(context, {graph, mass, diagonal_shift}, request, policy);
  Vectors restored = pairs.vectors.with_rows(graph.nodes());
  copy_columns(context, pairs.vectors, restored.width(), restored, order);
  pairs.vectors = std::move(restored);
  return pairs;
}

inline LowestPairs iterated_pairs(const Context& context, const Pencil& pencil,
                                  const EigenRequest& request, const Policy& policy) {
  const Index n = pencil.size();
  if (is_small_for(n, policy.width_for(request.count), request.engine)) {
    return EigenDriver(context, pencil, request, policy).solve_densely();
  }
  Engine engine = request.engine;
  if (engine == Engine::automatic) {
    const bool mixed = request.small_world ? *request.small_world : is_small_world(pencil.graph);
    engine = mixed ? Engine::chebyshev : Engine::multilevel;
  }
  if (engine == Engine::multilevel && request.may_renumber && is_scattered(pencil.graph)) {
    if (!request.local_order.empty())
      return renumbered_pairs(context, pencil, request.local_order, request, policy);
    return renumbered_pairs(context, pencil, breadth_first_order(context, pencil.graph), request,
                            policy);
  }
  EigenDriver solver(context, pencil, request, policy);
  LowestPairs pairs = solver.solve_iteratively(engine);
  constexpr Index dense_last_resort = 1500;
  const bool retry = !pairs.converged && request.engine == Engine::automatic &&
                     pairs.iterations < request.max_iterations && n <= dense_last_resort;
  return retry ? solver.solve_densely() : std::move(pairs);
}

/// Pairs that are good enough for an embedding, mostly in float. The tolerance is 1e-3 or more.
inline LowestPairs rough_pairs(const Context& context, const Pencil& pencil,
                               const EigenRequest& request) {
  return iterated_pairs(context, pencil, request, rough_policy);
}

/// Pairs to the tolerance, in double, with none skipped.
inline LowestPairs exact_pairs(const Context& context, const Pencil& pencil,
                               const EigenRequest& request) {
  return iterated_pairs(context, pencil, request, exact_policy);
}

// For callers that do not name their policy.

inline LowestPairs lowest_pairs(const Context& context, const Pencil& pencil,
                                const EigenRequest& request) {
  return (request.tolerance >= 1e-3 ? rough_pairs : exact_pairs)(context, pencil, request);
}

inline LowestPairs lowest_pairs_renumbered(const Context& context, const Pencil& pencil,
                                           std::span<const Node> order, EigenRequest request) {
  request.local_order = order;
  return lowest_pairs(context, pencil, request);
}

}  // namespace cheeger::detail
