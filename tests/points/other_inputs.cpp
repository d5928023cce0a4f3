// Sparse rows, distances, and labels that are already known.

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <cheeger/points.hpp>

#include "catch.hpp"
#include "point_sets.hpp"

namespace {
using namespace cheeger;

/// Row i is about topic i % topics. Half of its words are the topic's, and all follow Zipf's law.
SparseRows documents(int count, int topics, std::uint64_t seed) {
  constexpr int words = 3000;
  detail::Random random(seed);
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < count; ++i) {
    for (Index left = 20 + random.below(40); left > 0; --left) {
      const auto rank = static_cast<int>(std::pow(words, random.uniform()));
      const int word = left % 2 == 0 ? rank - 1 : (rank + 300 * (1 + i % topics)) % words;
      entries.emplace_back(i, word, std::log(2 + word));
    }
  }
  SparseRows rows(count, words);
  rows.setFromTriplets(entries.begin(), entries.end());
  return rows;
}

Labels topics_of(int count, int topics) {
  return Labels::NullaryExpr(count, [&](Index i) { return static_cast<int>(i % topics); });
}

Eigen::MatrixXd distances_between(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  return Eigen::MatrixXd::NullaryExpr(
      a.rows(), b.rows(), [&](Index i, Index j) { return (a.row(i) - b.row(j)).norm(); });
}

TEST_CASE("Sparse rows have the neighbours of their dense copy") {
  const Metric metric = GENERATE(Metric::cosine, Metric::euclidean);
  SparseRows rows = documents(300, 3, 1) * GENERATE(1.0, 1e200);
  for (Index entry = 0; entry < rows.nonZeros(); entry += 5) rows.valuePtr()[entry] *= -1;
  const Neighbours dense = nearest_neighbours(Eigen::MatrixXd(rows), 8, {.metric = metric});
  const Neighbours sparse = nearest_neighbours(rows, 8, {.metric = metric});
  CHECK((sparse.distances.array() / dense.distances.array() - 1).abs().maxCoeff() < 1e-4);
  CHECK((sparse.indices.array() != dense.indices.array()).count() < 10);
  const Eigen::SparseMatrix<double> by_columns = rows;
  CHECK(nearest_neighbours(by_columns, 8, {.metric = metric}).indices == sparse.indices);
}

TEST_CASE("The approximate search of sparse rows keeps its recall on any thread count") {
  const SparseRows rows = documents(3000, 6, 2);
  const Neighbours exact = nearest_neighbours(rows, 10, {.search = Search::exact});
  const Neighbours rough = nearest_neighbours(rows, 10, {.search = Search::approximate});
  CHECK(rough.search == Search::approximate);
  Index found = 0;
  for (Index i = 0; i < rows.rows(); ++i)
    found += (rough.distances.row(i).array() <= exact.distances(i, 9)).count();
  CHECK(static_cast<double>(found) / 30000 > 0.96);
  CHECK(nearest_neighbours(rows, 10, {.search = Search::approximate, .run = {.threads = 1}})
            .indices == rough.indices);
}

TEST_CASE("Documents fall into their topics, with copies and empty rows among them") {
  SparseRows rows = documents(600, 4, 3);
  rows.row(8) = SparseRows(2 * rows.row(4));
  rows.prune([](Index row, Index, double) { return row < 598; });
  const PointModel model(rows);
  const PointClustering& result = model.clustering();
  CHECK(result.k == 4);
  CHECK(result.distinct_points == 598);
  CHECK(result.strays == std::vector<Node>{598, 599});
  CHECK(adjusted_rand_index(result.labels.head(598), topics_of(598, 4)) > 0.98);
  CHECK(model.predict(rows).labels == result.labels);
  const Labels fresh = model.predict(documents(200, 4, 4)).labels;
  CHECK((fresh.array() == topics_of(200, 4).array()).count() > 190);

  const auto known = PointModel::from_labels(rows.topRows(500), topics_of(500, 4));
  CHECK(known.predict(rows.bottomRows(1)).labels[0] == no_cluster);
}

TEST_CASE("Bad sparse rows are named") {
  SparseRows rows = documents(20, 2, 5);
  CHECK_THROWS_WITH(nearest_neighbours(rows, 2, {.search = Search::tree}), mentions("sparse"));
  rows.coeffRef(3, 7) = std::numeric_limits<double>::infinity();
  CHECK_THROWS_WITH(cluster_points(rows), mentions("row 3, column 7"));
  rows.makeCompressed();
  std::swap(rows.innerIndexPtr()[0], rows.innerIndexPtr()[1]);
  CHECK_THROWS_WITH(cluster_points(rows), mentions("columns of row 0"));
}

TEST_CASE("A sparse matrix that is nearly full is a dense table") {
  const Eigen::MatrixXd points = noisy_rings(2, 150, 0.05, 1).points;
  CHECK(cluster_points(points.sparseView()).labels == cluster_points(points).labels);
}

