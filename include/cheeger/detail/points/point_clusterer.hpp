#pragma once

// From a neighbour graph to clusters of points. Outliers and clumps of near-copies are components
// of their own, specks, which should not use up the clusters. They are set aside, the rest is
// clustered, and then every loose component joins the cluster nearest to it.

#include <algorithm>
#include <utility>
#include <vector>

#include <cheeger/detail/points/count_clusters.hpp>
#include <cheeger/detail/points/islands.hpp>

namespace cheeger::detail {

class PointClusterer {
 public:
  /// `copies` holds the rows behind each point, and `point_of` the reverse. Serves one call.
  PointClusterer(const Context& context, const PointIndex& index, Graph graph, const Groups& copies,
                 const Labels& point_of, const ClusteringOptions& options)
      : context_(context),
        index_(index),
        graph_(std::move(graph)),
        point_of_(point_of),
        options_(options),
        rows_(std::ssize(copies.members)),
        components_(components(context, graph_.csr())),
        sizes_(components_.count) {
    for (Index point = 0; point < graph_.nodes(); ++point)
      sizes_[components_.labels[point]] += std::ssize(copies[point]);
  }

  [[nodiscard]] Clustering cluster(int k) {
    // The graph's own rule would split a large cluster before it gave one to a small component.
    // That is wrong where the clear clusters, perhaps with the remote specks, come to exactly k.
    const std::vector<Index> counted = components_that_count();
    const auto is_small = [&](Index component) { return 2 * sizes_[component] * k < rows_; };
    const std::vector<Node> remote =
        std::ssize(counted) < k ? remote_specks(counted) : std::vector<Node>();
    Index largest_speck = 0;
    if (std::ssize(counted) <= k &&
        (!remote.empty() || std::any_of(counted.begin(), counted.end(), is_small))) {
      const ClearClusters clear(context_, graph_, counted, {k, k});
      if (clear.count() == k || clear.count() + std::ssize(remote) == k) {
        Clustering result = clear.cluster(context_, options_);
        for (const Node speck : remote) {
          if (result.k < k) result.labels[speck] = result.k++;
        }
        return finish(std::move(result));
      }
      // The larger components have a clear use for every cluster.
      const auto is_unfair = [&](Index component) { return sizes_[component] < fair_size(k); };
      if (clear.count() - std::count_if(counted.begin(), counted.end(), is_unfair) >= k)
        largest_speck = fair_size(k) - 1;
    }
    return finish(cluster_without_specks(k, largest_speck));
  }

  [[nodiscard]] Clustering cluster(KRange range) {
    const std::vector<Index> counted = components_that_count();
    if (counted.empty() || std::ssize(counted) > range.max) {
      Clustering result = finish(cluster_without_specks(range.max));
      result.candidates = {{range.max, 1}};
      result.ambiguous = true;
      return result;
    }
    const ClearClusters clear(context_, graph_, counted, range);
    const std::vector<Candidate> candidates = clear.candidates(range);
    const bool in_range = clear.count() >= range.min && clear.count() <= range.max;
    const int k = in_range ? clear.count() : candidates[0].k;
    Clustering result =
        finish(in_range ? clear.cluster(context_, options_) : cluster_without_specks(k));
    result.candidates = candidates;
    result.ambiguous =
        !in_range || (candidates.size() > 1 && candidates[1].score > candidates[0].score / 3);
    return result;
  }

 private:
  /// The fewest rows that make a component a fair cluster among k.
  [[nodiscard]] Index fair_size(int k) const { return rows_ / (20 * Index{k}); }

  /// Those with a thousandth of the rows and five of them, or fewer in a small table.
  [[nodiscard]] std::vector<Index> components_that_count() const {
    const Index least = std::max(rows_ / 1000, std::min<Index>(5, 2 + rows_ / 50));
    std::vector<Index> counted;
    for (Index component = 0; component < components_.count; ++component) {
      if (sizes_[component] >= std::min(least, rows_)) counted.push_back(component);
    }
    return counted;
  }

  /// Labels the specks −1. Takes them out of `graph_`, since a second graph would cost memory.
  [[nodiscard]] Clustering cluster_without_specks(int k, Index largest_speck = 0) {
    largest_speck = std::max({largest_speck, std::clamp<Index>(fair_size(k), 1, 10),
                              std::min(fair_size(k), rows_ / 1000)});
    Buffer<Node> kept;
    for (Node point = 0; point < graph_.nodes(); ++point) {
      if (sizes_[components_.labels[point]] > largest_speck) kept.push_back(point);
    }
    if (std::ssize(kept) == graph_.nodes() ||
        std::ssize(kept) < std::max(Index{k}, graph_.nodes() / 2)) {
      return spectral_clustering(graph_, k, options_);
    }
    graph_ = Graph(context_, {subgraph(context_, graph_.csr(), kept), graph_.weight_unit()});
    Clustering result = spectral_clustering(graph_, k, options_);
    const Labels labels = std::exchange(result.labels, Labels::Constant(index_.size(), -1));
    Eigen::MatrixXf embedding =
        Eigen::MatrixXf::Zero(options_.keep_embedding ? index_.size() : 0, k);
    for (Index i = 0; i < std::ssize(kept); ++i) {
      result.labels[kept[i]] = labels[i];
      if (options_.keep_embedding) embedding.row(kept[i]) = result.embedding.row(i);
    }
    result.embedding = std::move(embedding);
    in_graph_ = std::move(kept);
    return result;
  }

