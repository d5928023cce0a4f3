#include <cmath>
#include <utility>

#include <cheeger/cheeger.hpp>

#include "catch.hpp"

namespace {
using namespace cheeger;

TEST_CASE("Confidence is what dense powers of the walk give") {
  const auto planted = planted_partition({20, 30, 15, 25}, 0.3, 0.05);
  Eigen::MatrixXd weights = adjacency_matrix(planted.graph);
  const Index n = weights.rows();
  const Eigen::VectorXd mass = Eigen::VectorXd::LinSpaced(n, 1, 3);
  weights = mass.asDiagonal() * weights * mass.asDiagonal();
  const Eigen::VectorXd degree = weights.rowwise().sum();
  Eigen::MatrixXd at = Eigen::MatrixXd::Zero(n, 4);
  for (Index node = 0; node < n; ++node) at(node, planted.labels[node]) = 1;
  const Eigen::RowVectorXd volumes = degree.transpose() * at;
  Eigen::MatrixXd pulls = Eigen::MatrixXd::Zero(n, 4);
  for (int step = 0; step < 4; ++step) {
    at = degree.cwiseInverse().asDiagonal() * weights.lazyProduct(at).eval();
    pulls += at * volumes.cwiseSqrt().cwiseInverse().asDiagonal();
  }

  const Labels labels = 100 - 7 * planted.labels.array();
  const Confidence found = label_confidence(weights, labels);
  for (Index node = 0; node < n; ++node) {
    const double own = std::exchange(pulls(node, planted.labels[node]), 0);
    Index rival = 0;
    const double share = own / (own + pulls.row(node).maxCoeff(&rival));
    const auto votes = static_cast<double>(planted.graph.neighbours(node).size());
    CHECK(found.confidence[node] == Approx((votes * share + 0.5) / (votes + 1)));
    CHECK(found.runner_up[node] == 100 - 7 * rival);
  }
}

TEST_CASE("A wrong label has the lowest confidence, and the right one as its runner-up") {
  const Graph graph = ring_of_cliques(30, 8);
  Labels labels(graph.nodes());
  for (int node = 0; node < labels.size(); ++node) labels[node] = node / 8;
  labels[43] = 20;
  const Confidence found = label_confidence(graph, labels);
  Index least = 0;
  CHECK(found.confidence.minCoeff(&least) < 0.5);
  CHECK(least == 43);
  CHECK(found.runner_up[43] == 5);
}

TEST_CASE("Confidence without rivals or edges") {
  const Graph graph(3, {{0, 1}});
  const Confidence found = label_confidence(graph, Labels{{4, 4, 9}});
  CHECK(found.confidence == Eigen::Vector3d(0.75, 0.75, 0.5));
  CHECK((found.runner_up.array() == no_cluster).all());
  CHECK(label_confidence(Graph(), Labels()).confidence.size() == 0);
  CHECK_THROWS_WITH(label_confidence(graph, Labels::Zero(2)), mentions("2 labels for 3 nodes"));
}

}  // namespace
