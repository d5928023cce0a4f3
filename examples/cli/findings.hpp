#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <cheeger/graph.hpp>
#include <cheeger/io/node_names.hpp>

namespace cli {

using Points = cheeger::RowMatrix<double>;

/// The value of each prefix of a sweep, and what bounds the best cut.
struct Sweep {
  std::string objective;
  Eigen::VectorXd profile;
  double lower_bound;
  double upper_bound;
  double found;
};

/// What a picture shows. Any part but the input may be empty.
struct Findings {
  std::string title = {};
  cheeger::Graph graph = {};
  Points points = {};
  cheeger::NodeNames names = {};
  cheeger::Labels labels = {};
  std::vector<cheeger::Labels> levels = {};  ///< From coarse to fine.
  std::vector<std::string> cluster_names = {};
  Eigen::VectorXd eigenvalues = {};
  cheeger::Index gap_after = 0;  ///< How many eigenvalues lie below the gap to mark; 0 for none.
  std::optional<Sweep> sweep = {};
};

/// The weight of the heaviest edge, or 1 if there is none.
double heaviest_weight(const cheeger::Graph& graph);

/// Each node's degree in units of that weight, so that no sum overflows.
std::vector<double> relative_degrees(const cheeger::Graph& graph);

void draw(std::ostream& out, const Findings& findings, const cheeger::RunControl& run);

/// Two columns: where a drawing of the graph starts from.
Eigen::MatrixXd spectral_positions(const cheeger::Graph& graph, const cheeger::RunControl& run);

}  // namespace cli
