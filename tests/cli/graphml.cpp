// GraphML needs pugixml, as the command does, so its tests are built with the command's.

#include <sstream>
#include <string>
#include <vector>

#include <cheeger/io/graphml.hpp>

#include "io/reading.hpp"
#include "sandbox.hpp"

namespace {

cheeger::GraphFile parse_graphml(const std::string& keys, const std::string& elements,
                                 const cheeger::ReadOptions& options = {}) {
  const std::string text =
      "<?xml version='1.0'?>\n<graphml>" + keys + "<graph>" + elements + "</graph></graphml>";
  return read_graphml(cheeger::Source::text(text), options);
}

TEST_CASE("GraphML gives names and weights, as each tool writes them") {
  const std::string keys =
      "<key id='d0' for='node' attr.name='name'/><key id='d1' for='edge' attr.name='km'/>"
      "<key id='d2' for='edge' attr.name='weight'><default>3</default></key>";
  const auto edges = [&](const std::string& elements, const cheeger::ReadOptions& options = {}) {
    const cheeger::GraphFile file = parse_graphml(keys, elements, options);
    return named_edges(file.graph, file.names);
  };
  const std::string serial =
      "<edge source='n0' target='n1'><data key='d2'> 2.5 </data><data key='d1'>7</data></edge>"
      "<node id='n0'><data key='d0'>a&amp;b</data></node><node id='n1'><data "
      "key='d0'>c</data></node>";
  CHECK(edges(serial) == edges_in("a&b c 2.5\n"));
  CHECK(edges(serial, {.weight = "km"}) == edges_in("a&b c 7\n"));
  CHECK(edges("<node id='a'><data key='d0'>A</data><graph><node id='b'><data "
              "key='d0'>B</data></node></graph></node>"
              "<edge source='a' target='b'/>") == edges_in("a b 3\n"));
}

TEST_CASE("Bad GraphML is refused, and deep GraphML takes no stack") {
  CHECK_THROWS_WITH(parse_graphml("", "<node id='a'>"), mentions("line 2") && mentions("XML"));
  CHECK_THROWS_WITH(parse_graphml("", "<node id='a'/><edge source='a'/>"), mentions("no target"));
  CHECK_THROWS_WITH(parse_graphml("", "<hyperedge/>"), mentions("hyperedges"));
  CHECK_THROWS_WITH(parse_graphml("", "</graph><graph>"), mentions("several graphs"));
  const std::string down =
      lines(50000, [](int i) { return "<node id='" + std::to_string(i) + "'><graph>"; });
  const std::string up = lines(50000, [](int) { return std::string("</graph></node>"); });
  CHECK(parse_graphml("", down + up).graph.nodes() == 50000);
}

TEST_CASE("Written GraphML reads back, whatever the names") {
  const cheeger::Graph graph(4, {{0, 1, 0.1}, {1, 2, 3}});
  std::stringstream out;
  write_graphml(out, graph, cheeger::NodeNames({"<a> & \"b\"", "Zoë\n", "caf\xE9\x01", " "}));
  const cheeger::GraphFile file = cheeger::read_graphml(out);
  CHECK(file.graph.edge_list() == graph.edge_list());
  CHECK(std::vector{file.names[0], file.names[1], file.names[2], file.names[3]} ==
        std::vector<std::string>{"<a> & \"b\"", "Zoë\n", "caf\\xE9\\x01", " "});
}

TEST_CASE("-o FILE.graphml writes the graph with its clusters") {
  const Sandbox box;
  CHECK(box.run("cheeger cut friends.csv -o g.graphml && cheeger cut g.graphml").out ==
        friend_labels);
  CHECK_THAT(box.read("g.graphml"), mentions(R"(Hal Ray</data><data key="cluster">1</data>)"));
}

}  // namespace
