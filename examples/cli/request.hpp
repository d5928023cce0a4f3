#pragma once

// What the command line asks for.

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <cheeger/io/read_options.hpp>

namespace cli {

enum ExitStatus { done = 0, bad_input = 1, bad_usage = 2, not_converged = 3 };

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Where each result goes: a path, "-" for standard output, or empty for nowhere.
struct Destinations {
  std::string table = "-";
  std::string report;
  std::string svg;
  std::string vectors;
  std::string part;
  std::string levels;

  [[nodiscard]] std::vector<std::string> all() const {
    return {table, report, svg, vectors, part, levels};
  }

  [[nodiscard]] bool wants_graphml() const { return table.ends_with(".graphml"); }
};

struct Request {
  std::string command;
  std::string file;
  cheeger::ReadOptions read;
  cheeger::RunControl run;
  Destinations out;
  bool quiet = false;

  bool textbook = false;
  std::optional<int> k;  ///< Unset for "auto".
  std::optional<int> min_k;
  std::optional<int> max_k;

  // spectrum
  std::string laplacian = "normalized";
  double tolerance = 1e-6;
  std::optional<int> max_iterations;
  bool matrix = false;
  std::string mass;

  // cluster
  std::optional<int> neighbours;
  std::string metric;
  std::string rounding = "kmeans";
  std::optional<double> regularization;
  bool points = false;
  bool no_refine = false;
  bool confidence = false;
  int stability = 0;
  std::optional<int> min_size;

  // cut, partition and local
  std::string objective = "conductance";
  bool exact = false;
  bool connected = false;
  double imbalance = 0.03;
  std::vector<double> shares;
  std::vector<std::string> from;
  std::optional<int> max_size;

  // evaluate and predict
  std::string labels;
  std::string truth;
  std::string label_column;
  std::string truth_column;
  std::string new_points;
  double max_novelty = 1;

  /// Paths, "-" for standard input, or empty.
  [[nodiscard]] std::vector<std::string> inputs() const {
    return {file, labels, truth, mass, new_points};
  }
};

/// A reader's remedy as it is typed, such as "--weight trips".
std::string as_options(const std::vector<cheeger::Setting>& settings);

/// Nothing, if the arguments asked for help or the version, which is then printed.
std::optional<Request> parse_arguments(int count, const char* const* arguments);

}  // namespace cli
