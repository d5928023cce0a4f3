// Where to draw the nodes of a small graph, and points in few dimensions.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <queue>
#include <utility>
#include <vector>

#include "svg.hpp"

namespace cli {
namespace {

/// An edge is longer the less its ends' neighbourhoods overlap, which opens up the knots around
/// hubs, and longer again between clusters.
std::vector<std::vector<float>> edge_lengths(const cheeger::Graph& graph,
                                             const cheeger::Labels& labels) {
  std::vector<std::vector<float>> lengths(graph.nodes());
  std::vector<Index> beside(graph.nodes(), -1);
  for (Index node = 0; node < graph.nodes(); ++node) {
    for (const Index other : graph.neighbours(node)) beside[other] = node;
    for (const Index other : graph.neighbours(node)) {
      const auto row = graph.neighbours(other);
      const Index shared =
          std::count_if(row.begin(), row.end(), [&](Index v) { return beside[v] == node; });
      const auto unshared =
          static_cast<float>(std::ssize(graph.neighbours(node)) + std::ssize(row) - 2 * shared);
      lengths[node].push_back(std::cbrt(unshared) * (labels[node] == labels[other] ? 1.0F : 2.0F));
    }
  }
  return lengths;
}

/// Dijkstra's algorithm from each node. Separate components count as fairly far apart.
Eigen::ArrayXXf all_distances(const cheeger::Graph& graph, const cheeger::Labels& labels) {
  const auto lengths = edge_lengths(graph, labels);
  constexpr float unreached = std::numeric_limits<float>::max();
  Eigen::ArrayXXf distances = Eigen::ArrayXXf::Constant(graph.nodes(), graph.nodes(), unreached);
  float longest = 1;
  for (Index source = 0; source < graph.nodes(); ++source) {
    using Visit = std::pair<float, Index>;
    std::priority_queue<Visit, std::vector<Visit>, std::greater<>> queue;
    for (queue.emplace(distances(source, source) = 0, source); !queue.empty();) {
      const auto [distance, node] = queue.top();
      queue.pop();
      if (distance > distances(node, source)) continue;
      longest = std::max(longest, distance);
      const auto others = graph.neighbours(node);
      for (std::size_t i = 0; i < others.size(); ++i) {
        float& known = distances(others[i], source);
        if (distance + lengths[node][i] < known)
          queue.emplace(known = distance + lengths[node][i], others[i]);
      }
    }
  }
  return (distances == unreached).select(0.55F * longest + 2, distances);
}

}  // namespace

/// The spectral layout, spread over a square of side 2.
Positions starting_positions(const cheeger::Graph& graph, const cheeger::Labels& labels,
                             const cheeger::RunControl& run) {
  const Index n = graph.nodes();
  Eigen::MatrixXd start(n, 2);
  if (cheeger::connected_components(graph, run).count == 1) {
    start = spectral_positions(graph, run);
  } else {
    // The lowest eigenvectors only tell components apart, so put the clusters round a circle.
    const Eigen::ArrayXd angles =
        labels.cast<double>() * (2 * std::numbers::pi / (labels.maxCoeff() + 1));
    start << angles.cos().matrix(), angles.sin().matrix();
  }
  Random random(run.seed);
  Positions places(n, 2);
  for (Index axis = 0; axis < 2; ++axis) {
    const double typical = start.col(axis).cwiseAbs().mean() + 1e-300;
    for (Index node = 0; node < n; ++node) {
      const double spread =
          std::tanh(start(node, axis) / typical / 2) + 0.1 * (random.uniform() - 0.5);
      places(node, axis) = static_cast<float>(spread);
    }
  }
  return places;
}

/// Stress majorization from a spectral start: each node in turn moves to where its distances on
/// the page best match those in the graph.
Positions stress_layout(const cheeger::Graph& graph, const cheeger::Labels& labels,
                        const cheeger::RunControl& run) {
  Positions places = starting_positions(graph, labels, run);
  if (graph.nodes() < 2) return places;
  const Eigen::ArrayXXf distances = all_distances(graph, labels);
  places *= distances.mean();
  Eigen::ArrayXf weights = Eigen::ArrayXf::Ones(graph.nodes());
  Eigen::ArrayXf stretch(graph.nodes());
  constexpr int sweeps = 150;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (Index node = 0; node < graph.nodes(); ++node) {
      // At first all pairs count alike, which unfolds the whole; then near pairs count most.
      if (sweep < sweeps / 3) {
        weights.setOnes();
      } else {
        weights = 1 / distances.col(node).square().max(1);
      }
      weights[node] = 0;
      const auto dx = places(node, 0) - places.col(0);
      const auto dy = places(node, 1) - places.col(1);
      stretch = weights * (distances.col(node) / (dx.square() + dy.square() + 1e-9F).sqrt() - 1);
      places.row(node) +=
          Eigen::Array2f((stretch * dx).sum(), (stretch * dy).sum()) / weights.sum();
    }
  }
  return places;
}

/// Points as they are in up to two dimensions, and otherwise on their two principal axes.
Positions project(Points points) {
  const Index n = points.rows();
  points /= 2;  // So that no difference overflows.
  points.rowwise() -= points.row(0).eval();
  points /= std::max(points.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  Random random(0);
  Positions places(n, 2);
  if (points.cols() <= 2) {
    for (float& height : places.col(1)) height = static_cast<float>(0.2 * random.uniform());
    places.leftCols(points.cols()) = points.cast<float>();
    return places;
  }
  points.rowwise() -= points.colwise().mean().eval();
  for (Index axis = 0; axis < 2; ++axis) {
    Eigen::VectorXd direction(points.cols());
    for (double& entry : direction) entry = random.uniform() - 0.5;
    for (int step = 0; step < 30; ++step)
      direction = (points.transpose() * (points * direction)).normalized();
    const Eigen::VectorXd along = points * direction;
    places.col(axis) = along.cast<float>();
    for (Index i = 0; i < n; ++i) points.row(i) -= along[i] * direction.transpose();
  }
  return places;
}

}  // namespace cli
