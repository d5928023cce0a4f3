#pragma once

#include <memory>

#include <cheeger/cluster_points.hpp>
#include <cheeger/detail/neighbours/neighbours.hpp>
#include <cheeger/detail/points/model.hpp>

namespace cheeger {

CHEEGER_API PointClustering cluster_points(const PointsRef& points, int k,
                                           const PointOptions& options) {
  const detail::Context context(detail::run_of(options));
  detail::SearchedTable table = search_points(context, points, {k, k}, options);
  return cluster_table(context, points, table, {k, k}, false, options);
}

CHEEGER_API PointClustering cluster_points(const PointsRef& points, KRange range,
                                           const PointOptions& options) {
  const detail::Context context(detail::run_of(options));
  detail::SearchedTable table = search_points(context, points, range, options);
  return cluster_table(context, points, table, range, true, options);
}

CHEEGER_API Confidence point_confidence(const PointsRef& points, const Labels& labels,
                                        const PointOptions& options) {
  detail::require_label_count(labels, points);
  const RunControl run = detail::run_of(options);
  const detail::Context context(run);
  const int count = options.neighbours != 0 ? options.neighbours : detail::default_neighbours;
  detail::SearchedTable table =
      search_table(context, points, count, {options.metric, options.search, options.recall, true});
  return label_confidence(graph_of_table(context, table, count), labels, run);
}

CHEEGER_API PointModel::PointModel(const PointsRef& points, int k, const PointOptions& options)
    : fitted_(std::make_shared<detail::FittedModel>(points, KRange{k, k}, false, options)) {}

CHEEGER_API PointModel::PointModel(const PointsRef& points, KRange range,
                                   const PointOptions& options)
    : fitted_(std::make_shared<detail::FittedModel>(points, range, true, options)) {}

CHEEGER_API PointModel PointModel::from_labels(const PointsRef& points, const Labels& labels,
                                               const PointOptions& options) {
  PointModel model;
  model.fitted_ = std::make_shared<detail::FittedModel>(points, labels, options);
  return model;
}

CHEEGER_API const PointClustering& PointModel::clustering() const { return fitted_->clustering(); }

CHEEGER_API Prediction PointModel::predict(const PointsRef& points,
                                           const PredictOptions& options) const {
  return fitted_->predict(points, options);
}

}  // namespace cheeger
