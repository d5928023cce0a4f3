#pragma once

// Labels for new points, from the votes of their neighbours among the clustered ones.

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include <cheeger/detail/points/cluster_points.hpp>

namespace cheeger::detail {

inline void require_label_count(const Labels& labels, const PointsRef& points) {
  require(labels.size() == points.rows(), "there are ", labels.size(), " labels for ",
          points.rows(), " points");
}

class FittedModel {
 public:
  FittedModel(const PointsRef& points, KRange range, bool choose_k, const PointOptions& options)
      : columns_(points.cols()) {
    const Context context(run_of(options));
    SearchedTable table = search_points(context, points, range, options);
    const NearestLists lists = table.found.lists;
    clustering_ = cluster_table(context, points, table, range, choose_k, options);
    learn(context, table, lists, clustering_.labels);
  }

  FittedModel(const PointsRef& points, const Labels& labels, const PointOptions& options)
      : columns_(points.cols()) {
    require_label_count(labels, points);
    const Context context(run_of(options));
    const SearchedTable table = search_points(context, points, {}, options);
    clustering_.labels = labels;
    clustering_.k = number_by_first_appearance(clustering_.labels);
    clustering_.sizes.resize(clustering_.k);
    for (const int cluster : clustering_.labels) ++clustering_.sizes[cluster];
    clustering_.search = table.found.search;
    clustering_.recall = table.found.recall;
    clustering_.distinct_points = table.space->size();
    learn(context, table, table.found.lists, labels);
  }

  [[nodiscard]] const PointClustering& clustering() const { return clustering_; }

  [[nodiscard]] Prediction predict(const PointsRef& points, const PredictOptions& options) const {
    const Context context(options.run);
    require(points.cols() == columns_, "the new points have ", points.cols(),
            " columns, and the model has ", columns_);
    require(!is_nan(options.max_novelty) && options.max_novelty >= 0,
            "max_novelty must be 0 or more");
    const Index count = points.rows();
    Prediction result{Labels(count), Eigen::VectorXd(count), Eigen::VectorXd(count)};
    if (count == 0) return result;
    const NearestLists lists = space_->nearest_to(context, points, neighbours_);
    parallel_for(context, count, 1024, [&](Index i) {
      const auto [label, share] = vote(lists, i);
      const double novelty = lists.distances[i * lists.count] < lists.horizon
                                 ? novelty_of(spacing(lists, i, label), label)
                                 : std::numeric_limits<double>::infinity();
      result.labels[i] = novelty > options.max_novelty ? no_cluster : given_[label];
      result.scores[i] = share * std::exp2(-novelty * novelty);
      result.novelty[i] = novelty;
    });
    return result;
  }

 private:
  void learn(const Context& context, const SearchedTable& table, const NearestLists& lists,
             const Labels& given) {
    neighbours_ = std::max<Index>(1, lists.count);
    space_ = table.space;
    scales_ = scales_of(context, lists, space_->size());
    labels_.resize(space_->size());
    given_.resize(clustering_.k);
    for (Index row = given.size() - 1; row >= 0; --row) {
      labels_[table.point_of[row]] = clustering_.labels[row];
      given_[clustering_.labels[row]] = given[row];
    }
    learn_spacing(lists);
  }

  /// The distance to the third neighbour with this label, or to the last; 0 if none has it, or if
  /// the point is one of them.
  [[nodiscard]] double spacing(const NearestLists& lists, Index i, int label) const {
    double distance = 0;
    int seen = 0;
    for (Index slot = i * lists.count; slot < (i + 1) * lists.count && seen < 3; ++slot) {
      if (labels_[lists.targets[slot]] != label || lists.distances[slot] >= lists.horizon) continue;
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
      const double usual =
          usual_spacing_.emplace_back(spacings.empty() ? 0 : quantile(spacings, 0.5));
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
      if (v > 0 && distances[v] >= lists.horizon) break;
      const double weight = gaussian_weight(distances[v], scale, scales_[voters[v]]);
      entry->second += weight;
      total += weight;
    }
    const auto best = std::max_element(tally.begin(), tally.end(),
                                       [](auto a, auto b) { return a.second < b.second; });
    return {best->first, best->second / total};
  }

  PointClustering clustering_;
  Index columns_;
  Index neighbours_ = 1;
  std::shared_ptr<const Space> space_;
  Labels given_;                       ///< What the caller calls each cluster.
  Labels labels_;                      ///< Of the distinct points.
  Buffer<double> scales_;              ///< Likewise.
  std::vector<double> usual_spacing_;  ///< Each cluster's median.
  /// The logarithm of how many times the usual spacing makes a novelty of 1.
  double log_reach_ = 0;
};

}  // namespace cheeger::detail
