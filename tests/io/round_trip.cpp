#include <atomic>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <cheeger/cheeger.hpp>
#include <cheeger/detail/core/random.hpp>
#include <cheeger/detail/io/name_index.hpp>

#include "catch.hpp"
#include "properties.hpp"
#include "reading.hpp"

namespace {
using namespace cheeger;

/// Distinct names, made of whatever could confuse a reader.
NodeNames awkward_names(Index count, std::uint64_t seed) {
  const std::vector<std::string> parts{
      "a", "1", "0", ",", ";", "\"", " ",      "\t",     "\n",   "\r",      "#",       "%",
      "=", "'", "é", ".", "|", "-",  "source", "target", "node", "cluster", "graph [", "{"};
  detail::Random random(seed);
  detail::NameIndex names;
  while (names.size() < count) {
    std::string name;
    for (Index i = random.below(4); i >= 0; --i) name += parts[random.below(std::ssize(parts))];
    names.add(name);
  }
  return names.release();
}

TEST_CASE("Writing and reading back gives the same graph", "[property]") {
  for (int seed = 0; seed < property_cases(400); ++seed) {
    CAPTURE(seed);
    const Graph graph = awkward_graph(seed, 30);
    std::stringstream market;
    write_matrix_market(market, graph);
    const Graph from_market = read_graph(market).graph;
    REQUIRE((from_market.nodes() == graph.nodes() && from_market.edge_list() == graph.edge_list()));

    const NodeNames names =
        seed % 4 == 0 ? NodeNames(graph.nodes()) : awkward_names(graph.nodes(), seed);
    std::stringstream list;
    write_edge_list(list, graph, names);
    CAPTURE(list.str());
    const GraphFile file = read_graph(list);
    REQUIRE((file.graph.nodes() == graph.nodes() &&
             named_edges(file.graph, file.names) == named_edges(graph, names)));

    Labels labels(graph.nodes());
    for (int node = 0; node < labels.size(); ++node) labels[node] = node % 3;
    std::stringstream table;
    write_labels(table, labels, names);
    REQUIRE(read_labels(table, names).labels == labels);
  }
}

TEST_CASE("A file of many pieces reads the same at any thread count") {
  const Graph graph = random_graph(20000, 0.0004, 1);
  const NodeNames names = GENERATE(NodeNames(20000), awkward_names(20000, 1));
  std::ostringstream out;
  write_edge_list(out, graph, names);
  const GraphFile one = parse(out.str(), {.run = {.threads = 1}});
  const GraphFile five = parse(out.str(), {.run = {.threads = 5}});
  CHECK((one.graph.edge_list() == five.graph.edge_list()));
  CHECK((named_edges(five.graph, five.names) == named_edges(graph, names)));
}

TEST_CASE("METIS and points survive being cut into pieces") {
  const Graph graph = random_graph(30000, 0.0002, 2);
  std::string metis = detail::message(graph.nodes(), ' ', graph.edges(), "\r\n");
  std::string points;
  for (Index node = 0; node < graph.nodes(); ++node) {
    for (const Node neighbour : graph.neighbours(node))
      metis += detail::message(neighbour + 1, ' ');
    metis += node % 7 == 0 ? "\r\n% a comment\r\n" : "\r\n";
    points +=
        detail::message("point ", node, ',', node, ".5,", -node, node % 7 == 0 ? "\n\n" : "\n");
  }
  CHECK((parse(metis, {.format = GraphFormat::metis}).graph.edge_list() == graph.edge_list()));
  const PointFile file = read_points(Source::text(points));
  REQUIRE(file.points.rows() == 30000);
  CHECK(file.points.col(0).isApprox(Eigen::VectorXd::LinSpaced(30000, 0.5, 29999.5)));
  CHECK(file.names[29999] == "point 29999");
}

TEST_CASE("The first bad line of a long file is named, and reading can be cancelled") {
  std::string text;
  for (int line = 1; line <= 100000; ++line) {
    text += detail::message(line, ' ', line + 1, line % 40000 == 0 ? " 1\r\n" : "\r\n");
  }
  CHECK_THROWS_WITH(parse(text, {.run = {.threads = 3}}), mentions("line 40000:"));
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(parse(text, {.run = {.cancel = &cancel}}), Cancelled);
}

TEST_CASE("A stream with exceptions on is read to its end") {
  std::istringstream stream("a,b\nb,c\n");
  stream.exceptions(std::ios::failbit | std::ios::badbit | std::ios::eofbit);
  CHECK(read_graph(stream).graph.edges() == 2);
}

TEST_CASE("Reading from a path") {
  const auto folder = std::filesystem::temp_directory_path();
  const auto path = folder / detail::message("cheeger-", std::random_device()(), ".csv");
  CHECK_THROWS_WITH(read_graph(path), mentions("no such file"));
  CHECK_THROWS_WITH(read_graph(folder), mentions("folder"));
  std::ofstream(path) << "a,b\nb,c\n";
  CHECK(read_graph(path.string()).graph.edges() == 2);
  std::filesystem::remove(path);
}

}  // namespace