TEST_CASE("Distances give the clusters of the points behind them") {
  LabelledPoints rings = noisy_rings(3, 250, 0.05, 2);
  rings.points.row(1) = rings.points.row(0);
  const Eigen::MatrixXd table = distances_between(rings.points, rings.points);
  const PointOptions given{.metric = Metric::precomputed};
  const PointClustering of_points = cluster_points(rings.points);
  const PointModel model(table, KRange{}, given);
  CHECK(model.clustering().labels == rings.truth);
  CHECK(model.clustering().distinct_points == 749);
  CHECK(model.clustering().edges == of_points.edges);
  CHECK(model.clustering().modularity == Approx(of_points.modularity));
  const Eigen::MatrixXd triangle = 1e-200 * table.triangularView<Eigen::Lower>().toDenseMatrix();
  CHECK(cluster_points(triangle, 3, given).labels == rings.truth);

  const Eigen::MatrixXd fresh{{0, 3}, {-1, 0}, {20, 20}};
  CHECK(model.predict(distances_between(fresh, rings.points)).labels == Labels{{2, 0, no_cluster}});

  const Neighbours near = nearest_neighbours(rings.points, 12);
  SparseRows list(750, 750);
  for (Index slot = 0; slot < near.indices.size(); ++slot)
    list.insert(slot / 12, near.indices(slot)) = near.distances(slot);
  CHECK(cluster_points(list, 3, given).labels == rings.truth);
}

TEST_CASE("A pair that a list lacks lies as far apart as its shortest path") {
  // The path 0 - 1 - 2 - 3, on which 0 and 2 are listed as farther than the path; and 4 alone.
  SparseRows list(5, 5);
  list.insert(0, 1) = 1;
  list.insert(2, 1) = 2;
  list.insert(2, 3) = 4;
  list.insert(0, 2) = 5;
  const Neighbours near = nearest_neighbours(list, 4, {.metric = Metric::precomputed});
  CHECK(near.indices.row(1) == Eigen::RowVector4i(0, 2, 3, 4));
  CHECK(near.distances.row(1).head(3) == Eigen::RowVector3d(1, 2, 6));
  CHECK(near.distances(0, 1) == 5);
  CHECK(near.distances(1, 3) == std::numeric_limits<double>::infinity());
  CHECK(neighbour_graph(list, 4, {.metric = Metric::precomputed}).graph.edges() == 6);
  CHECK(cluster_points(list, 2, {.metric = Metric::precomputed}).labels == Labels{{0, 0, 0, 0, 1}});
}

TEST_CASE("What cannot be distances is refused") {
  const auto cluster = [](const Eigen::MatrixXd& table) {
    return cluster_points(table, 1, {.metric = Metric::precomputed});
  };
  CHECK_THROWS_WITH(cluster(Eigen::MatrixXd::Zero(2, 3)), mentions("square"));
  CHECK_THROWS_WITH(cluster(Eigen::MatrixXd{{1, 0.5}, {0.5, 1}}), mentions("similarities"));
  CHECK_THROWS_WITH(cluster(Eigen::MatrixXd{{0, -1}, {1, 0}}), mentions("negative"));
  CHECK_THROWS_WITH(cluster(Eigen::MatrixXd{{0, 0, 1}, {0, 0, 0}, {1, 0, 0}}), mentions("unknown"));
  CHECK(cluster(Eigen::MatrixXd::Zero(3, 3)).distinct_points == 1);
}

TEST_CASE("A model of known labels predicts those labels") {
  const LabelledPoints rings = noisy_rings(3, 300, 0.05, 3);
  const Labels labels = 40 - 10 * rings.truth.array();
  const auto model = PointModel::from_labels(rings.points, labels);
  CHECK(model.clustering().sizes == std::vector<Index>{300, 300, 300});
  CHECK(model.predict(rings.points).labels == labels);
  const Eigen::MatrixXd fresh{{0, 3}, {-1, 0}, {2, 0}, {20, 20}};
  CHECK(model.predict(fresh).labels == Labels{{20, 40, 30, no_cluster}});
  CHECK_THROWS_WITH(PointModel::from_labels(fresh, labels), mentions("900 labels for 4 points"));

  const Eigen::MatrixXd twice{{0, 0}, {0, 0}, {5, 5}};
  CHECK(PointModel::from_labels(twice, Labels{{7, 8, 9}}).predict(twice).labels ==
        Labels{{7, 7, 9}});
}

TEST_CASE("Points near a border have less confidence") {
  const LabelledPoints two = blobs(Eigen::MatrixXd{{-2, 0}, {2, 0}}, {400, 400}, 1, 4);
  const Eigen::ArrayXd x = two.points.col(0);
  const Confidence found = point_confidence(two.points, (x > 0).cast<int>());
  CHECK((x.abs() < 0.1).select(found.confidence, 0).maxCoeff() <
        (x.abs() > 1.5).select(found.confidence, 1).minCoeff());
}

TEST_CASE("Confidence goes to the right rows of a table that is searched in another order") {
  const Eigen::MatrixXd points = normal_points(51000, 2, 1);
  const Labels side = (points.col(0).array() > 0).cast<int>();
  const Eigen::ArrayXd confidence = point_confidence(points, side).confidence;
  const auto far_from_border = points.col(0).array().abs() > 1 && points.col(1).array().abs() < 2;
  CHECK(far_from_border.select(confidence, 1).minCoeff() > 0.9);
}

}  // namespace
