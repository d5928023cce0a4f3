#include <sstream>
#include <string>
#include <vector>

#include "catch.hpp"
#include "reading.hpp"

namespace {
using namespace cheeger;

std::vector<int> labels_in(std::string_view text, const std::vector<std::string>& names,
                           const ReadOptions& options = {}) {
  const Labels labels = read_labels(Source::text(text), NodeNames(names), options).labels;
  return {labels.begin(), labels.end()};
}

TEST_CASE("Labels are matched by name, in any order") {
  const std::string text =
      GENERATE(as<std::string>(), "node,cluster\na,5\nb,2\nc,5\n", "c red\nb blue\na red\n",
               "Class;Age;Name\nx;3;b\ny;4;a\ny;5;c\n", "who,team\na,1.0\nb,2\nc,1\nd,3\n",
               "7\n3\n7\n", "team\nred\nblue\nred\n");
  CAPTURE(text);
  CHECK(labels_in(text, {"a", "b", "c"}) == std::vector{0, 1, 0});
}

TEST_CASE("One label a line follows the nodes' numbers") {
  CHECK(labels_in("x\ny\ny\n", {"2", "0", "1"}) == std::vector{0, 1, 0});
  std::ostringstream part;
  write_metis_part(part, Labels{{7, 8, 9}}, NodeNames({"2", "0", "1"}));
  CHECK(part.str() == "8\n9\n7\n");
}

TEST_CASE("Nodes and labels that are written as floats keep their numbers") {
  const std::vector<std::string> names{"2.0e+00", "0.0e+00", "1.0e+01"};
  CHECK(labels_in("1.0e+00\n0.0e+00\n0\n", names) == std::vector{0, 1, 0});
  CHECK(labels_in("10,a\n0,b\n2,a\n", names) == std::vector{0, 1, 0});
  CHECK(labels_in("10.0,a\n0.0,b\n2.0,a\n", {"2", "0", "10"}) == std::vector{0, 1, 0});
  CHECK(find_node(NodeNames(names), "10") == 2);
  CHECK(find_node(NodeNames(names), "3") == -1);
}

TEST_CASE("The labels are in the column that groups the nodes") {
  const std::vector<std::string> ids{"4", "3", "2", "1", "0"};
  const std::vector expected{0, 0, 1, 1, 1};
  const std::string gephi =
      "Id,Label,timeset,modularity_class\n0,A,,7\n1,B,,7\n2,C,,7\n3,D,,2\n4,E,,2\n";
  CHECK(labels_in(gephi, ids) == expected);
  CHECK(labels_in(gephi, {"E", "D", "C", "B", "A"}) == expected);
  CHECK(labels_in(",vertex,team\n0,4,x\n1,3,x\n2,2,y\n3,1,y\n4,0,y\n", ids) == expected);
  CHECK(labels_in("0,1\n0,7\n1,7\n2,7\n3,2\n4,2\n", ids) == expected);
  const std::string levels = "node,k1,k2\n0,0,0\n1,0,0\n2,0,0\n3,0,1\n4,0,1\n";
  CHECK_THROWS_WITH(labels_in(levels, ids), mentions("ReadOptions::label = \"k2\""));
  CHECK(labels_in(levels, ids, {.label = "k2"}) == expected);
}

TEST_CASE("A table of points gives its classes row by row") {
  const std::string table = "x,y,species\n1,2,a\n1,3,a\n2,3,b\n2,4,b\n3,5,a\n";
  CHECK(read_labels(Source::text(table), NodeNames(5)).labels == Labels{{0, 0, 1, 1, 0}});
}

TEST_CASE("The labels of two sides that share names read back") {
  const NodeNames names = parse("1 1\n1 2\n2 2\n", {.bipartite = true}).names;
  const Labels labels{{0, 1, 2, 0}};
  std::stringstream out;
  write_labels(out, labels, names);
  CHECK(out.str() == "node,cluster,side\n1,0,0\n2,1,0\n1,2,1\n2,0,1\n");
  CHECK(read_labels(out, names).labels == labels);
}

TEST_CASE("Missing and contradictory labels are refused") {
  CHECK_THROWS_WITH(labels_in("a,1\nB,2\n", {"a", "b"}),
                    mentions("\"b\" has no label") && mentions("\"B\""));
  CHECK_THROWS_WITH(labels_in("a,1\nb,2\na,2\n", {"a", "b"}), mentions("line 3"));
  CHECK_THROWS_WITH(labels_in("0\n1\n2\n", {"a", "b"}), mentions("3 labels for 2 nodes"));
}

TEST_CASE("Written labels hold no formula, and read back") {
  const std::vector<std::string> names{"=1+1", "'=1+1", "@x",         "-5",
                                       "+a,b", "#tag",  " a \"b\"\n", "node"};
  std::ostringstream out;
  write_labels(out, Labels{{0, 1, 2, 3, 4, 5, 6, 7}}, NodeNames(names));
  CHECK(out.str() ==
        "node,cluster\n'=1+1,0\n''=1+1,1\n'@x,2\n-5,3\n\"'+a,b\",4\n\"#tag\",5\n\" a "
        "\"\"b\"\"\n\",6\nnode,7\n");
  CHECK(labels_in(out.str(), names) == std::vector{0, 1, 2, 3, 4, 5, 6, 7});
}

}  // namespace
