#pragma once

// Pajek's .net: "*Vertices n" and lines of a number and a name, then sections of edges. In *Edges
// and *Arcs a line is two nodes and perhaps a weight, in *Edgeslist and *Arcslist a node and its
// neighbours, and in *Matrix a row. "*Vertices n m" says that the first m nodes are one side.

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <cheeger/detail/io/attributed_graph.hpp>
#include <cheeger/detail/io/matrix_market.hpp>

namespace cheeger::detail {

class PajekReader {
 public:
  explicit PajekReader(const ReadOptions& options) : options_(options) {}

  GraphFile read(const Context& context, std::string_view text) {
    Remarks remarks;
    for (Tokenizer row(text, {.comments = "%"}); row.next_row();) {
      context.check_cancelled();
      if (!row[0].text.starts_with('*')) {
        read_line(row);
      } else if (!start_section(row)) {
        remarks.notes.push_back(
            message("Read the first network, and nothing from line ", row.line(), " on."));
        break;
      }
    }
    require(nodes_ >= 0, "a Pajek file has a line \"*Vertices n\", and this one has none");
    require_whole_matrix();
    if (!weighted_) arcs_.weights = {};
    NodeNames names = node_names(remarks);
    if (first_side_ > 0) names.split_sides(first_side_);
    return merge_arcs(context, std::move(arcs_), std::move(names), GraphFormat::pajek, options_,
                      std::move(remarks));
  }

 private:
  /// Returns false for one that is no part of the first network.
  bool start_section(const Tokenizer& row) {
    require_whole_matrix();
    section_ = lowercase(row[0].text);
    matrix_row_ = 0;
    if (is_one_of(section_, {"*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"})) {
      if (nodes_ < 0) row.fail(shown(row[0].text), " comes before *Vertices");
      return true;
    }
    if (nodes_ >= 0) {
      if (is_one_of(section_, {"*network", "*partition", "*vector", "*permutation", "*cluster",
                               "*hierarchy"}))
        return false;
      row.fail(shown(row[0].text), " is no section of a network");
    }
    if (section_ != "*vertices") return true;
    if (row.size() < 2) row.fail("*Vertices lacks the number of nodes");
    nodes_ = read_count(row, 1, "the number of nodes");
    require_node_count(nodes_, options_);
    first_side_ = row.size() > 2 ? read_count(row, 2, "the size of the first side") : 0;
    if (first_side_ > nodes_) row.fail("the first side has more nodes than the graph");
    return true;
  }

  void read_line(const Tokenizer& row) {
    if (nodes_ < 0) return;
    if (section_ == "*matrix") return read_matrix_row(row);
    const Index node = read_node(row, 0, nodes_);
    if (section_ == "*vertices") {
      if (row.size() > 1) labels_[node] = without_entities(row[1].text);
    } else if (section_.ends_with("list")) {
      for (Index c = 1; c < row.size(); ++c) arcs_.add(node, read_node(row, c, nodes_), 1);
    } else {
      if (row.size() < 2) row.fail("an edge needs two nodes");
      const Index other = read_node(row, 1, nodes_);
      // A word after the ends starts the edge's looks, as in "c Blue".
      const bool weight = row.size() > 2 && is_numeric(row[2].text) && !options_.unweighted;
      weighted_ = weighted_ || weight;
      arcs_.add(node, other, weight ? read_entry(row, 2, node, other, options_) : 1);
    }
  }

  [[nodiscard]] Index matrix_rows() const { return first_side_ > 0 ? first_side_ : nodes_; }

  void read_matrix_row(const Tokenizer& row) {
    if (matrix_row_ == matrix_rows() || row.size() != nodes_ - first_side_) {
      row.fail("the matrix must have ", matrix_rows(), " rows of ", nodes_ - first_side_,
               " numbers");
    }
    for (Index c = 0; c < row.size(); ++c) {
      const double weight = read_entry(row, c, matrix_row_, c, options_);
      if (weight != 0) arcs_.add(matrix_row_, first_side_ + c, weight);
    }
    weighted_ = true;
    ++matrix_row_;
  }

  void require_whole_matrix() const {
    require(section_ != "*matrix" || matrix_row_ == matrix_rows(), "the matrix has ", matrix_row_,
            " of its ", matrix_rows(), " rows");
  }

  NodeNames node_names(Remarks& remarks) const {
    if (labels_.empty()) return NodeNames(nodes_);
    NodeNames names;
    for (Index node = 0; node < nodes_; ++node) {
      const auto label = labels_.find(node);
      names.push_back(label == labels_.end() ? message(node + 1) : label->second);
    }
    if (are_distinct(names)) return names;
    remarks.notes.emplace_back("The labels do not tell all nodes apart, so the numbers name them.");
    return NodeNames(nodes_);
  }

  const ReadOptions& options_;
  std::string section_;
  Index nodes_ = -1;
  Index first_side_ = 0;
  Index matrix_row_ = 0;
  std::map<Index, std::string> labels_;
  Arcs arcs_;
  bool weighted_ = false;
};

inline GraphFile read_pajek(const Context& context, std::string_view text,
                            const ReadOptions& options) {
  accept_only(options, for_weights, "Pajek");
  return PajekReader(options).read(context, text);
}

}  // namespace cheeger::detail
