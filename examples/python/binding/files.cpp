// The readers.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cheeger/io/graphml.hpp>

#include "call.hpp"
#include "cli/gunzip.hpp"

namespace binding {
namespace {

using cheeger::NodeNames;
using cheeger::ReadOptions;
using cheeger::Source;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// A file is its path, or its name and content.
template <class Reader>
nb::object read_with(const nb::tuple& file, const nb::dict& keywords, const Reader& reader) {
  const std::string name(view_of(nb::cast<nb::bytes>(file[0])));
  std::optional<std::string_view> content;
  if (file.size() > 1) content = view_of(nb::cast<nb::bytes>(file[1]));
  return call<ReadOptions>(keywords, [&](const ReadOptions& options) {
    return reader(cli::gunzip(content ? Source::text(*content, name) : Source(name)), options);
  });
}

cheeger::GraphFile read_any_graph(const Source& source, const ReadOptions& options) {
  return is_graphml(source) || options.format == cheeger::GraphFormat::graphml
             ? read_graphml(source, options)
             : read_graph(source, options);
}

nb::list list_of(const NodeNames& names) {
  nb::list list;
  for (Index node = 0; node < names.size(); ++node) list.append(text_of(names.stored(node)));
  return list;
}

/// How many nodes are of the first kind, in a graph with two.
std::optional<Index> first_side(const NodeNames& names) {
  if (!names.has_sides()) return std::nullopt;
  Index count = 0;
  while (count < names.size() && names.side(count) == 0) ++count;
  return count;
}

}  // namespace

void bind_files(nb::module_& module) {
  nb::class_<NodeNames>(module, "NodeNames")
      .def(nb::init<const std::vector<std::string>&>())
      .def("__len__", &NodeNames::size)
      .def_prop_ro("numbered", &NodeNames::numbered)
      .def_prop_ro("first_side", first_side)
      .def("tolist",
           [](const NodeNames& names) { return names.numbered() ? nb::list() : list_of(names); });
  module.def("read_graph", [](const nb::tuple& file, const nb::kwargs& keywords) {
    return read_with(file, keywords, read_any_graph);
  });
  module.def("read_points", [](const nb::tuple& file, const nb::kwargs& keywords) {
    return read_with(file, keywords, cheeger::read_points);
  });
  module.def("read_matrix", [](const nb::tuple& file, const nb::kwargs& keywords) {
    return read_with(file, keywords, cheeger::read_matrix);
  });
  module.def("read_labels",
             [](const nb::tuple& file, const NodeNames& names, const nb::kwargs& keywords) {
               return read_with(file, keywords, [&](const Source& source, const auto& options) {
                 return read_labels(source, names, options);
               });
             });
}

}  // namespace binding
