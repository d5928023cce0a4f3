// The role of each column of an edge list, as the tools that people use write them.

#include <string>

#include "catch.hpp"
#include "reading.hpp"

namespace {
using namespace cheeger;
using detail::message;

/// Each node of a ring of 12 is joined to the next and to the fifth from it. `line` gets an edge's
/// number, its ends and its weight.
template <class Line>
std::string ring_rows(const Line& line) {
  return lines(24, [&](int i) { return line(i, i / 2, (i / 2 + 1 + i % 2 * 4) % 12, 1 + i % 3); });
}

NamedEdges plain_ring() {
  return edges_in(ring_rows([](int, int a, int b, int) { return message(a, ' ', b); }));
}

NamedEdges weighted_ring() {
  return edges_in(ring_rows([](int, int a, int b, int w) { return message(a, ' ', b, ' ', w); }));
}

TEST_CASE("Row names are no end of an edge") {
  const std::string rows = ring_rows(
      [](int i, int a, int b, int w) { return message(i + 1, '\t', a, '\t', b, '\t', w); });
  const std::string header =
      GENERATE(as<std::string>(), "\t0\t1\t2\n", "V1\tV2\tV3\n", "from\tto\tweight\n",
               "Unnamed: 0\tego\talter\tcount\n", "#id\tgene1\tgene2\tscore\n");
  CAPTURE(header);
  CHECK(edges_in(header + rows) == weighted_ring());
  CHECK(edges_in(rows, remedies_for(rows).at(0)) == weighted_ring());
}

TEST_CASE("A first column of row numbers or of times is asked about") {
  const int start = GENERATE(0, 31220);
  const int step = GENERATE(1, 20);
  const std::string text = ring_rows([=](int i, int a, int b, int) {
    return message(start + step * (step > 1 ? i / 3 : i), ',', a, ',', b);
  });
  const auto remedies = remedies_for(text);
  REQUIRE(remedies.size() == 2);
  CHECK(edges_in(text, remedies[0]) == plain_ring());
  CHECK(parse(text, remedies[1]).weighted);

  const std::string named =
      ring_rows([](int i, int a, int b, int) { return message(i, " n", a, " n", b); });
  CHECK(parse(named, remedies_for(named).at(0)).graph.edges() == 24);
}

TEST_CASE("A path or a star with weights needs no options") {
  CHECK(parse(lines(30, [](int i) { return message("0 ", i + 1, ' ', 30 - i); })).graph.edges() ==
        30);
  CHECK(parse(lines(30, [](int i) {
          return message(i + 1, ' ', i + 2, ' ', 1 + 7 * i % 30);
        })).graph.total_weight() == 465);
}

TEST_CASE("A third column of times is asked about") {
  const std::string dated = ring_rows(
      [](int i, int a, int b, int) { return message(a, ' ', b, ' ', 1700000000 + i * i % 17); });
  CHECK(edges_in(dated, remedies_for(dated).at(0)) == plain_ring());
  const std::string timed =
      ring_rows([](int i, int a, int b, int) { return message(a, ' ', b, ' ', 20 * i); });
  CHECK(edges_in(timed, remedies_for(timed).at(0)) == plain_ring());
  const std::string log =
      lines(40, [](int i) { return message(i % 3, ' ', i % 3 + 1, ' ', 20 * i); });
  CHECK(parse(log, remedies_for(log).at(0)).graph.total_weight() == 3);
}

TEST_CASE("A heading says whether numbers are weights, or else the reader asks") {
  const auto under = [](const std::string& header) {
    return header + ring_rows([](int, int a, int b, int w) { return message(a, ',', b, ',', w); });
  };
  CHECK(edges_in(under("origin,destination,trips\n")) == weighted_ring());
  CHECK(edges_in(under("# start_stop,end_stop,n\n")) == weighted_ring());
  CHECK(edges_in(under("source,target,year\n")) == plain_ring());
  CHECK(edges_in(under("source,target,line_id\n")) == plain_ring());
  const std::string unknown = under("source,target,km\n");
  const auto remedies = remedies_for(unknown);
  REQUIRE(remedies.size() == 3);
  CHECK(edges_in(unknown, remedies[0]) == weighted_ring());
  CHECK(edges_in(unknown, remedies[1]) == plain_ring());
  const NamedEdges near = edges_in(unknown, remedies[2]);
  CHECK(near.at({"0", "1"}) > near.at({"0", "5"}));
}

TEST_CASE("Counts, and the header of a pandas series, are no edge") {
  const std::string rows =
      ring_rows([](int, int a, int b, int w) { return message(a, ',', b, ',', w); });
  CHECK(edges_in("12,24\n" + rows) == weighted_ring());
  const std::string series =
      GENERATE(as<std::string>(), "source,target,0\n", "ego,alter,0\n", ",,0\n") + rows;
  CHECK(edges_in(series, remedies_for(series).at(0)) == weighted_ring());
}

TEST_CASE("A kind of edge between the ends is asked about") {
  const std::string sif = ring_rows([](int, int a, int b, int) { return message(a, " pp ", b); });
  CHECK(edges_in(sif, remedies_for(sif).at(0)) == plain_ring());
}

TEST_CASE("A header in a comment names the columns") {
  const std::string rows = ring_rows([](int i, int a, int b, int w) {
    return message(900 + i, '\t', a, '\t', b, "\tg", a, "\tg", b, "\t7\t", w);
  });
  CHECK(edges_in("#id\tnode1\tnode2\tname1\tname2\ttext_score\tcombined_score\n" + rows) ==
        weighted_ring());
  const std::string pairs = "#ID\tGene A\tGene B\tSymbol A\tSymbol B\tYear\tScore\n" + rows;
  CHECK(edges_in(pairs, remedies_for(pairs).at(0)) == weighted_ring());
  CHECK(parse(pairs, {.source = "Symbol A", .target = "symbol b"}).names[0] == "g0");
  CHECK(edges_in("# my small graph\n0 1 5\n1 2 7\n") == edges_in("0 1 5\n1 2 7\n"));
}

TEST_CASE("A first row of 0,1 is a header where the rest shows it, and otherwise a doubtful edge") {
  const std::string weighted =
      ring_rows([](int, int a, int b, int w) { return message(a, ',', b, ',', w); });
  CHECK(edges_in("0,1,2\n" + weighted) == weighted_ring());
  CHECK(edges_in("0,1\na,b\nb,c\n") == edges_in("a b\nb c\n"));
  const GraphFile file = parse("0,1\n0,2\n1,2\n");
  CHECK(file.graph.edges() == 3);
  CHECK_THAT(file.warnings.at(0), mentions("ReadOptions::header = true"));
}

TEST_CASE("NA is a missing end where it is written unlike the names") {
  const std::string text =
      GENERATE(as<std::string>(), "\"from\",\"to\"\n\"1\",\"2\"\n\"2\",NA\n\"2\",\"3\"\n",
               "from,to\n1,2\n2,NA\n2,3\n", "from,to\n1,2\n2,\n2,3\n");
  CHECK_THROWS_WITH(parse(text), mentions("line 3") && mentions("missing"));
  CHECK(edges_in(text, remedies_for(text).at(0)) == edges_in("1 2\n2 3\n"));
  CHECK(parse("\"ZA\",\"NA\"\n\"NA\",\"AO\"\n").graph.edges() == 2);
}

TEST_CASE("Among numbers, a node is the same as an integer and as a float") {
  const GraphFile file = parse("1,2.0\n2,1e+05\n100000,1.0\n");
  CHECK(file.graph.nodes() == 3);
  CHECK(file.warnings.empty());
}

TEST_CASE("NetworkX's dictionaries may hold anything") {
  const std::string text = GENERATE(
      as<std::string>(), "a b {'weight': 4, 'kind': 'x, y'}\nb c {'kind': 'z', 'weight': 2.5}\n",
      "a,b,{'weight': np.float64(4.0), 'kind': 'x'}\nb,c,{'weight': np.float32(2.5)}\n",
      "a\tb\t{'old': {'weight': 9}, 'weight': 4}\nb\tc\t{'note': \"it's 'weight': 9\", 'weight': "
      "2.5}\n",
      "Our friends\na b {'weight': 4, 'kind': 'x'}\nb c {'weight': 2.5, 'kind': 'x'}\n",
      "a b {'count': 4}\nb c {'count': 2.5}\n");
  CAPTURE(text);
  CHECK(edges_in(text) == edges_in("a b 4\nb c 2.5\n"));
  CHECK(edges_in("a b {'weight': 4, 'km': 3}\n", {.weight = "km"}) == edges_in("a b 3\n"));
  CHECK_THAT(parse("a b {'km': 3}\n").warnings.at(0), mentions("weight = \"km\""));
  CHECK_THROWS_WITH(parse("Ann Lee Bob {}\n"), mentions("quote"));
  CHECK_THROWS_WITH(parse("a b {'weight': None}\n"), mentions("None"));
}

TEST_CASE("The two sides of a two-mode list may share numbers") {
  const GraphFile file = parse("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 2\n");
  CHECK(file.graph.edge_list() == std::vector<Edge>{{0, 2}, {0, 3}, {1, 3}});
  CHECK((file.names[2] == "1" && file.names.side(1) == 0 && file.names.side(2) == 1));
  CHECK(parse("1 1\n1 2\n2 2\n", {.bipartite = true}).graph.edge_list() == file.graph.edge_list());
  const std::string ratings =
      "user,film\n" + lines(40, [](int i) { return message(i, ',', i % 7); });
  CHECK_THAT(parse(ratings).warnings.at(0), mentions("bipartite"));
}

}  // namespace
