#pragma once

// One run of a command: what it read, and what it found.

#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <cheeger/io/io.hpp>
#include <cheeger/points.hpp>

#include "findings.hpp"
#include "request.hpp"
#include "words.hpp"

namespace cli {

using Json = nlohmann::ordered_json;

struct Job : Findings {
  Request request;
  Eigen::MatrixXd node_weights = {};
  cheeger::PointFile point_file = {};  ///< Points, or with --distances those between the nodes.
  std::vector<cheeger::NodeColumn> columns = {};  ///< The result, if it is more than the labels.
  cheeger::SparseMatrix matrix = {};              ///< For `spectrum --matrix`, in place of a graph.
  cheeger::SparseMatrix mass = {};
  Eigen::MatrixXd vectors = {};
  Eigen::VectorXd residuals = {};
  bool converged = true;

  std::string summary = {};
  std::vector<std::string> warnings = {};
  Json report = Json::object();

  /// Adds a line to the summary.
  template <class... Parts>
  void say(const Parts&... parts) {
    summary += message(parts..., '\n');
  }
};

inline Json json_list(const Eigen::VectorXd& values) {
  return std::vector<double>(values.begin(), values.end());
}

/// A column of figures, to a few decimals.
inline cheeger::NodeColumn short_column(const std::string& heading, const Eigen::VectorXd& values) {
  constexpr double parts = 1e4;
  return {heading, (values * parts).array().round() / parts};
}

// input.cpp
void read_input(Job& job);
/// `option` is the one that gives the labels' column.
cheeger::LabelFile read_label_file(Job& job, const std::string& path, const std::string& column,
                                   const std::string& option);
cheeger::PointFile read_new_point_file(Job& job);
/// Makes the graph of the points, in which each is joined to its nearest neighbours.
void join_points(Job& job);

// describe.cpp
void describe_components(Job& job);
/// Takes the labels, and reports their scores, with a table of the largest clusters.
void describe_clusters(Job& job, cheeger::Labels labels, const cheeger::Scores& scores,
                       std::string_view noun = "cluster");
void describe_eigenvalues(Job& job, const Eigen::VectorXd& values, const Eigen::VectorXd& residuals,
                          bool converged);

// inspect.cpp, cluster.cpp, predict.cpp and cuts.cpp
void run_info(Job& job);
void run_spectrum(Job& job);
void run_evaluate(Job& job);
void run_cluster(Job& job);
void run_predict(Job& job);
void run_cut(Job& job);
void run_partition(Job& job);
void run_local(Job& job);

}  // namespace cli
