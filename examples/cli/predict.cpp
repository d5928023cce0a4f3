// predict: labels for new points, from those of known ones.

#include <utility>

#include "job.hpp"

namespace cli {

void run_predict(Job& job) {
  const Request& request = job.request;
  const cheeger::LabelFile known =
      read_label_file(job, request.labels, request.label_column, "label_column");
  cheeger::PointFile fresh = read_new_point_file(job);
  const auto model = cheeger::PointModel::from_labels(
      job.point_file.table(), known.labels,
      {.neighbours = request.neighbours.value_or(0), .metric = job.metric, .run = request.run});
  const cheeger::Prediction found =
      model.predict(fresh.table(), {.max_novelty = request.max_novelty, .run = request.run});

  job.names = std::move(fresh.names);
  job.columns = {{"cluster", found.labels.cast<double>(), known.clusters},
                 short_column("score", found.scores),
                 short_column("novelty", found.novelty)};
  const Index novel = (found.labels.array() == cheeger::no_cluster).count();
  job.say("Placed ", counted(job.names.size() - novel, "new point"), " among ",
          counted(std::ssize(known.clusters), "cluster"), ".");
  if (novel > 0) {
    job.say("Gave -1 to ", counted(novel, "point"),
            " too far from every cluster; --max-novelty inf places all.");
  }
  job.report.update(
      {{"clusters", known.clusters}, {"new_points", job.names.size()}, {"novel", novel}});
}

}  // namespace cli
