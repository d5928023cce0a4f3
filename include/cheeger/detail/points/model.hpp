#pragma once

// Labels for new points, from the votes of their neighbours among the clustered ones.

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include <cheeger/detail/points/cluster_points.hpp>

namespace cheeger::detail {

class FittedModel {
 public:
  FittedModel(const PointsRef& points, KRange range, bool choose_k, const PointOptions& options)
      : metric_(options.metric) {
    const Context context(run_of(options));
    SearchedTable table = search_points(context, points, range, options);
    const NearestLists lists = table.found.lists;
    clustering_ = cluster_table(context, table, range, choose_k, options);
    neighbours_ = std::max<Index>(1, lists.count);
    index_ = table.index;
    scales_ = scales_of(context, lists, *index_, {});
    labels_.resize(index_->size());
    for (Index row = 0; row < points.rows(); ++row)
      labels_[table.point_of[row]] = clustering_.labels[row];
    learn_spacing(lists);
  }

  [[nodiscard]] const PointClustering& clustering() const { return clustering_; }

  [[nodiscard]] Prediction predict(const PointsRef& points, const PredictOptions& options) const {
    const Context context(options.run);
    const Index columns = index_->frame().origin.size();
    require(points.cols() == columns, "the new points have ", points.cols(),
            " columns, and the model has ", columns);
    require(!is_nan(options.max_novelty) && options.max_novelty >= 0,
            "max_novelty must be 0 or more");
    const Index count = points.rows();
    Prediction result{Labels(count), Eigen::VectorXd(count), Eigen::VectorXd(count)};
    if (count == 0) return result;
    const Found found =
        index_->nearest_to(context, PointSet(context, points, metric_), neighbours_);
    parallel_for(context, count, 1024, [&](Index i) {
      const auto [label, share] = vote(found.lists, i);
      const double novelty = novelty_of(spacing(found.lists, i, label), label);
      result.labels[i] = novelty > options.max_novelty ? no_cluster : label;
      result.scores[i] = share * std::exp2(-novelty * novelty);
      result.novelty[i] = novelty;
    });
    return result;
  }

 private:
  /// The distance to the third neighbour with this label, or to the last; 0 if none has it, or if
  /// the point is one of them.
  [[nodiscard]] double spacing(const NearestLists& lists, Index i, int label) const {
    double distance = 0;
    int seen = 0;
    for (Index slot = i * lists.count; slot < (i + 1) * lists.count && seen < 3; ++slot) {
      if (labels_[lists.targets[slot]] != label) continue;
      distance = lists.distances[slot];
      if (distance == 0) break;
      ++seen;
    }
    return std::sqrt(distance);
  }

  /// Spacing varies severalfold in a plane and by a few percent in hundreds of dimensions, so the
  /// members show how much is too much: three times the step, in logarithms, from their median to
  /// their ninth decile. Quantiles let a few outliers among them change nothing.
  void learn_spacing(const NearestLists& lists) {
    const Groups members(as_span(labels_), clustering_.k);
    std::vector<double> ratios;
    for (int label = 0; label < members.count(); ++label) {
      std::vector<double> spacings;
      for (const Node point : members[label]) spacings.push_back(spacing(lists, point, label));
      const double usual = usual_spacing_.emplace_back(quantile(spacings, 0.5));
      for (const double own : spacings) ratios.push_back(usual > 0 ? own / usual : 1);
    }
    constexpr double least_step = 1.05;
    log_reach_ = 3 * std::log(std::max(least_step, quantile(std::move(ratios), 0.9)));
  }

  [[nodiscard]] double novelty_of(double spacing, int label) const {
    const double usual = usual_spacing_[label];
    return spacing <= usual ? 0 : std::log(spacing / usual) / log_reach_;
  }

  /// The label with the most weight among a point's neighbours, and its share. A point that was
  /// clustered keeps its label.
  [[nodiscard]] std::pair<int, double> vote(const NearestLists& lists, Index i) const {
    const auto voters = lists.of(i);
    const double* const distances = &lists.distances[i * lists.count];
    if (distances[0] == 0) return {labels_[voters[0]], 1};
    const double scale = local_scale(lists, i);
    std::vector<std::pair<int, double>> tally;
    double total = 0;
    for (Index v = 0; v < lists.count; ++v) {
      const int label = labels_[voters[v]];
      auto entry =
          std::find_if(tally.begin(), tally.end(), [&](auto e) { return e.first == label; });
      if (entry == tally.end()) entry = tally.emplace(entry, label, 0);
      const double weight = gaussian_weight(distances[v], scale, scales_[voters[v]]);
      entry->second += weight;
      total += weight;
    }
    const auto best = std::max_element(tally.begin(), tally.end(),
                                       [](auto a, auto b) { return a.second < b.second; });
    return {best->first, best->second / total};
  }

  PointClustering clustering_;
  Metric metric_;
  Index neighbours_ = 1;
  std::shared_ptr<const PointIndex> index_;
  Labels labels_;                      ///< Of the distinct points.
  Buffer<double> scales_;              ///< Likewise.
  std::vector<double> usual_spacing_;  ///< Each cluster's median.
  /// The logarithm of how many times the usual spacing makes a novelty of 1.
  double log_reach_ = 0;
};

}  // namespace cheeger::detail
