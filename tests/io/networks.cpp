// GML and Pajek.

#include <string>

#include "catch.hpp"
#include "reading.hpp"

namespace {
using namespace cheeger;

TEST_CASE("GML and Pajek give names and weights, as each tool writes them") {
  const std::string text = GENERATE(
      as<std::string>(),
      R"(graph [ directed 0 node [ id 0 label "Zo&#235; &amp; Al" ] node [ id 1 label "b" name "B" ]
         node [ id 2 label "c" ] edge [ source 0 target 1 weight 2.5 ] edge [ source 1 target 2 ] ])",
      R"(Creator "igraph version 1" Version 1
         # a remark [
         graph
         [ edge [ source 5 target 7 value 2.5 ] edge [ id 1 target 9 source 7 value 1 ]
           node [ id 5 name "Zoë & Al" label "x" graphics [ id 3 fill "#fff" line [ point [ ] ] ] ]
           node [ id 7 name "b" label "y" ] node [ id 9 name "c" label "z" ] ])",
      "% a remark\n*Network one\n*Vertices 3\n1 \"Zoë & Al\" 0.1 0.2 ellipse\n3 c\n2 \"b\"\n"
      "*Arcs :1 \"likes\"\n1 2 2.5 c Blue\n*Edges\n2 3 c Red\n*Partition p\n*Vertices 3\n1\n1\n2\n",
      "*vertices 3\r\n1 \"Zoë & Al\"\r\n2 b\r\n3 c\r\n*Matrix\r\n0 2.5 0\r\n2.5 0 1\r\n0 1 0\r\n");
  CAPTURE(text);
  CHECK(edges_in(text) == NamedEdges{{{"Zoë & Al", "b"}, 2.5}, {{"b", "c"}, 1}});
}

TEST_CASE("Ids name the nodes where labels are missing or repeated") {
  const GraphFile file = parse(
      R"(graph [ node [ id 4 label "a" ] node [ id 6 label "a" ] node [ id 8 ] edge [ source 4 target 6 ] ])");
  CHECK(named_edges(file.graph, file.names) == edges_in("4 6\n"));
  CHECK(file.graph.nodes() == 3);
  CHECK(edges_in("*Vertices 4\n1 a\n2 a\n*Edgeslist\n1 2 3\n") == edges_in("1 2\n1 3\n"));
}

TEST_CASE("Pajek's two-mode networks have sides") {
  const GraphFile file = parse("*Vertices 3 1\n*Matrix\n1 2\n");
  CHECK(file.graph.edge_list() == std::vector<Edge>{{0, 1}, {0, 2, 2}});
  CHECK((file.names.side(0) == 0 && file.names.side(1) == 1));
}

TEST_CASE("Bad GML and Pajek are refused") {
  CHECK_THROWS_WITH(parse("graph [\nnode [ id 1 ]\n"), mentions("line 3") && mentions("brackets"));
  CHECK_THROWS_WITH(parse("graph [ node [ label \"a\" ] ]"), mentions("no id"));
  CHECK_THROWS_WITH(parse("graph [ node [ id 1 ] node [ id 1 ] ]"), mentions("two nodes"));
  CHECK_THROWS_WITH(parse("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]"),
                    mentions("no node has the id \"2\""));
  CHECK_THROWS_WITH(parse("graph [ node [ id 1 ] edge [ source 1 target 1 weight NAN ] ]"),
                    mentions("NAN"));
  CHECK_THROWS_WITH(parse("graph [ ] graph [ ]"), mentions("second graph"));
  CHECK_THROWS_WITH(parse("*Vertices 2\n*Edges\n1 3\n"), mentions("line 3"));
  CHECK_THROWS_WITH(parse("*Vertices 2\n*Matrix\n0 1\n"), mentions("1 of its 2 rows"));
  CHECK_THROWS_AS(parse("*Vertices 3000000000\n"), LimitError);
}

TEST_CASE("Deep nesting in GML takes no stack") {
  const std::string opening = lines(200000, [](int) { return std::string("a ["); });
  CHECK(parse("graph [ node [ id 1 " + opening + std::string(200000, ']') + " ] ]").graph.nodes() ==
        1);
}

}  // namespace