  /// A point from each group of specks that is farther from the rest than the rest is wide.
  [[nodiscard]] std::vector<Node> remote_specks(const std::vector<Index>& counted) const {
    if (counted.empty() || std::ssize(counted) == components_.count) return {};
    Islands islands{components_.labels, std::vector<bool>(components_.count)};
    for (const Index component : counted) islands.is_core[component] = true;
    double scatter = 0;  // About the frame's origin, which is the median.
    double points = 0;
    index_.with_rows([&](const auto& rows) {
      for (Index point = 0; point < rows.rows(); ++point) {
        if (!islands.is_core[islands.of_point[point]]) continue;
        scatter += squared_length(rows.width(), rows.row(point));
        points += 1;
      }
    });
    std::vector<Node> remote;
    for (const Bridge& landing :
         join_islands(context_, index_, islands, std::ssize(counted)).landings) {
      if (landing.squared_length > scatter / points) remote.push_back(landing.from);
    }
    return remote;
  }

  /// The components, with those that `labels` splits in their parts. A cluster's part, or else its
  /// largest component, is its core. If none is split, the graph had no reason for its grouping, so
  /// every nearby set of fair size has a core.
  [[nodiscard]] Islands islands_of(const Labels& labels, int k) const {
    std::vector<int> label_of(components_.count, -1);
    std::vector<bool> is_split(components_.count);
    for (Index point = 0; point < labels.size(); ++point) {
      if (labels[point] < 0) continue;
      const int earlier = std::exchange(label_of[components_.labels[point]], labels[point]);
      if (earlier >= 0 && earlier != labels[point]) is_split[components_.labels[point]] = true;
    }
    Islands islands{components_.labels, {}};
    std::vector<std::pair<Index, Index>> cores(k);  // A size, and a point of that island.
    for (Index point = 0; point < labels.size(); ++point) {
      if (labels[point] < 0) continue;
      const int component = components_.labels[point];
      if (is_split[component])
        islands.of_point[point] = static_cast<int>(components_.count) + labels[point];
      cores[labels[point]] =
          std::max(cores[labels[point]], {is_split[component] ? rows_ : sizes_[component], point});
    }
    islands.is_core.resize(number_by_first_appearance(islands.of_point));
    for (const auto& core : cores) islands.is_core[islands.of_point[core.second]] = true;
    if (islands.count() > components_.count) return islands;
    // Where the clusters are one component each, the graph's grouping stands.
    if (std::count_if(label_of.begin(), label_of.end(), [](int label) { return label >= 0; }) == k)
      return islands;
    grow_cores(context_, index_, sizes_, fair_size(k), k, islands);
    return islands;
  }

  /// Gives every point a label, in the order in which the rows meet them, and scores the labels.
  [[nodiscard]] Clustering finish(Clustering result) const {
    const Islands islands = islands_of(result.labels, result.k);
    result.labels = join_islands(context_, index_, islands, result.k).labels;
    Labels of_rows = point_of_;
    for (int& label : of_rows) label = result.labels[label];
    number_by_first_appearance(of_rows);
    for (Index row = 0; row < rows_; ++row) result.labels[point_of_[row]] = of_rows[row];
    Labels of_nodes(graph_.nodes());
    for (Index node = 0; node < graph_.nodes(); ++node)
      of_nodes[node] = result.labels[in_graph_[node]];
    static_cast<Scores&>(result) = scores(context_, graph_, of_nodes, result.k);
    if (result.lower_bound)
      result.lower_bound = std::min(*result.lower_bound, result.normalized_cut);
    result.components = components_.count;
    result.crumbs = std::count(islands.is_core.begin(), islands.is_core.end(), false);
    if (options_.keep_embedding) {
      const Eigen::MatrixXf known =
          std::exchange(result.embedding, Eigen::MatrixXf::Zero(index_.size(), result.k));
      result.embedding.leftCols(known.cols()) = known;
    }
    return result;
  }

  const Context& context_;
  const PointIndex& index_;
  Graph graph_;
  const Labels& point_of_;
  const ClusteringOptions& options_;
  Index rows_;
  Components components_;
  std::vector<Index> sizes_;                               ///< Of the components, in rows.
  Buffer<Node> in_graph_ = first_numbers(graph_.nodes());  ///< The point at each node of `graph_`.
};

}  // namespace cheeger::detail
