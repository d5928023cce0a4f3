#pragma once

// Writers. Numbers take the fewest digits that read back exactly. As with any stream, a failed
// write shows in the stream's state.

#include <algorithm>
#include <charconv>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <cheeger/detail/graph/graph.hpp>
#include <cheeger/detail/io/node_names.hpp>

namespace cheeger {
namespace detail {

/// A node's name as a CSV field.
struct NameField {
  const NodeNames& names;
  Index node;
  bool for_spreadsheet = false;  ///< Marks with an apostrophe a name that would run as a formula.
};

/// Formats into a buffer, which is many times faster than a stream's << and ignores its locale.
class TextWriter {
 public:
  explicit TextWriter(std::ostream& out) : out_(out) {}

  template <class... Parts>
  void operator()(const Parts&... parts) {
    (put(parts), ...);
  }

  void flush() {
    out_.write(buffer_.data(), static_cast<std::streamsize>(size_));
    size_ = 0;
  }

 private:
  template <class Number>
  requires std::is_arithmetic_v<Number>
  void put(Number number) {
    constexpr std::size_t longest = 32;
    if (size_ + longest > buffer_.size()) flush();
    char* const at = &buffer_[size_];
    size_ += std::to_chars(at, at + longest, number).ptr - at;
  }

  void put(char letter) {
    if (size_ == buffer_.size()) flush();
    buffer_[size_++] = letter;
  }

  void put(std::string_view text) {
    for (const char letter : text) put(letter);
  }

  void put(const NameField& field) {
    if (field.names.numbered()) return put(field.node + 1);
    const std::string_view name = field.names.stored(field.node);
    const auto is_special = [](char c) {
      return c == ',' || c == ';' || c == '"' || c == '|' || static_cast<unsigned char>(c) < 32;
    };
    const bool quoted = name.empty() || contains(" #%", name[0]) || name.back() == ' ' ||
                        std::any_of(name.begin(), name.end(), is_special);
    if (quoted) put('"');
    if (field.for_spreadsheet && looks_like_formula(name)) put('\'');
    for (const char letter : name) {
      if (letter == '"') put('"');
      put(letter);
    }
    if (quoted) put('"');
  }

  std::ostream& out_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  std::size_t size_ = 0;
};

inline bool has_weights(const Graph& graph) {
  return graph.csr().weighted() || graph.weight_unit() != 1;
}

inline void require_names(const NodeNames& names, Index nodes) {
  require(names.size() == nodes, "there are ", names.size(), " names for ", nodes, " nodes");
}

}  // namespace detail

/// CSV with the header source,target[,weight]. A node without edges is kept as a loop of weight 0.
void write_edge_list(std::ostream& out, const Adjacency auto& adjacency, const NodeNames& names) {
  using detail::NameField;
  const Graph& graph = detail::as_graph(adjacency);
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

/// As above, with the nodes numbered from 1.
void write_edge_list(std::ostream& out, const Adjacency auto& adjacency) {
  const Graph& graph = detail::as_graph(adjacency);
  write_edge_list(out, graph, NodeNames(graph.nodes()));
}

/// The lower triangle by coordinate, as a pattern if every weight is 1.
void write_matrix_market(std::ostream& out, const Adjacency auto& adjacency) {
  const Graph& graph = detail::as_graph(adjacency);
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

/// CSV with the header node,cluster. A name that a spreadsheet would run as a formula gets an
/// apostrophe before it, which `read_labels` takes off again.
inline void write_labels(std::ostream& out, const Labels& labels, const NodeNames& names) {
  detail::require_names(names, labels.size());
  detail::TextWriter write(out);
  write("node,cluster\n");
  for (Index node = 0; node < labels.size(); ++node) {
    write(detail::NameField{names, node, true}, ',', labels[node], '\n');
  }
  write.flush();
}

/// CSV with a row for each node and a column for each labelling, which is headed by its number of
/// clusters, as in node,k2,k7. Labels count from 0, and names are as in `write_labels`.
inline void write_levels(std::ostream& out, const std::vector<Labels>& levels,
                         const NodeNames& names) {
  detail::TextWriter write(out);
  write("node");
  for (const Labels& labels : levels) {
    detail::require_names(names, labels.size());
    write(",k", labels.size() > 0 ? labels.maxCoeff() + 1 : 0);
  }
  for (Index node = 0; node < names.size(); ++node) {
    write('\n', detail::NameField{names, node, true});
    for (const Labels& labels : levels) write(',', labels[node]);
  }
  write('\n');
  write.flush();
}

/// CSV with a row for each node, under the header node,v1,v2,… Names are as in `write_labels`.
inline void write_vectors(std::ostream& out, const Eigen::Ref<const Eigen::MatrixXd>& vectors,
                          const NodeNames& names) {
  detail::require_names(names, vectors.rows());
  detail::TextWriter write(out);
  write("node");
  for (Index column = 0; column < vectors.cols(); ++column) write(",v", column + 1);
  for (Index node = 0; node < vectors.rows(); ++node) {
    write('\n', detail::NameField{names, node, true});
    for (Index column = 0; column < vectors.cols(); ++column) write(',', vectors(node, column));
  }
  write('\n');
  write.flush();
}

/// METIS's .part format: one label a line. If every name is a number, the lines follow those.
inline void write_metis_part(std::ostream& out, const Labels& labels, const NodeNames& names) {
  detail::require_names(names, labels.size());
  detail::TextWriter write(out);
  for (const Node node : detail::line_order(names)) write(labels[node], '\n');
  write.flush();
}

}  // namespace cheeger
