#pragma once

// Labels with their count, and how small groups leave them.

#include <algorithm>
#include <queue>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <cheeger/detail/graph/measures.hpp>
#include <cheeger/detail/multilevel/coarsen.hpp>

namespace cheeger::detail {

/// Keeps a quotient or a logarithm finite.
inline constexpr double tiny = 1e-12;

/// The label of a node that has no cluster yet.
inline constexpr int stray = -1;

/// Labels from 0 to count − 1.
struct Grouping {
  Labels labels;
  Index count = 0;

  Grouping() = default;
  explicit Grouping(Labels any)
      : labels(std::move(any)), count(number_by_first_appearance(labels)) {}

  [[nodiscard]] Aggregation aggregation() const {
    return {Buffer<Node>(labels.begin(), labels.end()), Groups(as_span(labels), count)};
  }

  /// The sum of the nodes' `values` in each group, which are all 1 if there are none.
  [[nodiscard]] Buffer<double> sums(std::span<const double> values) const {
    Buffer<double> result(count, 0);
    for (Index node = 0; node < labels.size(); ++node)
      result[labels[node]] += values.empty() ? 1 : values[node];
    return result;
  }

  /// Each node's label, from one for each group.
  [[nodiscard]] Labels expanded(const Labels& of_groups) const {
    Labels result = labels;
    for (int& label : result) label = of_groups[label];
    return result;
  }

  /// The labels, numbered anew, with `stray` for the whole groups whose nodes are strays.
  template <class IsStray>
  [[nodiscard]] Labels without(const IsStray& is_stray) const {
    Labels numbers = Labels::Constant(count, stray);
    int next = 0;
    for (Index node = 0; node < labels.size(); ++node) {
      if (numbers[labels[node]] == stray && !is_stray(node)) numbers[labels[node]] = next++;
    }
    return expanded(numbers);
  }
};

/// Joins each group that does not count to the cluster that it has the heaviest path to, as in
/// Prim's algorithm, within its group of `parents`. Those without such a path join the largest
/// group there.
inline Grouping absorb_small_groups(const Context& context, const Csr& graph,
                                    const Grouping& groups, const std::vector<bool>& counts,
                                    const Labels& parents) {
  if (std::find(counts.begin(), counts.end(), false) == counts.end()) return groups;
  const Aggregation aggregation = groups.aggregation();
  const Csr quotient = contract(context, graph, aggregation);
  const auto parent = [&](Node group) { return parents[aggregation.groups[group][0]]; };
  const auto rank = [&](Node group) {
    return std::pair(counts[group], aggregation.groups[group].size());
  };
  Labels host = Labels::Constant(groups.count, -1);
  std::vector<Node> largest(parents.maxCoeff() + 1, -1);
  std::priority_queue<std::tuple<double, Node, Node>> offers;
  const auto settle = [&](Node group, Node at) {
    host[group] = at;
    quotient.for_each_neighbour(group, [&](Node other, double weight) {
      if (!counts[other] && host[other] < 0 && parent(other) == parent(group))
        offers.emplace(weight, other, at);
    });
  };
  for (Node group = 0; group < groups.count; ++group) {
    if (counts[group]) settle(group, group);
    Node& best = largest[parent(group)];
    if (best < 0 || rank(group) > rank(best)) best = group;
  }
  while (!offers.empty()) {
    const auto [weight, group, at] = offers.top();
    offers.pop();
    if (host[group] < 0) settle(group, at);
  }
  for (Node group = 0; group < groups.count; ++group) {
    if (host[group] < 0) host[group] = largest[parent(group)];
  }
  return Grouping(groups.expanded(host));
}

}  // namespace cheeger::detail
