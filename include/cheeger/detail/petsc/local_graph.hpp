#pragma once

#include <utility>
#include <vector>

#include <cheeger/detail/graph/csr.hpp>
#include <cheeger/detail/petsc/links.hpp>

namespace cheeger::detail::petsc {

/// A rank's share of a graph. Its own nodes have the local numbers 0 … own − 1, and their
/// neighbours on other ranks, the ghosts, have those that follow.
struct LocalGraph {
  Ranks ranks;
  Index own;
  Index first;    ///< The global number of its first node.
  Index nodes;    ///< On all ranks.
  double unit;    ///< The weights are multiples of it, so that no sum overflows.
  bool weighted;  ///< On any rank: one without entries cannot tell from its rows.
  Csr rows;       ///< Of its own nodes, by local numbers.
  Links ghosts;

  /// `row(i, add)` calls `add(global number, weight)` for each neighbour of own node i.
  template <class Row>
  LocalGraph(const Ranks& ranks, Index own, double unit, bool weighted, const Row& row)
      : ranks(ranks),
        own(own),
        first(ranks.sum_before(own)),
        nodes(ranks.sum(own)),
        unit(unit),
        weighted(weighted),
        ghosts(ranks, own, count_entries(row)) {
    rows.allocate_rows(weighted);
    for (Index i = 0, entry = 0; i < own; ++i) {
      row(i, [&](Index node, double weight) {
        if (weighted) rows.weights[entry] = weight;
        rows.targets[entry++] =
            static_cast<Node>(owns(node) ? node - first : own + ghosts.link_to(node));
      });
    }
    rows.sum_degrees(Context({.threads = 1}));
  }

  [[nodiscard]] bool owns(Index node) const { return node >= first && node < first + own; }

  [[nodiscard]] Index global(Index local) const {
    return local < own ? first + local : ghosts.node(local - own);
  }

  [[nodiscard]] Eigen::Map<const Eigen::VectorXd> degrees() const {
    return {rows.degrees.data(), own};
  }

  [[nodiscard]] double mean_degree() const {
    return ranks.sum(rows.volume()) / static_cast<double>(nodes);
  }

  /// The mean number of neighbours.
  [[nodiscard]] double mean_row_size() const {
    return static_cast<double>(ranks.sum(rows.entries())) / static_cast<double>(nodes);
  }

  /// A vector's values for the own nodes, followed by those of the ghosts.
  template <class Vector>
  [[nodiscard]] auto with_ghosts(const Vector& values) const {
    std::vector<typename Vector::value_type> all(own + ghosts.size());
    std::copy_n(values.data(), own, all.data());
    ghosts.fetch(values.data(), all.data() + own);
    return all;
  }

 private:
  /// Leaves the row sizes in `rows`, and returns the neighbours on other ranks.
  template <class Row>
  std::vector<PetscInt> count_entries(const Row& row) {
    std::vector<PetscInt> remote;
    rows.offsets.assign(own + 1, 0);
    for (Index i = 0; i < own; ++i) {
      row(i, [&](Index node, double) {
        ++rows.offsets[i + 1];
        if (!owns(node)) remote.push_back(static_cast<PetscInt>(node));
      });
    }
    return remote;
  }
};

/// The graph among `members`, which are own nodes in increasing order. Over all ranks, no edge
/// leaves them.
inline LocalGraph subgraph(const LocalGraph& graph, const std::vector<Node>& members) {
  std::vector<Index> numbers(graph.own);
  Index next = graph.ranks.sum_before(std::ssize(members));
  for (const Node member : members) numbers[member] = next++;
  numbers = graph.with_ghosts(numbers);
  return {graph.ranks, std::ssize(members), graph.unit, graph.weighted,
          [&](Index i, const auto& add) {
            graph.rows.for_each_neighbour(members[i],
                                          [&](Node v, double weight) { add(numbers[v], weight); });
          }};
}

}  // namespace cheeger::detail::petsc
