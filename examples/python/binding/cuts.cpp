// Two-way cuts, local clusters and balanced parts.

#include <vector>

#include "call.hpp"

namespace binding {

void bind_cuts(nb::module_& module) {
  using cheeger::CutOptions;
  using Nodes = std::vector<cheeger::Node>;
  module.def("sweep_cut", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    return call<CutOptions>(
        keywords, [&](const auto& options) { return cheeger::sweep_cut(graph, options); });
  });
  module.def("exact_cut", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    return call<CutOptions>(
        keywords, [&](const auto& options) { return cheeger::exact_cut(graph, options); });
  });
  module.def("minimum_cut", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    return call(keywords,
                [&](const auto& options) { return cheeger::minimum_cut(graph, options.run); });
  });
  module.def("improve_cut", [](nb::handle adjacency, nb::handle nodes, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    const auto set = as<Nodes>("nodes", nodes);
    return call<CutOptions>(
        keywords, [&](const auto& options) { return cheeger::improve_cut(graph, set, options); });
  });
  module.def("local_cluster",
             [](nb::handle adjacency, nb::handle nodes, const nb::kwargs& keywords) {
               const Adjacency graph(adjacency);
               const auto seeds = as<Nodes>("seeds", nodes);
               return call<cheeger::LocalOptions>(keywords, [&](const auto& options) {
                 return cheeger::local_cluster(graph, seeds, options);
               });
             });
  module.def("recursive_bisection", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    const int k = required<int>(keywords, "k");
    return call<CutOptions>(keywords, [&](const auto& options) {
      return cheeger::recursive_bisection(graph, k, options);
    });
  });
  module.def("partition", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    const int k = required<int>(keywords, "k");
    return call<cheeger::PartitionOptions>(
        keywords, [&](const auto& options) { return cheeger::partition(graph, k, options); });
  });
}

}  // namespace binding
