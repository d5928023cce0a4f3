#pragma once

// The definitions of the calls that io/source.hpp, io/read.hpp and io/write.hpp declare.

#include <cmath>
#include <filesystem>
#include <fstream>
#include <ios>
#include <system_error>
#include <vector>

#include <cheeger/detail/io/any_graph.hpp>
#include <cheeger/detail/io/read_labels.hpp>
#include <cheeger/detail/io/read_matrix.hpp>
#include <cheeger/detail/io/read_points.hpp>
#include <cheeger/detail/io/text_writer.hpp>
#include <cheeger/io/read.hpp>
#include <cheeger/io/write.hpp>

namespace cheeger {

CHEEGER_API void Source::load(const std::filesystem::path& path) {
  name_ = path.string();
  std::error_code error;
  detail::require(std::filesystem::exists(path, error), name_, ": there is no such file");
  detail::require(!std::filesystem::is_directory(path, error), name_, ": this is a folder");
  std::ifstream stream(path, std::ios::binary);
  detail::require(stream.is_open(), name_, ": the file cannot be opened");
  const auto size = std::filesystem::file_size(path, error);
  load(stream, error ? 0 : size);
}

CHEEGER_API void Source::load(std::istream& stream, std::size_t expected_size) {
  const char* const colon = name_.empty() ? "" : ": ";
  detail::require(!stream.fail(), name_, colon, "the stream cannot be read");
  std::size_t size = 0;
  for (std::size_t capacity = expected_size + 4096; size == owned_.size(); capacity *= 2) {
    detail::require_memory(static_cast<double>(capacity + size), "reading this file");
    owned_.resize(capacity);
    // Through the buffer, as `read` counts the end as a failure, which the stream may throw.
    try {
      size += stream.rdbuf()->sgetn(&owned_[size], static_cast<std::streamsize>(capacity - size));
    } catch (const std::ios::failure& error) {
      detail::fail(name_, colon, "reading failed: ", error.code().message());
    }
  }
  owned_.resize(size);
}

CHEEGER_API GraphFile read_graph(const Source& source, const ReadOptions& options) {
  const detail::Context context(options.run);
  return detail::naming_source(source, [&] { return read_any_graph(context, source, options); });
}

CHEEGER_API PointFile read_points(const Source& source, const ReadOptions& options) {
  const detail::Context context(options.run);
  return detail::naming_source(source,
                               [&] { return read_any_points(context, source, nullptr, options); });
}

CHEEGER_API PointFile read_new_points(const Source& source, const PointFile& known,
                                      const ReadOptions& options) {
  const detail::Context context(options.run);
  ReadOptions alike = options;
  alike.standardize = known.means.size() > 0;
  return detail::naming_source(source,
                               [&] { return read_any_points(context, source, &known, alike); });
}

CHEEGER_API MatrixFile read_matrix(const Source& source, const ReadOptions& options) {
  const detail::Context context(options.run);
  return detail::naming_source(source, [&] { return read_any_matrix(context, source, options); });
}

CHEEGER_API LabelFile read_labels(const Source& source, const NodeNames& names,
                                  const ReadOptions& options) {
  return detail::naming_source(source,
                               [&] { return detail::read_any_labels(source, names, options); });
}

CHEEGER_API Node find_node(const NodeNames& names, std::string_view name) {
  const Index value = detail::whole_value(name);
  if (names.numbered())
    return value >= 1 && value <= names.size() ? static_cast<Node>(value - 1) : -1;
  Node same_number = -1;
  for (Node node = 0; node < names.size(); ++node) {
    if (names.stored(node) == name) return node;
    if (same_number < 0 && value >= 0 && detail::whole_value(names.stored(node)) == value)
      same_number = node;
  }
  return same_number;
}

CHEEGER_API void write_edge_list(std::ostream& out, const GraphRef& adjacency,
                                 const NodeNames& names) {
  using detail::NameField;
  const Graph& graph = adjacency.graph();
  detail::require_names(names, graph.nodes());
  std::vector<Index> isolated;
  for (Index node = 0; node < graph.nodes(); ++node) {
    if (graph.neighbours(node).empty()) isolated.push_back(node);
  }
  const bool weighted = detail::has_weights(graph) || !isolated.empty();
  detail::TextWriter write(out);
  write(weighted ? "source,target,weight\n" : "source,target\n");
  const auto write_row = [&](Index from, Index to, double weight) {
    write(NameField{names, from}, ',', NameField{names, to});
    if (weighted) write(',', weight);
    write('\n');
  };
  graph.for_each_edge(write_row);
  for (const Index node : isolated) write_row(node, node, 0);
  write.flush();
}

CHEEGER_API void write_edge_list(std::ostream& out, const GraphRef& adjacency) {
  const Graph& graph = adjacency.graph();
  write_edge_list(out, graph, NodeNames(graph.nodes()));
}

CHEEGER_API void write_matrix_market(std::ostream& out, const GraphRef& adjacency) {
  const Graph& graph = adjacency.graph();
  const bool weighted = detail::has_weights(graph);
  detail::TextWriter write(out);
  write("%%MatrixMarket matrix coordinate ", weighted ? "real" : "pattern", " symmetric\n");
  write(graph.nodes(), ' ', graph.nodes(), ' ', graph.edges(), '\n');
  graph.for_each_edge([&](Index from, Index to, double weight) {
    write(to + 1, ' ', from + 1);
    if (weighted) write(' ', weight);
    write('\n');
  });
  write.flush();
}

CHEEGER_API void write_labels(std::ostream& out, const Labels& labels, const NodeNames& names) {
  detail::require_names(names, labels.size());
  detail::TextWriter write(out);
  write("node,cluster", detail::header_end(names));
  for (Index node = 0; node < labels.size(); ++node) {
    write(detail::NameField{names, node, true}, ',', labels[node], detail::row_end(names, node));
  }
  write.flush();
}

CHEEGER_API void write_columns(std::ostream& out, const std::vector<NodeColumn>& columns,
                               const NodeNames& names) {
  using detail::NameField;
  std::vector<NodeNames> words;
  for (const NodeColumn& column : columns) {
    detail::require_names(names, column.values.size());
    words.emplace_back(column.words);
  }
  detail::TextWriter write(out);
  write("node");
  for (const NodeColumn& column : columns)
    write(',', NameField{NodeNames(std::vector{column.heading}), 0, true});
  write(detail::header_end(names));
  for (Index node = 0; node < names.size(); ++node) {
    write(NameField{names, node, true});
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const double value = columns[c].values[node];
      constexpr double largest_whole = 0x1p53;
      if (!(std::abs(value) < largest_whole) || value != std::floor(value)) {
        write(',', value);
      } else if (const auto whole = static_cast<Index>(value);
                 whole >= 0 && whole < words[c].size()) {
        write(',', NameField{words[c], whole, true});
      } else {
        write(',', whole);
      }
    }
    write(detail::row_end(names, node));
  }
  write.flush();
}

