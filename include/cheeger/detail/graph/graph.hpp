#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/core/api.hpp>
#include <cheeger/detail/graph/from_matrix.hpp>

namespace cheeger {

struct Edge {
  Index from;
  Index to;
  double weight = 1;

  bool operator==(const Edge&) const = default;
};

/// An undirected graph with positive weights and no loops. Input is checked here, once.
class Graph {
 public:
  Graph() = default;

  /// List each edge once, in either direction: repeats add up.
  Graph(Index nodes, const std::vector<Edge>& edges, const RunControl& run = {}) {
    detail::require_node_count(nodes);
    detail::Arcs arcs;
    Index loops = 0;
    for (const auto& [from, to, weight] : edges) {
      detail::require(std::min(from, to) >= 0 && std::max(from, to) < nodes, "edge (", from, ", ",
                      to, ") names a node outside 0 to ", nodes - 1);
      detail::require(detail::is_weight(weight), "edge (", from, ", ", to, ") has weight ", weight,
                      ": a weight must be finite and not negative");
      if (weight > 0 && from == to) ++loops;
      if (weight > 0 && from != to) arcs.add(from, to, weight);
    }
    const detail::Context context(run);
    *this = Graph(context,
                  {assemble_rows(context, nodes, arcs, detail::Direction::both_ways), 1, loops});
  }

  /// From a symmetric Eigen matrix, map or expression, or from one triangle of it.
  template <detail::EigenMatrix Matrix>
  explicit Graph(const Matrix& adjacency, const RunControl& run = {})
      : Graph(detail::Context(run),
              rows_from_matrix(detail::Context(run), detail::stored(adjacency))) {}

  /// For the library's own builders, whose rows are already checked, sorted and symmetric.
  Graph(const detail::Context& context, detail::RawRows raw)
      : csr_(std::move(raw.rows)), unit_(raw.unit), loops_(raw.loops) {
    if (csr_.weighted()) rescale_weights(context);
    csr_.sum_degrees(context);
    volume_ = csr_.weighted() ? csr_.volume() : static_cast<double>(csr_.entries());
  }

  [[nodiscard]] Index nodes() const { return csr_.nodes(); }
  [[nodiscard]] Index edges() const { return csr_.entries() / 2; }
  [[nodiscard]] Index dropped_loops() const { return loops_; }

  /// The sum of the weights, each edge once.
  [[nodiscard]] double total_weight() const { return volume_ / 2 * unit_; }

  /// In increasing order. The span lives as long as the graph.
  [[nodiscard]] std::span<const Node> neighbours(Index node) const {
    detail::require(node >= 0 && node < nodes(), "node ", node, " is outside 0 to ", nodes() - 1);
    return csr_.neighbours(node);
  }

  /// Calls `visit(from, to, weight)` once for each edge, with from < to, in increasing order.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    for (Index from = 0; from < nodes(); ++from) {
      csr_.for_each_neighbour(from, [&](Index to, double weight) {
        if (from < to) visit(from, to, weight * unit_);
      });
    }
  }

  [[nodiscard]] std::vector<Edge> edge_list() const {
    std::vector<Edge> list;
    list.reserve(edges());
    for_each_edge([&](Index from, Index to, double weight) { list.push_back({from, to, weight}); });
    return list;
  }

  /// Internal: the rows, with each weight divided by `weight_unit()` so that no sum overflows.
  [[nodiscard]] const detail::Csr& csr() const { return csr_; }
  [[nodiscard]] double weight_unit() const { return unit_; }
  [[nodiscard]] double relative_volume() const { return volume_; }

 private:
  /// Drops equal weights. Divides others by a power of two, which is exact, to bring the heaviest
  /// near 1 as far as the lightest allows.
  void rescale_weights(const detail::Context& context) {
    using detail::MatrixSurvey;
    auto& weights = csr_.weights;
    constexpr Index grain = 8 * detail::light_grain;
    const MatrixSurvey range =
        parallel_sum(context, csr_.entries(), grain, MatrixSurvey{}, [&](detail::Chunk chunk) {
          const auto part = Eigen::ArrayXd::Map(&weights[chunk.begin], chunk.end - chunk.begin);
          return MatrixSurvey{.lightest = part.minCoeff(), .heaviest = part.maxCoeff()};
        });
    detail::require(std::isfinite(range.heaviest * unit_),
                    "the weights of a repeated edge overflow when added");
    if (range.lightest == range.heaviest) {
      unit_ *= range.heaviest;
      weights = detail::Buffer<double>();
      return;
    }
    const int high = std::ilogb(range.heaviest);
    const int low = std::ilogb(std::max(range.lightest, std::numeric_limits<double>::min() / 4));
    const int room_for_sums = 1020 - std::ilogb(static_cast<double>(csr_.entries()));
    const int preferred = high - low <= 400 ? high : (low + high) / 2;
    const int exponent = std::max({preferred, high - room_for_sums, -1022});
    if (std::abs(exponent) <= 8 && high <= room_for_sums) return;
    unit_ *= std::ldexp(1.0, exponent);
    const double factor = std::ldexp(1.0, -exponent);
    parallel_for(context, csr_.entries(), grain, [&](Index entry) {
      weights[entry] = std::max(weights[entry] * factor, std::numeric_limits<double>::min());
    });
  }

  detail::Csr csr_;
  double unit_ = 1;
  double volume_ = 0;
  Index loops_ = 0;
};

/// What the calls take as a graph: a `Graph`, or any Eigen matrix, map or expression.
template <class T>
concept Adjacency = std::same_as<T, Graph> || detail::EigenMatrix<T>;

/// A parameter that takes a `Graph`, or any Eigen matrix, map or expression. It refers to the
/// argument, so it must not outlive the call.
class GraphRef {
 public:
  GraphRef(const Graph& graph) : source_(&graph) {}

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

/// The graph of (A + Aᵀ) / 2, for a matrix whose direction should be ignored.
template <detail::EigenMatrix Matrix>
Graph symmetrize(const Matrix& directed, const RunControl& run = {}) {
  const detail::Context context(run);
  detail::MatrixSurvey survey;
  detail::RawRows raw =
      copy_entries(context, detail::stored(directed), detail::Signs::weights, survey);
  raw.rows = assemble_rows(context, raw.rows.nodes(), arcs_of(raw.rows, 0.5),
                           detail::Direction::both_ways);
  return {context, std::move(raw)};
}

namespace detail {

/// The context for a solve of k vectors. Waking threads can take longer than a small one.
inline Context context_for(const Graph& graph, Index k, const RunControl& run) {
  Context context(run);
  const auto work = static_cast<double>(graph.edges() + 4 * graph.nodes());
  if (work * static_cast<double>(std::max<Index>(k, 8)) < 4e5) context.threads = 1;
  return context;
}

/// `const Graph& graph = as_graph(adjacency, run);` copies nothing if it is a Graph already.
inline const Graph& as_graph(const Graph& graph) { return graph; }
inline const Graph& as_graph(const Graph& graph, const RunControl& /*run*/) { return graph; }

template <EigenMatrix Matrix>
Graph as_graph(const Matrix& adjacency, const RunControl& run = {}) {
  return Graph(adjacency, run);
}

}  // namespace detail
}  // namespace cheeger
