#pragma once

/// @file
/// The graph that every call works on, and its components.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <cheeger/detail/graph/csr.hpp>
#include <cheeger/detail/graph/matrix_view.hpp>
#include <cheeger/run_control.hpp>
#include <cheeger/types.hpp>

namespace cheeger {

/// An undirected edge.
struct Edge {
  Index from;         ///< One end, counted from 0.
  Index to;           ///< The other.
  double weight = 1;  ///< Finite and not negative. 0 is no edge.

  /// Compares the members in order, so the two directions of one edge differ.
  bool operator==(const Edge&) const = default;
};

/// An undirected graph with positive weights and no loops. Input is checked here, once, so build
/// one `Graph` for many calls.
///
/// It never changes: copies share their memory, and threads may share one. It takes 16 bytes a node
/// and 8 an edge, or 24 if the weights differ. A moved-from graph has no nodes.
class Graph {
 public:
  /// A graph without nodes.
  Graph() = default;

  /// From a list of edges, in linear time.
  /// @param nodes Fewer than 2³¹ − 1.
  /// @param edges Each edge once, in either direction: repeats add up. Loops are dropped.
  /// @param run Threads and cancellation.
  /// @throws InputError for an end that is no node, or a negative, NaN or infinite weight.
  /// @throws LimitError for too many nodes.
  CHEEGER_API Graph(Index nodes, const std::vector<Edge>& edges, const RunControl& run = {});

  /// From an adjacency matrix, in time linear in its stored entries.
  /// @param adjacency Any Eigen matrix, map or expression that is symmetric, or one triangle of
  ///   such a matrix. Mirror entries may differ by a relative 1e-8 (1e-4 for `float`), and get
  ///   their mean. The diagonal is dropped, and a stored zero is no edge.
  /// @param run Threads and cancellation.
  /// @throws InputError that names a negative, NaN, infinite or asymmetric entry.
  template <detail::EigenMatrix Matrix>
  explicit Graph(const Matrix& adjacency, const RunControl& run = {})
      : Graph(detail::MatrixView(detail::stored(adjacency)), run) {}

  /// The number of nodes.
  [[nodiscard]] Index nodes() const { return csr().nodes(); }

  /// The number of edges.
  [[nodiscard]] Index edges() const { return csr().entries() / 2; }

  /// The number of loops that the input had.
  [[nodiscard]] Index dropped_loops() const { return data().loops; }

  /// The sum of the weights, each edge once.
  [[nodiscard]] double total_weight() const { return relative_volume() / 2 * weight_unit(); }

  /// In increasing order. The span lives as long as the graph.
  /// @throws InputError if there is no such node.
  [[nodiscard]] CHEEGER_API std::span<const Node> neighbours(Index node) const;

  /// Calls `visit(from, to, weight)` once for each edge, with from < to, in increasing order.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    const detail::Csr& rows = csr();
    const double unit = weight_unit();
    for (Index from = 0; from < rows.nodes(); ++from) {
      rows.for_each_neighbour(from, [&](Index to, double weight) {
        if (from < to) visit(from, to, weight * unit);
      });
    }
  }

  /// The edges, in the order of `for_each_edge`.
  [[nodiscard]] CHEEGER_API std::vector<Edge> edge_list() const;

  /// @cond
  // For the library's own builders, whose rows are already checked, sorted and symmetric.
  CHEEGER_API Graph(const detail::Context& context, detail::RawRows raw);

  // The rows, with each weight divided by `weight_unit()` so that no sum overflows.
  [[nodiscard]] const detail::Csr& csr() const { return data().rows; }
  [[nodiscard]] double weight_unit() const { return data().unit; }
  [[nodiscard]] double relative_volume() const { return data().volume; }
  /// @endcond

 private:
  struct Data : detail::RawRows {
    double volume = 0;
  };

  CHEEGER_API Graph(const detail::MatrixView& adjacency, const RunControl& run);
  CHEEGER_API static const Data& no_data();
  [[nodiscard]] const Data& data() const { return data_ ? *data_ : no_data(); }

  std::shared_ptr<const Data> data_;
};

/// A parameter that takes a `Graph`, or any Eigen matrix, map or expression that makes one. It
/// refers to the argument, so it must not outlive the call.
class GraphRef {
 public:
  /// Copies nothing.
  GraphRef(const Graph& graph) : source_(&graph) {}

  /// The call converts the matrix, on its own threads.
  template <detail::EigenMatrix Matrix>
  GraphRef(const Matrix& adjacency)
      : source_(&adjacency), convert_([](const void* matrix, const RunControl& run) {
          return Graph(*static_cast<const Matrix*>(matrix), run);
        }) {}

  /// The argument itself, or the graph that the first call made from it.
  [[nodiscard]] const Graph& graph(const RunControl& run = {}) const {
    if (convert_ == nullptr) return *static_cast<const Graph*>(source_);
    if (!converted_) converted_ = convert_(source_, run);
    return *converted_;
  }

 private:
  const void* source_;
  Graph (*convert_)(const void*, const RunControl&) = nullptr;
  mutable std::optional<Graph> converted_;
};

namespace detail {
CHEEGER_API Graph symmetrize(const MatrixView& directed, const RunControl& run);
}  // namespace detail

/// The graph of (A + Aᵀ) / 2, for a square matrix whose direction should be ignored.
/// @throws InputError that names a negative, NaN or infinite entry.
template <detail::EigenMatrix Matrix>
Graph symmetrize(const Matrix& directed, const RunControl& run = {}) {
  return detail::symmetrize(detail::MatrixView(detail::stored(directed)), run);
}

/// A graph's connected components. An isolated node is one.
struct Components {
  Labels labels;    ///< For each node, numbered by first appearance.
  Index count = 0;  ///< How many there are.
};

/// Finds the components in about linear time, by Afforest (Sutton, Ben-Nun and Barak, 2018).
CHEEGER_API Components connected_components(const GraphRef& adjacency, const RunControl& run = {});

}  // namespace cheeger
