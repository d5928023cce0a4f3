#include <string>

#include "catch.hpp"
#include "reading.hpp"

namespace {
using namespace cheeger;

TEST_CASE("A third column is the weight") {
  CHECK(edges_in("0 1 5\n1 2 7\n") == NamedEdges{{{"0", "1"}, 5}, {{"1", "2"}, 7}});
  CHECK(edges_in("0 1 5 1234567\n1 2 7 1234568\n") == edges_in("0 1 5\n1 2 7\n"));
  CHECK(edges_in("0 1 5\n1 2 7\n", {.unweighted = true}) == edges_in("0 1\n1 2\n"));
}

TEST_CASE("Names are opaque text, in order of first appearance") {
  const GraphFile gaps = parse("2 1\n2 1000\n");
  REQUIRE(gaps.graph.nodes() == 3);
  CHECK(gaps.names[0] == "2");
  CHECK(gaps.names[2] == "1000");
  CHECK(parse("1 2\n2 1000\n").graph.edges() == 2);
  CHECK(parse("7 007\n007 99999999999999999999\n7 123456789012\n").graph.nodes() == 4);
  CHECK(edges_in("a#1 b\nb c#2\n") == NamedEdges{{{"a#1", "b"}, 1}, {{"b", "c#2"}, 1}});
  CHECK(parse("node1 node2\nnode3 node4\n").graph.edges() == 2);
  CHECK(parse("a,b\nfrom,to\nto,a\n").graph.edges() == 3);
}

TEST_CASE("Names that were probably meant otherwise get a warning") {
  const std::string text =
      GENERATE(as<std::string>(), "Ann,b\nann.,b\n", "12,b\n1.2e1,b\n", "Zo\u00eb,b\nZoe\u0308,b\n",
               "A B,b\nA\u00a0B,b\n", "Al,b\n\uff21\uff4c,b\n");
  CHECK_THAT(parse(text).warnings.at(0), mentions("look alike"));
  CHECK_THAT(parse("a b\nb c\nc d\nd NA\n").warnings.at(0), mentions("\"NA\""));
  CHECK_THAT(parse("6 5\n0 1\n1 2\n2 3\n3 4\n4 5\n").warnings.at(0),
             mentions("ReadOptions::header"));
  CHECK_THAT(parse("from,to\na,b\nfrom,to\nb,c\n").warnings.at(0), mentions("occurs again"));
  CHECK_THAT(parse("a,b,0,5\nb,c,1,5\n").warnings.at(0), mentions("decimals"));
  CHECK(parse("1234567890123456788 1234567890123456789\n").warnings.empty());
}

TEST_CASE("Direction is ignored and repeats follow one rule") {
  CHECK(parse("0 1\n1 0\n0 1\n1 2\n").graph.total_weight() == 2);
  const GraphFile added = parse("0 1 2\n1 0 3\n");
  CHECK(added.graph.total_weight() == 5);
  CHECK(added.repeats == 1);
  const GraphFile mirrored = parse("0 1 2\n1 2 3\n1 0 2\n2 1 3\n2 2 9\n");
  CHECK(mirrored.mirrored);
  CHECK(mirrored.graph.total_weight() == 5);
  CHECK(mirrored.graph.dropped_loops() == 1);
  CHECK(parse("0 1 2\n1 0 2\n1 2 3\n").graph.total_weight() == 7);
  const GraphFile zero = parse("a b 0\nb c 1\n");
  CHECK(zero.zeros == 1);
  CHECK(zero.graph.nodes() == 3);
  CHECK(zero.graph.edges() == 1);
}

TEST_CASE("An edge list reads the same however it was saved") {
  const NamedEdges clean{{{"Ann Lee", "Zoë"}, 1.5}, {{"Bob", "Zoë"}, 2}, {{"Ann Lee", "Bob"}, 30}};
  const std::string text = GENERATE(
      as<std::string>(), "Ann Lee,Zoë,1.5\nZoë,Bob,2\nBob,Ann Lee,30",
      "\xEF\xBB\xBFSOURCE,Target,weight\r\nAnn Lee,Zoë,1.5\r\nZoë,Bob,2\r\nBob,Ann Lee,30\r\n",
      "from;to;weight\rAnn Lee;Zoë;1,5\rZoë;Bob;2\rBob;Ann Lee;30\r",
      "Ann Lee\tZoë\t1,5\n\nZoë\tBob\t2\n  \nBob\tAnn Lee\t3e1\n",
      "\"Ann Lee\" Zoë 1,5\nZoë   Bob\t2 # a remark\nBob \"Ann Lee\" 30\n",
      "Ann Lee , Zoë , 1.5\nZoë, Bob, +2\nBob, \"Ann Lee\", 30.0\n",
      "\"Ann Lee\",\"Zoë\",\"1,5\"\n\"Zoë\",\"Bob\",\"2\"\n\"Bob\",\"Ann Lee\",\"30\"\n",
      "Our friends,,\n,,\nSource,Target,Weight\nAnn Lee,Zoë,1.5\nZoë,Bob,2\nBob,Ann Lee,30\n,,\n",
      "Our friends, in 2024\nWho|Whom|Count\nAnn Lee|Zoë|1.5\nZoë|Bob|2\nBob|Ann Lee|30\n",
      "sep=;\nId;Weight;Target;Note;Source\n1;1.5;Zoë;\"a;\nb\";Ann Lee\n2;2;Bob;;Zoë\n3;30;Ann "
      "Lee;x;Bob\n",
      "# made today\n% by us\nAnn Lee,Zoë,1.5,\n# more\nZoë,Bob,2,\nBob,Ann Lee,30,\n",
      "#source,target,weight\nAnn Lee,Zoë,1.5\nZoë,Bob,2\nBob,Ann Lee,30\n",
      ",a,b,weight\n0,Ann Lee,Zoë,1.5\n1,Zoë,Bob,2\n2,Bob,Ann Lee,30\n",
      "\"from\" \"to\" \"weight\"\n\"1\" \"Ann Lee\" \"Zoë\" 1.5\n\"2\" \"Zoë\" \"Bob\" 2\n\"3\" "
      "\"Bob\" \"Ann Lee\" 30\n");
  CAPTURE(text);
  CHECK(edges_in(text) == clean);
}

TEST_CASE("A numeric edge list reads the same however it was saved") {
  const std::string text = GENERATE(
      as<std::string>(),
      "\xEF\xBB\xBF"
      "0 1\n1 2\n2 0\n",
      "# a comment\r\n0\t1\r\n\r\n1\t2\r\n2\t0", "0,1\n1,2\n#7,8\n2,0\n",
      "https://example.org/graph\n0 1\n1 2\n2 0\n", "The graph of 2024\nu v\n0 1\n1 2\n2 0\n",
      "0 1 {}\n1 2 {}\n2 0 {}\n", "0 1 1\t99\n1 2 1\t98\n2 0 1\t97\n", "  0   1 \n 1\t 2\n2 0\n");
  CAPTURE(text);
  CHECK(edges_in(text) == NamedEdges{{{"0", "1"}, 1}, {{"0", "2"}, 1}, {{"1", "2"}, 1}});
}

TEST_CASE("A separator within a title or a quoted name does not mislead") {
  CHECK(edges_in("Calls, in May\na;b;0,5\nb;c;1,5\n") == edges_in("a b 0.5\nb c 1.5\n"));
  CHECK(edges_in("from,to\nx,\"a;b\nc;d\ne;f\n\"\n") == NamedEdges{{{"a;b\nc;d\ne;f\n", "x"}, 1}});
}

TEST_CASE("NetworkX's dictionaries give weights") {
  CHECK(edges_in("a b {'weight': 2.5}\nb c {'kind': 'x y', 'weight': 4, 'z': 1}\nc a {}\n") ==
        edges_in("a b 2.5\nb c 4\nc a 1\n"));
}

TEST_CASE("Options name the columns") {
  const std::string calls = "when,caller,callee,minutes\nMay,a,b,3\nJune,b,c,4\n";
  CHECK_THROWS_WITH(parse(calls), mentions("ReadOptions::source"));
  const NamedEdges expected = edges_in("a b 3\nb c 4\n");
  CHECK(edges_in(calls, {.source = "Caller", .target = "callee", .weight = "minutes"}) == expected);
  CHECK(edges_in(calls, {.source = "2", .target = "3", .weight = "4"}) == expected);
  CHECK_THAT(parse(calls, {.source = "2", .target = "3"}).warnings.at(0),
             mentions("weight = \"minutes\""));
  CHECK_THROWS_WITH(parse(calls, {.source = "caller", .target = "who"}), mentions("\"who\""));
}

TEST_CASE("An ambiguous file is refused with the option that settles it") {
  const std::string thousands = "a;b;1,234\nb;c;5\n";
  CHECK_THROWS_WITH(parse(thousands), mentions("line 1") && mentions("ReadOptions::decimal"));
  CHECK(parse(thousands, {.decimal = ','}).graph.total_weight() == Approx(6.234));
  CHECK(parse(thousands, {.decimal = '.'}).graph.total_weight() == 1239);
  CHECK_THROWS_WITH(parse("a;b;1.234\nb;c;5\n"), mentions("ReadOptions::decimal"));
  CHECK_THROWS_WITH(parse("a;b;0,5\nb;c;1.234,5\n"),
                    mentions("line 2") && mentions("ReadOptions::decimal"));
  CHECK(parse("a;b;0,5\nb;c;1.234,5\n", {.decimal = ','}).graph.total_weight() == 1235);

  const std::string hashtags = "source,target\ncats,#dogs\n#dogs,birds\n";
  CHECK_THROWS_WITH(parse(hashtags), mentions("line 3") && mentions("ReadOptions::comments"));
  CHECK(parse(hashtags, {.comments = ""}).graph.edges() == 2);
  CHECK(parse(hashtags, {.comments = "#"}).graph.edges() == 1);

  const std::string words = "Person,Friend\nAnn,Bob\nBob,Cy\nCy,Ann\n";
  CHECK_THROWS_WITH(parse(words), mentions("ReadOptions::header"));
  CHECK(parse(words, {.header = true}).graph.nodes() == 3);
  CHECK(parse(words, {.header = false}).graph.nodes() == 5);

  CHECK_THROWS_WITH(parse("0.5,1.25\n0.75,3.5\n2.5,1\n"), mentions("read_points"));
  CHECK_THROWS_WITH(parse("Ann Lee Bob Ray\nBob Ray Cy Fox\n"), mentions("quote"));
}

TEST_CASE("A bad row is refused by its line") {
  CHECK_THROWS_WITH(parse("0 1\n2\n3 4\n5\n"), mentions("line 2"));
  CHECK_THROWS_WITH(parse("0 1\r\n1 2\r\n2 3 4\r\n"), mentions("line 3"));
  CHECK_THROWS_WITH(parse("a b\nb c 2\nc a 3\n"), mentions("line 2"));
  CHECK_THROWS_WITH(parse("0 1 abc\n1 2 3\n2 0 4\n"), mentions("line 1"));
  CHECK_THROWS_WITH(parse("source,target,weight\na,b,0,5\nb,c,1,5\n"), mentions("line 2"));
  CHECK_THROWS_WITH(parse("source,target,weight\na,b,1\nTotal,,1\n"), mentions("line 3"));
  CHECK_THROWS_WITH(parse("a,b\n\"c,d\ne,f\n"), mentions("line 2") && mentions("quote"));
  const std::string weight = GENERATE(as<std::string>(), "-1", "nan", "inf", "1e999", "", "3x");
  CHECK_THROWS_WITH(parse("a,b,1\nb,c," + weight + "\nc,a,2\n"),
                    mentions("line 2") && mentions("column 3"));
}

TEST_CASE("A file without edges is refused") {
  CHECK_THROWS_WITH(parse(""), mentions("no data"));
  CHECK_THROWS_WITH(parse("Source,Weight\na,1\nb,2\n"), mentions("two columns"));
  CHECK_THROWS_WITH(parse("0,1,1,0,a\n1,0,0,1,b\n"), mentions("5 columns"));
  CHECK_THROWS_WITH(parse("Source,Target\n"), mentions("no rows"));
  CHECK_THROWS_WITH(parse(std::string("\xFF\xFE"
                                      "a\0,\0b\0",
                                      8)),
                    mentions("UTF-8"));
}

TEST_CASE("Mirror images that differ by rounding count once") {
  for (const char* const text :
       {"0,0.3,0.001234,0\n0.30000001,0,2,0\n0.001235,2.0000002,0,1\n1e-17,0,1,0\n",
        "1,0.3,0.001234\n0.30000001,1,3\n0.001234,3,0.99999994\n",
        "a b 0.3\nb a 0.30000001\nb c 3.001234\nc b 3.001235\n"}) {
    CAPTURE(text);
    const GraphFile file = parse(text);
    CHECK(file.mirrored);
    CHECK(file.repeats == 0);
    CHECK(file.graph.total_weight() == Approx(3.3012345));
  }
  CHECK(parse("a b 1\nb a 1.01\n").graph.total_weight() == Approx(2.01));
  CHECK(parse("a b 1\nb c 1\nc a 2\n").graph.total_weight() == 4);
}

}  // namespace
