#pragma once

// GML (Himsolt, 1997): keys, each followed by a number, a string in quotes or a list in brackets.
// A graph is graph [ node [ id 1 label "a" ] edge [ source 1 target 2 weight 3 ] ].

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/attributed_graph.hpp>

namespace cheeger::detail {

/// Reads lists item by item. Only the graph, a node and an edge are entered; whatever lies deeper
/// is skipped by counting brackets, so nesting takes no stack.
class GmlScanner {
 public:
  explicit GmlScanner(std::string_view text) : text_(text) {}

  /// Calls `visit(key, value)` for each item up to the end of a list, or else of the file. Where
  /// the value is "[", `visit` must read or skip that list.
  template <class Visit>
  void for_each_item(bool in_list, const Visit& visit) {
    for (std::string_view key = next(); key != (in_list ? "]" : ""); key = next()) {
      if (key.empty()) fail("the file ends before its brackets close");
      if (contains("[]\"", key[0])) fail("expected a key, and found ", shown(key));
      const std::string_view value = next();
      if (value.empty() || value == "]") fail(shown(key), " has no value");
      visit(key, value);
    }
  }

  void skip_list() {
    for (Index depth = 1; depth > 0;) {
      const std::string_view token = next();
      if (token.empty()) fail("the file ends before its brackets close");
      depth += static_cast<int>(token == "[") - static_cast<int>(token == "]");
    }
  }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    detail::fail("line ", line_at(text_, at_), ": ", message(parts...));
  }

 private:
  /// A bracket, a word, a string with its quotes, or nothing at the end.
  std::string_view next() {
    const auto or_end = [&](std::size_t place) { return std::min(place, text_.size()); };
    for (;; at_ = or_end(text_.find_first_of("\r\n", at_))) {
      at_ = or_end(text_.find_first_not_of(" \t\r\n", at_));
      if (at_ == text_.size()) return {};
      if (text_[at_] != '#') break;
    }
    std::size_t end = at_ + 1;
    if (text_[at_] == '"') {
      end = or_end(text_.find('"', end)) + 1;
      if (end > text_.size()) fail("a quote opens here and never closes");
    } else if (!contains("[]", text_[at_])) {
      end = or_end(text_.find_first_of(" \t\r\n[]\"", end));
    }
    const std::size_t begin = std::exchange(at_, end);
    return text_.substr(begin, end - begin);
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

/// Reads the list of one node or edge.
inline void read_gml_element(GmlScanner& gml, bool is_node, AttributedGraph& graph) {
  std::vector<std::pair<std::string_view, std::string>> items;
  gml.for_each_item(true, [&](std::string_view key, std::string_view value) {
    if (value == "[") return gml.skip_list();
    items.emplace_back(key, value[0] == '"' ? without_entities(value.substr(1, value.size() - 2))
                                            : std::string(value));
  });
  const auto take = [&](std::string_view key) {
    const auto item =
        std::find_if(items.begin(), items.end(), [&](auto& held) { return held.first == key; });
    if (item == items.end()) gml.fail(is_node ? "this node" : "this edge", " has no ", key);
    std::string value = std::move(item->second);
    items.erase(item);
    return value;
  };
  if (is_node) {
    graph.add_node(take("id"));
    for (const auto& [key, value] : items) graph.set_node_attribute(key, value);
    return;
  }
  const std::string source = take("source");
  graph.add_edge(source, take("target"));
  for (const auto& [key, value] : items) {
    if (key != "key") graph.set_edge_attribute(key, value);  // NetworkX numbers parallel edges so.
  }
}

inline GraphFile read_gml(const Context& context, std::string_view text,
                          const ReadOptions& options) {
  accept_only(options, for_named_weight | for_weights, "GML");
  GmlScanner gml(text);
  AttributedGraph graph;
  Index graphs = 0;
  // NetworkX and Gephi keep a node's name under "label", and igraph under "name".
  Cells names{"label", "name"};
  gml.for_each_item(false, [&](std::string_view key, std::string_view value) {
    if (key == "Creator" && value.starts_with("\"igraph")) names = {"name", "label"};
    if (value != "[") return;
    if (key != "graph") return gml.skip_list();
    if (++graphs > 1) gml.fail("a second graph starts here; save each in a file of its own");
    gml.for_each_item(true, [&](std::string_view element, std::string_view content) {
      if (content != "[") return;
      if (element != "node" && element != "edge") return gml.skip_list();
      context.check_cancelled();
      read_gml_element(gml, element == "node", graph);
    });
  });
  require(graphs > 0, "a GML file has a list called graph, and this one has none");
  return graph.finish(context, names, GraphFormat::gml, options);
}

}  // namespace cheeger::detail
