#pragma once

// What GML, GraphML and Pajek have in common: nodes with ids and names, and edges with attributes.

#include <array>
#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/graph_file.hpp>

namespace cheeger::detail {

class AttributedGraph {
 public:
  void add_node(std::string_view id) {
    const Index before = ids_.size();
    if (ids_.add(id) < before) fail("two nodes have the id ", shown(id));
  }

  /// Keeps an attribute of the last node, if it could be a name.
  void set_node_attribute(std::string_view attribute, std::string_view text) {
    const std::string key = lowercase(attribute);
    if (!is_one_of(key, {"name", "label", "id"})) return;
    NodeNames& names = node_attributes_[key];
    while (names.size() < ids_.size() - 1) names.push_back("");
    if (names.size() < ids_.size()) names.push_back(text);
  }

  /// The nodes may come later.
  void add_edge(std::string_view source, std::string_view target) {
    ends_.push_back(source);
    ends_.push_back(target);
  }

  /// Of the last edge.
  void set_edge_attribute(std::string_view attribute, std::string_view text) {
    Attribute& values = edge_attributes_[std::string(attribute)];
    text = trimmed(text);
    if (const auto number = plain_number(text)) {
      values.numbers.emplace_back(edges() - 1, *number);
    } else if (values.first_text.empty()) {
      values.first_text =
          message(describe(edges() - 1), ": ", shown(attribute), " is ", shown(text));
    }
  }

  /// For the edges that lack the attribute.
  void set_default(std::string_view attribute, std::string_view text) {
    if (const auto number = plain_number(trimmed(text)))
      edge_attributes_[std::string(attribute)].fallback = *number;
  }

  /// The nodes are named by the first of `name_attributes` that tells them all apart, or else by
  /// id.
  GraphFile finish(const Context& context, const Cells& name_attributes, GraphFormat format,
                   const ReadOptions& options, Remarks remarks = {}) {
    Arcs arcs = allocate_arcs(edges(), false);
    for (Index end = 0; end < ends_.size(); ++end) {
      const Node node = ids_.find(ends_.stored(end));
      if (node < 0) fail(describe(end / 2), ": no node has the id ", shown(ends_[end]));
      (end % 2 == 0 ? arcs.from : arcs.to)[end / 2] = node;
    }
    arcs.weights = weights(options, remarks);
    NodeNames names = choose_names(name_attributes, remarks);
    return merge_arcs(context, std::move(arcs), std::move(names), format, options,
                      std::move(remarks));
  }

 private:
  struct Attribute {
    std::vector<std::pair<Index, double>> numbers;  ///< By edge.
    std::optional<double> fallback;
    std::string first_text;  ///< The first value that is no number, for a message.
  };

  [[nodiscard]] Index edges() const { return ends_.size() / 2; }

  [[nodiscard]] std::string describe(Index edge) const {
    return message("the edge from ", shown(ends_[2 * edge]), " to ", shown(ends_[2 * edge + 1]));
  }

  Buffer<double> weights(const ReadOptions& options, Remarks& remarks) const {
    Cells all;
    Cells numeric;
    for (const auto& [name, values] : edge_attributes_) {
      all.push_back(name);
      if (values.first_text.empty()) numeric.push_back(name);
    }
    const std::string chosen = choose_weight_attribute(all, numeric, options, remarks);
    if (chosen.empty()) return {};
    const Attribute& values = edge_attributes_.at(chosen);
    require(values.first_text.empty(), values.first_text, ", which is not a finite number; use ",
            remedy(options, "unweighted", "true"), " to read no weights");
    Buffer<double> weights(edges(), values.fallback.value_or(1));
    for (const auto& [edge, weight] : values.numbers) weights[edge] = weight;
    for (Index edge = 0; edge < edges() && refuses_negative(options); ++edge) {
      if (weights[edge] < 0)
        fail(describe(edge), " weighs ", weights[edge], negative_remedy(options));
    }
    if (const Index lacking = edges() - std::ssize(values.numbers);
        lacking > 0 && !values.fallback) {
      remarks.notes.push_back(
          message("The weight is 1 where it is missing, in ", lacking, " of ", edges(), " edges."));
    }
    return weights;
  }

  NodeNames choose_names(const Cells& attributes, Remarks& remarks) {
    for (const std::string& attribute : attributes) {
      const auto found = node_attributes_.find(attribute);
      if (found == node_attributes_.end()) continue;
      if (found->second.size() == ids_.size() && are_distinct(found->second))
        return std::move(found->second);
      remarks.notes.push_back("The attribute " + shown(attribute) +
                              " does not tell all nodes apart, so it does not name them.");
    }
    return ids_.release();
  }

  NameIndex ids_;
  NodeNames ends_;  ///< Two ids for each edge.
  std::map<std::string, NodeNames> node_attributes_;
  std::map<std::string, Attribute> edge_attributes_;
};

inline void append_utf8(std::string& text, std::uint32_t code) {
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const std::uint32_t lead = following == 0 ? 0 : 0xff80U >> following;
  text += static_cast<char>(lead | (code >> (6 * following)));
  for (int i = following - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | ((code >> (6 * i)) & 63));
}

/// GML and Pajek write quotes and other awkward characters as HTML does: &quot; or &#233;.
inline std::string without_entities(std::string_view text) {
  constexpr std::size_t longest = 10;
  constexpr std::array<std::pair<std::string_view, char>, 5> named{
      {{"amp", '&'}, {"quot", '"'}, {"lt", '<'}, {"gt", '>'}, {"apos", '\''}}};
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t length =
        text[i] == '&' ? text.substr(i + 1, longest).find(';') : std::string_view::npos;
    const std::string_view entity =
        length == std::string_view::npos ? "" : text.substr(i + 1, length);
    std::uint32_t code = 0;
    for (const auto& [name, letter] : named)
      code = entity == name ? static_cast<unsigned char>(letter) : code;
    if (entity.starts_with('#')) {
      const bool hex = entity.starts_with("#x");
      std::from_chars(entity.data() + (hex ? 2 : 1), entity.data() + entity.size(), code,
                      hex ? 16 : 10);
    }
    if (code == 0 || code > 0x10ffff) {
      plain += text[i];
    } else {
      append_utf8(plain, code);
      i += length + 1;
    }
  }
  return plain;
}

}  // namespace cheeger::detail
