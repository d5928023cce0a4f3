#pragma once

// One large component on its way to clusters.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include <cheeger/detail/cluster/regularization.hpp>
#include <cheeger/detail/cluster/rounding.hpp>
#include <cheeger/detail/eigen/lowest_pairs.hpp>
#include <cheeger/detail/graph/component_graphs.hpp>

namespace cheeger::detail {

/// Eigenvalues to a few percent: past that, the clusters stay as they are. Well-mixed graphs get
/// half of this, since their eigenvalues lie close together.
inline constexpr double clustering_tolerance = 0.07;

/// A network's spectrum seldom has a gap at k, so which vector comes k-th is an accident. These
/// weights fade, as heat would, through a few more vectors, and end at 0 where a gap leaves only
/// noise.
inline Buffer<double> fading_weights(std::span<const double> values, Index k) {
  const Index columns = std::min<Index>(std::ssize(values) - 1, k + 4);
  const double span = columns < k ? 0 : values[k] - values[0];
  Buffer<double> weights(span > 0 ? columns : k, 1);
  if (span <= 0) return weights;
  const auto heat = [&](Index c) { return std::exp(-2.5 * (values[c] - values[0]) / span); };

  for (Index c = 0; c < columns; ++c) {
    weights[c] = std::sqrt(std::max(heat(c) - heat(columns), c < k ? heat(c) / 4 : 0));
  }
  return weights;
}

class Piece {
 public:
  Piece(const Context& context, const ComponentGraphs& components, Index component)
      : components_(components),
        component_(component),
        graph_(&components.graph(context, component, storage_)),
        small_world_(components.small_world(*graph_)) {}

  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;

  [[nodiscard]] const Csr& graph() const { return *graph_; }
  [[nodiscard]] Index size() const { return graph_->nodes(); }
  [[nodiscard]] bool small_world() const { return small_world_; }
  [[nodiscard]] bool regularized() const { return !ground_.empty(); }
  [[nodiscard]] const LowestPairs& modes() const { return modes_; }
  [[nodiscard]] Index solved() const { return solved_; }

  [[nodiscard]] Pencil pencil() const {
    return {*graph_, regularized() ? mass_ : graph_->degrees, ground_};
  }

  /// The whole graph's number for node i of `graph()`.
  [[nodiscard]] Index node(Index i) const { return components_.node(component_, i); }

  /// Replaces each weight w by log(1 + w / a typical weight).
  void temper_weights(const Context& context) {
    if (!graph_->weighted()) return;
    if (graph_ != &storage_) graph_ = &(storage_ = *graph_);
    const double typical = typical_weight(storage_);
    parallel_for(context, storage_.entries(), light_grain, [&](Index entry) {
      double& weight = storage_.weights[entry];
      weight = std::log1p(std::clamp(weight / typical, 1e-300, 1e300));
    });
    storage_.sum_degrees(context);
  }

  /// Finds the `count` lowest modes, with `share` of the mean degree added to each degree.
  void solve(const Context& context, Index count, double share) {
    solved_ = std::min(count, size());
    modes_ = {};
    const bool mixed = small_world_ || share > 0;
    if (const double tau = added_degree(*graph_, share); tau > 0) {
      ground_.assign(size(), tau);
      mass_ = graph_->degrees;
      for (double& mass : mass_) mass += tau;
    }
    modes_ = lowest_pairs(context, pencil(),
                          {.count = solved_,
                           .tolerance = mixed ? clustering_tolerance / 2 : clustering_tolerance,
                           .small_world = mixed,
                           .last_marks_gap = solved_ == count,
                           .may_renumber = !components_.renumbered()});
    for (Index j = 0; modes_.engine != Engine::dense && j < modes_.columns(); ++j)
      modes_.errors[j] = std::max(modes_.errors[j], rough_blind_spot * modes_.values[j]);
  }

  /// The rows that k clusters are found in.
  [[nodiscard]] Block<float> rows(const Context& context, int k,
                                  const ClusteringOptions& options) const {
    const Index first = options.drop_first && k < modes_.columns() ? 1 : 0;
    const bool soft = regularized() && options.rounding == Rounding::kmeans;
    const Buffer<double> weights =
        soft ? fading_weights(as_span(modes_.values).subspan(first), k) : Buffer<double>(k, 1);
    const bool unit_rows = options.scale_rows.value_or(true);

    return embedding_rows(context, modes_.vectors, first, weights, unit_rows, pencil().mass);
  }

  /// k clusters from `rows`. Unit rows let noise in a large cluster outweigh a small one, so where
  /// the labels hold far less than the eigenvalues promise, plain rows get a try too.
  [[nodiscard]] Labels labels(const Context& context, const Block<float>& rows, int k,
                              ClusteringOptions options) const {
    if (k == 1) return Labels::Zero(size());
    Labels first = round_and_refine(context, *graph_, rows, k, options, regularized());
    if (regularized() || options.scale_rows || modes_.values[k - 1] < 0.5) return first;
    const auto association = [&](const Labels& found) {
      const ClusterSums sums = cluster_sums(context, *graph_, found, k);
      double total = 0;
      for (int c = 0; c < k; ++c) total += 1 - sums.cuts[c] / sums.volumes[c];
      return total - 1;
    };
    const double promised = k - 1 - std::reduce(modes_.values.data(), modes_.values.data() + k);
    const double held = association(first);
    if (held > 0.7 * promised) return first;
    options.scale_rows = false;
    Labels second =
        round_and_refine(context, *graph_, this->rows(context, k, options), k, options, false);
    return association(second) > held ? second : first;
  }

 private:
  const ComponentGraphs& components_;
  Index component_;
  Csr storage_;
  const Csr* graph_;
  bool small_world_;
  Buffer<double> mass_;
  Buffer<double> ground_;
  Index solved_ = 0;
  LowestPairs modes_;
};

}  // namespace cheeger::detail