CHEEGER_API void write_levels(std::ostream& out, const std::vector<Labels>& levels,
                              const NodeNames& names) {
  detail::TextWriter write(out);
  write("node");
  for (const Labels& labels : levels) {
    detail::require_names(names, labels.size());
    write(",k", labels.size() > 0 ? labels.maxCoeff() + 1 : 0);
  }
  write(detail::header_end(names));
  for (Index node = 0; node < names.size(); ++node) {
    write(detail::NameField{names, node, true});
    for (const Labels& labels : levels) write(',', labels[node]);
    write(detail::row_end(names, node));
  }
  write.flush();
}

CHEEGER_API void write_vectors(std::ostream& out, const Eigen::Ref<const Eigen::MatrixXd>& vectors,
                               const NodeNames& names) {
  detail::require_names(names, vectors.rows());
  detail::TextWriter write(out);
  write("node");
  for (Index column = 0; column < vectors.cols(); ++column) write(",v", column + 1);
  write(detail::header_end(names));
  for (Index node = 0; node < vectors.rows(); ++node) {
    write(detail::NameField{names, node, true});
    for (Index column = 0; column < vectors.cols(); ++column) write(',', vectors(node, column));
    write(detail::row_end(names, node));
  }
  write.flush();
}

CHEEGER_API void write_metis_part(std::ostream& out, const Labels& labels, const NodeNames& names) {
  detail::require_names(names, labels.size());
  detail::TextWriter write(out);
  for (const Node node : detail::line_order(names)) write(labels[node], '\n');
  write.flush();
}

}  // namespace cheeger
