#include <string>

#include "catch.hpp"
#include "reading.hpp"

namespace {
using namespace cheeger;

std::string market(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + "\n% a comment\n" + body;
}

GraphFile parse_metis(std::string_view text) { return parse(text, {.format = GraphFormat::metis}); }

TEST_CASE("Matrix Market by coordinate") {
  const GraphFile file = parse(market("coordinate pattern symmetric", "4 4 3\n1 1\n2 1\n3 2\n"));
  CHECK(file.graph.nodes() == 4);
  CHECK(file.graph.dropped_loops() == 1);
  CHECK(file.graph.edge_list() == std::vector<Edge>{{0, 1}, {1, 2}});
  CHECK(parse("%MatrixMarket MATRIX Coordinate pattern symmetric\n3 3 2\n2 1\n\n3 2")
            .graph.edge_list() == file.graph.edge_list());
  CHECK(parse(market("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1\n")).graph.total_weight() ==
        1);
  CHECK(parse(market("coordinate real general", "2 2 2\n2 1 .5\n1 2 1E0\n")).graph.total_weight() ==
        1.5);
  CHECK(parse(market("coordinate integer general", "3 3 0\n")).graph.nodes() == 3);
}

TEST_CASE("A Matrix Market array lists columns") {
  const std::vector<Edge> expected{{0, 1, 2}, {0, 2, 3}, {1, 2, 5}};
  CHECK(parse(market("array real symmetric", "3 3\n0\n2\n3\n0\n5\n0\n")).graph.edge_list() ==
        expected);
  CHECK(parse(market("array real general", "3 3\n0\n2\n3\n2\n0\n5\n3\n5\n0\n")).graph.edge_list() ==
        expected);
  CHECK_THROWS_WITH(parse(market("array real general", "2 2\n0\n-1\n1\n0\n")),
                    mentions("entry (2, 1)"));
  CHECK_THROWS_WITH(parse(market("array real general", "1 1\n0\n1\n")), mentions("line 5"));
}

TEST_CASE("Bad Matrix Market is refused") {
  const auto real = [](const std::string& body) {
    return parse(market("coordinate real symmetric", body));
  };
  CHECK_THROWS_WITH(real("3 3 3\n2 1 1\n3 2 1\n"), mentions("declares 3") && mentions("holds 2"));
  CHECK_THROWS_WITH(real("3 3 1\n2 1 1\n3 2 1\n"), mentions("declares 1"));
  CHECK_THROWS_WITH(real("3 3 1\n2 0 1\n"), mentions("line 4") && mentions("node 0"));
  CHECK_THROWS_WITH(real("3 3 1\n4 1 1\n"), mentions("node 4"));
  CHECK_THROWS_WITH(real("2 2 1\n2 1 0,5\n"), mentions("0,5"));
  CHECK_THROWS_WITH(real("2 2 1\n2 1 -3\n"), mentions("entry (2, 1)"));
  CHECK_THROWS_WITH(real("2 2 1\n2 1\n"), mentions("3 fields"));
  CHECK_THROWS_WITH(real("2 3 0\n"), mentions("square"));
  CHECK_THROWS_WITH(parse(market("coordinate complex hermitian", "1 1 0\n")), mentions("complex"));
  CHECK_THROWS_WITH(parse(market("coordinate real skew-symmetric", "1 1 0\n")), mentions("skew"));
  CHECK_THROWS_WITH(read_graph(Source::text("3 3 1\n2 1 1\n", "a.MTX")), mentions("banner"));
}

TEST_CASE("METIS in each of its formats") {
  const std::vector<Edge> path{{0, 1}, {1, 3}};
  const std::vector<Edge> weighted{{0, 1, 5}, {1, 3, 7}};
  CHECK(parse_metis("% a comment\n5 2\n2\n1 4\n\n% another\n2\n\n").graph.edge_list() == path);
  CHECK(parse_metis("5 2\n2\n1 4\n\n2\n").graph.nodes() == 5);
  CHECK(parse_metis("4 2 1\n2 5\n1 5 4 7\n\n2 7\n\n\n").graph.edge_list() == weighted);
  CHECK(parse_metis("4 2 100\n9 2\n9 1 4\n9\n9 2\n").graph.edge_list() == path);
  const GraphFile all = parse_metis("4 2 111 2\n9 1 0 2 5\n9 2 1 1 5 4 7\n9 3 0\n9 4 1 2 7\n");
  CHECK(all.graph.edge_list() == weighted);
  CHECK(all.node_weights == Eigen::Matrix<double, 4, 2>{{1, 0}, {2, 1}, {3, 0}, {4, 1}});
  CHECK(parse_metis("2 1 010\n3 2\n4 1\n").node_weights == Eigen::Vector2d(3, 4));
}

TEST_CASE("METIS is known by its extension, or by passing every check") {
  CHECK(parse("4 4\n2 4\n1 3\n2 4\n1 3\n").format == GraphFormat::metis);
  CHECK(parse("4 4\n2 4\n1 3\n2 4\n1 2\n").format == GraphFormat::edge_list);
  CHECK_THROWS_WITH(read_graph(Source::text("1 2\n2 3\n", "a.graph.gz")),
                    mentions("a.graph.gz") && mentions("ReadOptions::format"));
}

TEST_CASE("Bad METIS is refused") {
  CHECK_THROWS_WITH(parse_metis("3 2\n2\n1 3\n1\n"), mentions("node 2 lists node 3"));
  CHECK_THROWS_WITH(parse_metis("2 1 1\n2 5\n1 6\n"), mentions("another weight"));
  CHECK_THROWS_WITH(parse_metis("2 2\n2\n1\n"), mentions("2 edges"));
  CHECK_THROWS_WITH(parse_metis("9 1\n2\n1\n"), mentions("9 nodes"));
  CHECK_THROWS_WITH(parse_metis("2 1\n2\n1\n1\n"), mentions("line 4"));
  CHECK_THROWS_WITH(parse_metis("2 1\n1\n0\n"), mentions("line 3"));
  CHECK_THROWS_WITH(parse_metis("2 1 1\n2\n1\n"), mentions("edge weight"));
  CHECK_THROWS_WITH(parse_metis("2 1 2\n2\n1\n"), mentions("format"));
}

TEST_CASE("A dense table, with names or without") {
  const std::string named = GENERATE(
      as<std::string>(), ",a,b,c\na,0,2,0\nb,2,0,0.5\nc,0,0.5,0\n",
      "Who knows whom\nname;a;b;c\na;0;2;0\nb;2;0;0,5\nc;0;0,5;0\n",
      "a,b,c\n0,2,0\n2,0,0.5\n0,0.5,0\n", "a 0 2 0\nb 2 0 0.5\nc 0 0.5 0\n",
      "a b c\na 0 2 0\nb 2 0 0.5\nc 0 0.5 0\n", ",a,b,c,\na,0,2,0,\nb,0,0,0.5,\nc,0,0,0,\n");
  CAPTURE(named);
  CHECK(edges_in(named) == NamedEdges{{{"a", "b"}, 2}, {{"b", "c"}, 0.5}});
}

TEST_CASE("A dense table is told from a short edge list") {
  CHECK(edges_in("0 1 0\n1 0 1\n0 1 0\n") == edges_in("1 2\n2 3\n"));
  CHECK(edges_in(",0,1,2\n0,0,1,0\n1,1,0,1\n2,0,1,0\n") == edges_in("0 1\n1 2\n"));
  CHECK(parse("0 1 0 0 1\n1 0 1 0 0\n0 1 0 1 0\n0 0 1 0 1\n1 0 0 1 0\n").graph.edges() == 5);
  CHECK(edges_in("0 1 0\n0 0 1\n0 0 0\n") == edges_in("1 2\n2 3\n"));
  CHECK(parse("1 2 3\n2 3 1\n3 1 2\n").format == GraphFormat::edge_list);
  CHECK_THROWS_WITH(parse("1 2 3 4 5\n6 7 8 9 10\n"), mentions("read_points"));
  CHECK_THROWS_WITH(parse(",a,b,c\na,0,1,-1\nb,1,0,1\nc,-1,1,0\n"),
                    mentions("line 2") && mentions("\"c\""));
}

TEST_CASE("Other formats are refused by name") {
  CHECK_THROWS_WITH(parse("<?xml version=\"1.0\"?><graphml>\n</graphml>\n"),
                    mentions("read_graphml"));
  CHECK_THROWS_WITH(parse("<?xml version=\"1.0\"?><gexf>\n</gexf>\n"), mentions("GEXF"));
  CHECK_THROWS_WITH(parse("c a remark\np edge 2 1\ne 1 2\n"), mentions("DIMACS"));
  CHECK_THROWS_WITH(parse(std::string(257, 'a') + std::string("ustar\0", 6)),
                    mentions("tar archive"));
  CHECK_THROWS_WITH(parse("digraph G {\n a -> b\n}\n"), mentions("DOT"));
  CHECK_THROWS_WITH(parse("{\"nodes\": [], \"links\": []}\n"), mentions("JSON"));
  CHECK(parse("graph tree\ntree path\n").graph.edges() == 2);
}

TEST_CASE("An option is honoured or refused, in every format") {
  const std::string text =
      GENERATE(as<std::string>(), market("coordinate real symmetric", "3 3 2\n2 1 5\n3 2 -7\n"),
               "0 5 0\n5 0 -7\n0 -7 0\n", "1 2 5\n2 3 -7\n",
               "1 2 {'weight': 5}\n2 3 {'weight': -7}\n", "*Vertices 3\n*Edges\n1 2 5\n2 3 -7\n",
               "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ]\n"
               "edge [ source 1 target 2 weight 5 ] edge [ source 2 target 3 weight -7 ] ]");
  CAPTURE(text);
  CHECK_THROWS_WITH(parse(text), mentions("-7") && mentions("ReadOptions::negative = drop"));
  CHECK(edges_in(text, {.unweighted = true}) == edges_in("1 2\n2 3\n"));
  CHECK(edges_in(text, {.negative = Negative::drop}) == edges_in("1 2 5\n"));
  CHECK(parse(text, {.negative = Negative::drop}).graph.nodes() == 3);
  CHECK(edges_in(text, {.negative = Negative::absolute}) == edges_in("1 2 5\n2 3 7\n"));
  CHECK_THROWS_WITH(parse(text, {.standardize = true}), mentions("standardize does not apply"));
}

TEST_CASE("METIS takes no options for tables, and can lose its weights") {
  const std::string text = "3 2 1\n2 5\n1 5 3 7\n2 7\n";
  CHECK(parse(text, {.unweighted = true}).graph.edge_list() == std::vector<Edge>{{0, 1}, {1, 2}});
  CHECK_THROWS_WITH(parse(text, {.bipartite = true}), mentions("does not apply to METIS"));
  CHECK_THROWS_WITH(parse(market("coordinate pattern general", "1 1 0\n"), {.header = true}),
                    mentions("header does not apply to Matrix Market"));
}

TEST_CASE("A header cannot claim memory that its file does not back") {
  CHECK_THROWS_AS(parse(market("coordinate pattern general", "3000000000 3000000000 0\n")),
                  LimitError);
  CHECK_THROWS_AS(parse(market("coordinate pattern general", "99 99 0\n"), {.max_nodes = 50}),
                  LimitError);
  CHECK_THROWS_WITH(parse(market("coordinate pattern general", "2 2 999999999999\n")),
                    mentions("holds 0"));
  CHECK_THROWS_WITH(parse(market("array real general", "1000000 1000000\n")), mentions("holds 0"));
  CHECK_THROWS_WITH(parse_metis("1 0 10 999999999999\n1\n"), mentions("too short"));
}

}  // namespace
