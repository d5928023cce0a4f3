#pragma once

#include <memory>

#include <cheeger/cluster_points.hpp>
#include <cheeger/detail/points/model.hpp>

namespace cheeger {

CHEEGER_API PointClustering cluster_points(const PointsRef& points, int k,
                                           const PointOptions& options) {
  const detail::Context context(detail::run_of(options));
  detail::SearchedTable table = search_points(context, points, {k, k}, options);
  return cluster_table(context, table, {k, k}, false, options);
}

CHEEGER_API PointClustering cluster_points(const PointsRef& points, KRange range,
                                           const PointOptions& options) {
  const detail::Context context(detail::run_of(options));
  detail::SearchedTable table = search_points(context, points, range, options);
  return cluster_table(context, table, range, true, options);
}

CHEEGER_API PointModel::PointModel(const PointsRef& points, int k, const PointOptions& options)
    : fitted_(std::make_shared<detail::FittedModel>(points, KRange{k, k}, false, options)) {}

CHEEGER_API PointModel::PointModel(const PointsRef& points, KRange range,
                                   const PointOptions& options)
    : fitted_(std::make_shared<detail::FittedModel>(points, range, true, options)) {}

CHEEGER_API const PointClustering& PointModel::clustering() const { return fitted_->clustering(); }

CHEEGER_API Prediction PointModel::predict(const PointsRef& points,
                                           const PredictOptions& options) const {
  return fitted_->predict(points, options);
}

}  // namespace cheeger
