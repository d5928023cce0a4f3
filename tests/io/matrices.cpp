// Dense tables as pandas, R and spreadsheets write them, and matrices that are read as they stand.

#include <cmath>
#include <cstdlib>
#include <string>

#include "catch.hpp"
#include "reading.hpp"

namespace {
using namespace cheeger;
using detail::message;

/// A square table without names.
template <class Entry>
std::string square_table(int size, const Entry& entry) {
  return lines(size, [&](int i) {
    std::string row = message(entry(i, 0));
    for (int j = 1; j < size; ++j) row += message(',', entry(i, j));
    return row;
  });
}

TEST_CASE("Rows and columns are matched by name, and totals are left out") {
  const std::string text = GENERATE(
      as<std::string>(), ",a,c,b,d\na,0,0,2,0\nb,2,3,0,0\nc,0,0,3,4\nd,0,4,0,0\n",
      "from,a,b,c,d\na,,2,,\nb,,,3,\nc,,,,4\nd,,,,\n", "from,b,c,d,e\na,2,,,\nb,,3,,\nc,,,4,\n",
      ",a,b,c,d,All\na,0,2,0,0,2\nb,0,0,3,0,3\nc,0,0,0,4,4\nd,0,0,0,0,0\nAll,0,2,3,4,9\n",
      ";a;b;c;d;Gesamt\na;0;2;0;0;2\nb;0;0;3;0;3\nc;0;0;0;4;4\nd;0;0;0;0;0\nGesamt;0;2;3;4;9\n",
      ",V1,V2,V3,V4\na,0,2,0,0\nb,2,0,3,0\nc,0,3,0,4\nd,0,0,4,0\n",
      ",a,b,c,d\n0,0,2,0,0\n1,2,0,3,0\n2,0,3,0,4\n3,0,0,4,0\n");
  CAPTURE(text);
  CHECK(edges_in(text) == edges_in("a b 2\nb c 3\nc d 4\n"));
}

TEST_CASE("A first row of numbers is a header if the matrix is square without it") {
  const int size = GENERATE(3, 4, 9);
  const std::string path =
      square_table(size, [](int i, int j) { return std::abs(i - j) == 1 ? 1 : 0; });
  const std::string gaps = square_table(size, [](int i, int j) { return std::abs(i - j); });
  const GraphFile file = parse(gaps.substr(0, gaps.find('\n') + 1) + path);
  CHECK(file.graph.edge_list() == parse(path).graph.edge_list());
  CHECK(file.names[0] == "0");
  CHECK(parse(gaps, {.distances = false}).graph.nodes() == size);
}

TEST_CASE("A matrix that is symmetric to two decimals counts each edge once") {
  CHECK(parse("1,0.51,0.01\n0.5,1,0.8\n0,0.8,1\n", {.format = GraphFormat::adjacency_table})
            .graph.total_weight() == Approx(1.31));
}

TEST_CASE("Distances are not taken for affinities") {
  // Two groups of twelve points on a line, two of them in one place.
  const auto place = [](int i) { return i / 12 * 100 + std::max(i % 12, 1); };
  const double power = GENERATE(1, 2);
  const auto distance = [&](int i, int j) {
    return std::pow(std::abs(place(i) - place(j)), power);
  };
  const std::string table = square_table(24, distance);
  const Graph graph = parse(table, remedies_for(table).at(0)).graph;
  graph.for_each_edge([](Index a, Index b, double) { CHECK(a / 12 == b / 12); });
  CHECK(graph.edge_list().at(0) == Edge{0, 1, 1});
  const std::string triangle =
      square_table(24, [&](int i, int j) { return j < i ? distance(i, j) : 0; });
  CHECK(parse(triangle, remedies_for(triangle).at(0)).graph.edge_list() == graph.edge_list());
  CHECK(parse(table, remedies_for(table).at(1)).graph.edges() == 24 * 23 / 2 - 2);

  const std::string list = lines(24 * 24, [&](int i) {
    return message('p', i / 24, " p", i % 24, ' ', distance(i / 24, i % 24));
  });
  CHECK(parse(list, remedies_for(list).at(0)).graph.edge_list() == graph.edge_list());

  for (const double floor : {0.0, 0.5, 10.0}) {
    const auto affinity = [&](int i, int j) {
      return i == j ? 0 : floor + 1 / (1 + distance(i, j));
    };
    CHECK(parse(square_table(24, affinity)).graph.edges() == 24 * 23 / 2);
  }
  CHECK(parse(square_table(9, [](int i, int j) { return i == j ? 0 : 1; })).graph.edges() == 36);
  CHECK_THROWS_WITH(parse("a b\nb c\n", {.distances = true}), mentions("a number for each edge"));
}

TEST_CASE("Distances in many dimensions are known by their few short ones") {
  const std::string table = square_table(40, [](int i, int j) {
    const auto noise = static_cast<double>(detail::scramble(i * j + 99 * (i + j)) % 100) / 1000;
    return i == j ? 0 : i / 2 == j / 2 ? 1.1 : 1.36 + noise;
  });
  CHECK(remedies_for(table).at(0).distances == true);
}

TEST_CASE("Distances are kept as they were given, from the column that names them") {
  const std::string list = "length,count,from,to\n3,9,a,b\n0,9,b,c\n4,9,b,a\n";
  const SparseRows some = parse(list, {.distances = true}).distances.sparse;
  CHECK(some.nonZeros() == 4);
  CHECK(Eigen::Matrix3d(some) == Eigen::Matrix3d{{0, 4, 0}, {4, 0, 0}, {0, 0, 0}});
  CHECK(parse(list + "5,9,c,a\n", {.distances = true}).distances.points ==
        Eigen::Matrix3d{{0, 4, 5}, {4, 0, 0}, {5, 0, 0}});
  CHECK_THROWS_WITH(parse("distance,from,to\n3,a,b\n1,b,c\n"), mentions("for distances"));
  CHECK(parse("calls,from,to\n3,a,b\n1,b,c\n").warnings.size() == 1);
  CHECK(parse("from,to,trips\na,b,\nb,c,\n").warnings.size() == 1);
}

TEST_CASE("A typeset minus sign is a minus") {
  const std::string table = ",a,b,c\na,1,−0.5,0.25\nb,−0.5,1,0\nc,0.25,0,1\n";
  CHECK_THROWS_WITH(parse(table), mentions("must not be negative"));
  CHECK(parse(table, {.negative = Negative::absolute}).graph.total_weight() == 0.75);
}

TEST_CASE("Rows and columns of different kinds are asked about") {
  const std::string text = GENERATE(
      as<std::string>(), ",x,y\na,1,0\nb,1,1\nc,0,2\n",
      "%%MatrixMarket matrix coordinate integer general\n3 2 4\n1 1 1\n2 1 1\n2 2 1\n3 2 2\n");
  const GraphFile file = parse(text, remedies_for(text).at(0));
  CHECK(file.graph.edge_list() == std::vector<Edge>{{0, 3}, {1, 3}, {1, 4}, {2, 4, 2}});
  CHECK((file.names.side(2) == 0 && file.names.side(3) == 1));
  CHECK_THROWS_WITH(parse(",x,y,z\na,1,0,0\nb,0,1,0\nc,0,0,1\n"), mentions("bipartite"));
}

TEST_CASE("A symmetric matrix keeps its diagonal and its signs") {
  const auto matrix_in = [](const std::string& text) {
    return Eigen::MatrixXd(read_matrix(Source::text(text)).matrix);
  };
  const std::string banner = "%%MatrixMarket matrix ";
  for (const std::string& text :
       {banner + "coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 -3\n",
        banner + "coordinate real symmetric\n2 2 4\n1 1 2\n2 1 -1\n1 2 -1\n2 2 -3\n",
        banner + "coordinate real general\n2 2 4\n1 1 1\n1 1 1\n1 2 -1\n2 2 -3\n",
        banner + "array real general\n2 2\n2\n-1\n-1\n-3\n", std::string("2 -1\n-1 -3\n"),
        std::string(",a,b\na,2,-1\nb,-1,-3\n")}) {
    CAPTURE(text);
    CHECK(matrix_in(text) == Eigen::Matrix2d{{2, -1}, {-1, -3}});
  }
  CHECK(matrix_in("2\n3\n") == Eigen::Matrix2d{{2, 0}, {0, 3}});
  CHECK_THROWS_WITH(matrix_in("1e30 1\n2 1e30\n"), mentions("not symmetric") && mentions("(2, 1)"));
  CHECK_THROWS_WITH(matrix_in("1 2 3\n4 5 6\n"), mentions("2 x 3"));
}

}  // namespace
