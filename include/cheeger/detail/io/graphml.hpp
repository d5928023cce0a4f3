#pragma once

// The definitions of the calls that io/graphml.hpp declares. They are always inline, so that
// cheeger::compiled needs no pugixml.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include <pugixml.hpp>

#include <cheeger/detail/io/attributed_graph.hpp>
#include <cheeger/detail/io/formats.hpp>
#include <cheeger/detail/io/text_writer.hpp>

namespace cheeger {
namespace detail {

/// The element after `element` among those of a graph and of the graphs within its nodes. It
/// follows the tree's own links, so nesting takes no stack.
inline pugi::xml_node next_element(pugi::xml_node element, pugi::xml_node graph) {
  if (const pugi::xml_node inner = element.child("graph").first_child()) return inner;
  while (!element.next_sibling() && element.parent() != graph) element = element.parent().parent();
  return element.next_sibling();
}

/// Whether an id is only a number that the writer made up, such as 7 or igraph's n7.
inline bool is_serial_id(std::string_view id) {
  return whole_number(id.substr(id.starts_with('n') ? 1 : 0)) >= 0;
}

inline GraphFile read_graphml_document(const Context& context, std::string_view bytes,
                                       const ReadOptions& options) {
  accept_only(options, for_named_weight | for_weights, "GraphML");
  require(options.format == GraphFormat::automatic || options.format == GraphFormat::graphml,
          remedy(options, "format"), " gives another format than GraphML");
  constexpr double tree_bytes_per_byte = 8;
  require_memory(tree_bytes_per_byte * static_cast<double>(bytes.size()), "this GraphML file");
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(bytes.data(), bytes.size());
  if (!parsed)
    fail("line ", line_at(bytes, parsed.offset), ": the XML is broken: ", parsed.description());
  const pugi::xml_node root = document.child("graphml");
  const pugi::xml_node top = root.child("graph");
  require(!top.empty(), "a GraphML file has a <graph> within <graphml>, and this one has none");
  require(top.next_sibling("graph").empty(),
          "the file has several graphs; save each in a file of its own");

  AttributedGraph graph;
  std::map<std::string_view, std::string_view> attribute_of_key;
  for (const pugi::xml_node key : root.children("key")) {
    const char* const id = key.attribute("id").value();
    const char* const name = key.attribute("attr.name").as_string(id);
    attribute_of_key[id] = name;
    if (is_one_of(key.attribute("for").as_string("all"), {"edge", "all"}))
      graph.set_default(name, key.child_value("default"));
  }
  bool serial_ids = true;
  for (pugi::xml_node element = top.first_child(); !element.empty();
       element = next_element(element, top)) {
    context.check_cancelled();
    const std::string_view kind = element.name();
    const auto required = [&](const char* name) {
      const std::string_view value = element.attribute(name).value();
      if (value.empty())
        fail("line ", line_at(bytes, element.offset_debug()), ": this ", kind, " has no ", name);
      return value;
    };
    require(kind != "hyperedge", "the file has hyperedges, which a graph cannot hold");
    if (kind != "node" && kind != "edge") continue;
    if (kind == "node") {
      graph.add_node(required("id"));
      serial_ids = serial_ids && is_serial_id(required("id"));
    } else {
      graph.add_edge(required("source"), required("target"));
    }
    for (const pugi::xml_node data : element.children("data")) {
      const std::string_view key = data.attribute("key").value();
      const std::string_view name = attribute_of_key.try_emplace(key, key).first->second;
      if (kind == "node") graph.set_node_attribute(name, data.child_value());
      if (kind == "edge") graph.set_edge_attribute(name, data.child_value());
    }
  }
  return graph.finish(context, serial_ids ? Cells{"name", "label", "id"} : Cells(),
                      GraphFormat::graphml, options);
}

/// The length of the UTF-8 character that starts the text, or 0 if XML cannot hold it.
inline std::size_t xml_character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' || contains("\t\n\r", text[0]) ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > std::min<std::size_t>(4, text.size())) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) code = (code << 6) | (text[i] & 63);
  std::string canonical;
  append_utf8(canonical, code);
  const bool allowed =
      code < 0xd800 || (code >= 0xe000 && code <= 0x10ffff && code != 0xfffe && code != 0xffff);
  return allowed && text.starts_with(canonical) ? length : 0;
}

/// Spells out, as in \xE9, the bytes that no XML file can hold.
inline std::string xml_text(std::string_view name) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string text;
  while (!name.empty()) {
    const std::size_t length = xml_character_length(name);
    const auto byte = static_cast<unsigned char>(name[0]);
    text += length > 0 ? std::string(name.substr(0, length))
                       : message("\\x", digits[byte / 16], digits[byte % 16]);
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

/// pugixml's own overloads for streams link only with the standard library that built it.
struct XmlStream : pugi::xml_writer {
  std::ostream& out;

  explicit XmlStream(std::ostream& stream) : out(stream) {}

  void write(const void* bytes, std::size_t size) override {
    out.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  }
};

}  // namespace detail

inline bool is_graphml(const Source& source) { return detail::is_graphml_text(source.bytes()); }

inline GraphFile read_graphml(const Source& source, const ReadOptions& options) {
  const detail::Context context(options.run);
  return detail::naming_source(
      source, [&] { return read_graphml_document(context, source.bytes(), options); });
}

inline void write_graphml(std::ostream& out, const GraphRef& adjacency, const NodeNames& names,
                          const Labels& labels) {
  using detail::message;
  const Graph& graph = adjacency.graph();
  detail::require_names(names, graph.nodes());
  if (labels.size() > 0) detail::require_names(names, labels.size());
  const bool weighted = detail::has_weights(graph);
  // One element at a time, as a tree of them all would take far more memory than the graph.
  pugi::xml_document element;
  const auto start = [&](const char* kind,
                         std::initializer_list<std::pair<const char*, std::string>> attributes) {
    element.reset();
    pugi::xml_node node = element.append_child(kind);
    for (const auto& [name, value] : attributes) node.append_attribute(name) = value.c_str();
  };
  const auto add_data = [&](const char* key, const std::string& value) {
    pugi::xml_node data = element.first_child().append_child("data");
    data.append_attribute("key") = key;
    data.text() = value.c_str();
  };
  const auto finish = [&] {
    detail::XmlStream stream(out);
    element.first_child().print(stream, "", pugi::format_raw);
    out << '\n';
  };
  const auto declare = [&](const char* key, const char* owner, const char* type) {
    start("key", {{"id", key}, {"for", owner}, {"attr.name", key}, {"attr.type", type}});
    finish();
  };
  // The two sides of a graph may share names, which ids must not.
  const auto id = [&](Index node) {
    return (names.has_sides() ? message(names.side(node), ':') : "") +
           detail::xml_text(names[node]);
  };

  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
         "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  declare("name", "node", "string");
  if (labels.size() > 0) declare("cluster", "node", "int");
  if (names.has_sides()) declare("side", "node", "int");
  if (weighted) declare("weight", "edge", "double");
  out << "<graph edgedefault=\"undirected\">\n";
  for (Index node = 0; node < graph.nodes(); ++node) {
    start("node", {{"id", id(node)}});
    add_data("name", detail::xml_text(names[node]));
    if (labels.size() > 0) add_data("cluster", message(labels[node]));
    if (names.has_sides()) add_data("side", message(names.side(node)));
    finish();
  }
  graph.for_each_edge([&](Index from, Index to, double weight) {
    start("edge", {{"source", id(from)}, {"target", id(to)}});
    if (weighted) add_data("weight", message(weight));
    finish();
  });
  out << "</graph>\n</graphml>\n";
}

}  // namespace cheeger
