#pragma once

// Labels for new points, from the votes of their neighbours among the clustered ones.

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include <cheeger/detail/points/cluster_points.hpp>

namespace cheeger {

/// The label of a new point that fits no cluster.
inline constexpr int no_cluster = -1;

struct PredictOptions {
  /// Points of greater novelty get `no_cluster`. Infinity gives every point a cluster.
  double max_novelty = 1;
  RunControl run = {};
};

struct Prediction {
  Labels labels;
  /// From 0 to 1: the best cluster's share of the votes, times 2^(−novelty²).
  Eigen::VectorXd scores;
  /// 0 for a point as near to the best cluster as its members are to each other; 1 where they end.
  Eigen::VectorXd novelty;
};

/// A clustering that keeps its own copy of the points. Copies are cheap, and threads may share one.
class PointModel {
 public:
  template <class Derived>
  PointModel(const Eigen::MatrixBase<Derived>& points, int k, const PointOptions& options = {}) {
    fit(points, {k, k}, false, options);
  }

  /// Chooses the number of clusters too.
  template <class Derived>
  explicit PointModel(const Eigen::MatrixBase<Derived>& points, KRange range = {},
                      const PointOptions& options = {}) {
    fit(points, range, true, options);
  }

  [[nodiscard]] const PointClustering& clustering() const { return fitted_->clustering; }

  /// One entry for each row of `points`.
  template <class Derived>
  [[nodiscard]] Prediction predict(const Eigen::MatrixBase<Derived>& points,
                                   const PredictOptions& options = {}) const {
    using namespace detail;
    const Context context(options.run);
    const Index columns = fitted_->index->frame().origin.size();
    require(points.cols() == columns, "the new points have ", points.cols(),
            " columns, and the model has ", columns);
    require(options.max_novelty >= 0, "max_novelty must be 0 or more");
    const Index count = points.rows();
    Prediction result{Labels(count), Eigen::VectorXd(count), Eigen::VectorXd(count)};
    if (count == 0) return result;
    const auto& table = evaluated(points);
    const Found found = fitted_->index->nearest_to(
        context, PointSet(context, table, fitted_->metric), fitted_->neighbours);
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
  struct Fitted {
    PointClustering clustering;
    Metric metric = Metric::euclidean;
    Index neighbours = 1;
    std::shared_ptr<const detail::PointIndex> index;
    Labels labels;                      ///< Of the distinct points.
    detail::Buffer<double> scales;      ///< Likewise.
    std::vector<double> usual_spacing;  ///< Each cluster's median.
    double log_reach =
        0;  ///< The logarithm of how many times the usual spacing makes a novelty of 1.
  };

  template <class Derived>
  void fit(const Eigen::MatrixBase<Derived>& points, KRange range, bool choose_k,
           const PointOptions& options) {
    const detail::Context context(options.run);
    detail::Neighbourhood neighbourhood = find_neighbourhood(context, points, range, options);
    const detail::NearestLists lists = neighbourhood.found.lists;
    Fitted& model = *fitted_;
    model.clustering = cluster_neighbourhood(context, neighbourhood, range, choose_k, options);
    model.metric = options.metric;
    model.neighbours = std::max<Index>(1, lists.count);
    model.index = neighbourhood.index;
    model.scales = scales_of(context, lists, *model.index, {});
    model.labels.resize(model.index->size());
    for (Index point = 0; point < model.labels.size(); ++point) {
      model.labels[point] = model.clustering.labels[neighbourhood.copies[point][0]];
    }
    learn_spacing(lists);
  }

  /// The distance to the third neighbour with this label, or to the last; 0 if none has it, or if
  /// the point is one of them.
  [[nodiscard]] double spacing(const detail::NearestLists& lists, Index i, int label) const {
    double distance = 0;
    int seen = 0;
    for (Index slot = i * lists.count; slot < (i + 1) * lists.count && seen < 3; ++slot) {
      if (fitted_->labels[lists.targets[slot]] != label) continue;
      distance = lists.distances[slot];
      if (distance == 0) break;
      ++seen;
    }
    return std::sqrt(distance);
  }

  /// Spacing varies severalfold in a plane and by a few percent in hundreds of dimensions, so the
  /// members show how much is too much: three times the step, in logarithms, from their median to
  /// their ninth decile. Quantiles let a few outliers among them change nothing.
  void learn_spacing(const detail::NearestLists& lists) {
    Fitted& model = *fitted_;
    const detail::Groups members(detail::as_span(model.labels), model.clustering.k);
    std::vector<double> ratios;
    for (int label = 0; label < members.count(); ++label) {
      std::vector<double> spacings;
      for (const Node point : members[label]) spacings.push_back(spacing(lists, point, label));
      const double usual = model.usual_spacing.emplace_back(detail::quantile(spacings, 0.5));
      for (const double own : spacings) ratios.push_back(usual > 0 ? own / usual : 1);
    }
    constexpr double least_step = 1.05;
    model.log_reach = 3 * std::log(std::max(least_step, detail::quantile(std::move(ratios), 0.9)));
  }

  [[nodiscard]] double novelty_of(double spacing, int label) const {
    const double usual = fitted_->usual_spacing[label];
    return spacing <= usual ? 0 : std::log(spacing / usual) / fitted_->log_reach;
  }

  /// The label with the most weight among a point's neighbours, and its share. A point that was
  /// clustered keeps its label.
  [[nodiscard]] std::pair<int, double> vote(const detail::NearestLists& lists, Index i) const {
    const auto voters = lists.of(i);
    const double* const distances = &lists.distances[i * lists.count];
    if (distances[0] == 0) return {fitted_->labels[voters[0]], 1};
    const double scale = detail::local_scale(lists, i);
    std::vector<std::pair<int, double>> tally;
    double total = 0;
    for (Index v = 0; v < lists.count; ++v) {
      const int label = fitted_->labels[voters[v]];
      auto entry =
          std::find_if(tally.begin(), tally.end(), [&](auto e) { return e.first == label; });
      if (entry == tally.end()) entry = tally.emplace(entry, label, 0);
      const double weight =
          detail::gaussian_weight(distances[v], scale, fitted_->scales[voters[v]]);
      entry->second += weight;
      total += weight;
    }
    const auto best = std::max_element(tally.begin(), tally.end(),
                                       [](auto a, auto b) { return a.second < b.second; });
    return {best->first, best->second / total};
  }

  std::shared_ptr<Fitted> fitted_ = std::make_shared<Fitted>();
};

}  // namespace cheeger
