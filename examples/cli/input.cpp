// Reads the inputs, and says what was in them.

#include <array>
#include <filesystem>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <cheeger/io/graphml.hpp>

#include "gunzip.hpp"
#include "job.hpp"

namespace cli {
namespace {

cheeger::Source open_input(const std::string& path) {
  return gunzip(path == "-" ? cheeger::Source(std::cin, "standard input") : cheeger::Source(path));
}

/// The options for a second file, to which none of the command line's apply.
cheeger::ReadOptions plain_options(const Job& job, const std::string& label_option) {
  return {.run = job.request.run,
          .word_remedy = [=](const std::vector<cheeger::Setting>& settings) {
            const cheeger::Setting& first = settings.front();
            return first.member == "label" ? as_options({{label_option, first.value}})
                                           : "plain CSV with its names in quotes";
          }};
}

cheeger::ReadOptions given_options(const Request& request) {
  cheeger::ReadOptions options = request.read;
  options.keep_sparse = true;
  options.run = request.run;
  options.word_remedy = as_options;
  return options;
}

void pass_on(Job& job, const cheeger::Remarks& remarks) {
  for (const std::string& note : remarks.notes) job.say(printable(note));
  job.warnings.insert(job.warnings.end(), remarks.warnings.begin(), remarks.warnings.end());
}

void describe_merging(Job& job, const cheeger::GraphFile& file) {
  if (file.mirrored && file.format != cheeger::GraphFormat::metis &&
      file.format != cheeger::GraphFormat::adjacency_table) {
    job.say("Every edge was listed both ways, and counts once.");
  }
  if (file.repeats > 0) {
    job.say("Merged ", counted(file.repeats, "repeated or reversed edge"),
            file.weighted ? ", adding the weights." : ".");
  }
  const Index loops = file.graph.dropped_loops();
  if (loops > 0) job.say("Dropped ", counted(loops, "self-loop"), ".");
  if (file.zeros > 0) job.say("Dropped ", counted(file.zeros, "edge"), " of weight 0.");
}

void describe_sides(Job& job, const cheeger::NodeNames& names) {
  if (!names.has_sides()) return;
  std::array<Index, 2> sizes{};
  for (Index node = 0; node < names.size(); ++node) ++sizes.at(names.side(node));
  job.say("The nodes are of two kinds: ", grouped(sizes[0]), " on side 0 and ", grouped(sizes[1]),
          " on side 1.");
  job.report["sides"] = sizes;
}

void read_graph_input(Job& job, const cheeger::Source& source,
                      const cheeger::ReadOptions& options) {
  cheeger::GraphFile file = is_graphml(source) || options.format == cheeger::GraphFormat::graphml
                                ? read_graphml(source, options)
                                : read_graph(source, options);
  const cheeger::Graph& graph = file.graph;
  constexpr std::array formats{"",    "edge list", "Matrix Market", "METIS", "adjacency table",
                               "GML", "Pajek",     "GraphML"};
  const char* const format = formats.at(static_cast<std::size_t>(file.format));
  const bool distances = options.distances == true;
  const Index pairs = file.distances.points.size() > 0 ? graph.nodes() * (graph.nodes() - 1) / 2
                                                       : file.distances.sparse.nonZeros() / 2;
  job.say("Read ", printable(source.name()), " (", format, "): ", counted(graph.nodes(), "node"),
          " and ", distances ? counted(pairs, "distance") : counted(graph.edges(), "edge"),
          file.weighted && !distances ? " of total weight " + rounded(graph.total_weight()) : "",
          ".");
  pass_on(job, file);
  if (distances && job.request.command != "cluster")
    job.say("Joined each node to its nearest, in a graph of ", counted(graph.edges(), "edge"), ".");
  describe_sides(job, file.names);
  describe_merging(job, file);
  job.report.update({{"format", format},
                     {"nodes", graph.nodes()},
                     {"edges", graph.edges()},
                     {"total_weight", graph.total_weight()},
                     {"weighted", file.weighted},
                     {"entries", file.entries},
                     {"listed_both_ways", file.mirrored},
                     {"merged_repeats", file.repeats},
                     {"dropped_loops", graph.dropped_loops()},
                     {"dropped_zeros", file.zeros}});
  job.graph = std::move(file.graph);
  job.names = std::move(file.names);
  job.node_weights = std::move(file.node_weights);
  job.point_file.points.swap(file.distances.points);
  job.point_file.sparse.swap(file.distances.sparse);
}

void describe_points(Job& job, const cheeger::Source& source, const cheeger::PointFile& file) {
  job.say("Read ", printable(source.name()), ": ", counted(file.names.size(), "point"), " in ",
          counted(file.table().cols(), "dimension"), ".");
  pass_on(job, file);
}

void read_point_input(Job& job, const cheeger::Source& source,
                      const cheeger::ReadOptions& options) {
  const cheeger::PointFile& file = job.point_file = cheeger::read_points(source, options);
  describe_points(job, source, file);
  if (job.metric == cheeger::Metric::automatic && file.table().is_mostly_zeros())
    job.say("The rows are mostly zeros, so they are compared by cosine; --metric changes that.");
  job.report.update({{"nodes", file.names.size()}, {"dimensions", file.table().cols()}});
  job.names = file.names;
}

cheeger::MatrixFile read_matrix_file(Job& job, const cheeger::Source& source,
                                     const cheeger::ReadOptions& options) {
  cheeger::MatrixFile file = read_matrix(source, options);
  job.say("Read ", printable(source.name()), ": a symmetric matrix of ",
          counted(file.matrix.rows(), "row"), " and ", counted(file.matrix.nonZeros(), "nonzero"),
          ".");
  pass_on(job, file);
  return file;
}

void read_matrix_input(Job& job, const cheeger::Source& source,
                       const cheeger::ReadOptions& options) {
  cheeger::MatrixFile file = read_matrix_file(job, source, options);
  job.report.update({{"nodes", file.matrix.rows()}, {"entries", file.matrix.nonZeros()}});
  job.matrix.swap(file.matrix);
  job.names = std::move(file.names);
  if (job.request.mass.empty()) return;
  cheeger::MatrixFile mass =
      read_matrix_file(job, open_input(job.request.mass), plain_options(job, ""));
  const bool comparable =
      !mass.names.numbered() && !job.names.numbered() && mass.names.size() == job.names.size();
  for (Index row = 0; comparable && row < job.names.size(); ++row) {
    if (mass.names[row] == job.names[row]) continue;
    throw cheeger::InputError(message("row ", row + 1, " is \"", job.names[row],
                                      "\" in the matrix and \"", mass.names[row],
                                      "\" in the mass matrix"));
  }
  job.mass.swap(mass.matrix);
}

}  // namespace

void read_input(Job& job) {
  using cheeger::Metric;
  const Request& request = job.request;
  job.metric = request.read.distances == true  ? Metric::precomputed
               : request.metric == "cosine"    ? Metric::cosine
               : request.metric == "euclidean" ? Metric::euclidean
                                               : Metric::automatic;
  const cheeger::Source source = open_input(request.file);
  job.title = std::filesystem::path(source.name()).filename().string();
  job.report["file"] = request.file;
  (request.points   ? read_point_input
   : request.matrix ? read_matrix_input
                    : read_graph_input)(job, source, given_options(request));
}

cheeger::PointFile read_new_point_file(Job& job) {
  const cheeger::Source source = open_input(job.request.new_points);
  cheeger::PointFile file = read_new_points(source, job.point_file, given_options(job.request));
  describe_points(job, source, file);
  return file;
}

cheeger::LabelFile read_label_file(Job& job, const std::string& path, const std::string& column,
                                   const std::string& option) {
  cheeger::ReadOptions options = plain_options(job, option);
  options.label = column;
  cheeger::LabelFile file = read_labels(open_input(path), job.names, options);
  pass_on(job, file);
  return file;
}

void join_points(Job& job) {
  const Request& request = job.request;
  cheeger::AffinityOptions options{.run = request.run};
  options.metric = job.metric;
  if (job.point_file.table().is_mostly_zeros()) options.recall = 0.5;  // As for clusters.
  constexpr int usual_neighbours = 10;
  job.graph = cheeger::neighbour_graph(job.point_file.table(),
                                       request.neighbours.value_or(usual_neighbours), options)
                  .graph;
  if (job.report.contains("edges")) return;  // `cluster` has described a graph of its own.
  job.say("Joined each point to its nearest neighbours, in a graph of ",
          counted(job.graph.edges(), "edge"), ".");
  job.report["edges"] = job.graph.edges();
}

}  // namespace cli
