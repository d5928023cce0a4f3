// Graphs, their matrices, and the scores of sets and labellings.

#include <vector>

#include "call.hpp"

namespace binding {
namespace {

using cheeger::Graph;
using cheeger::GraphRef;
using cheeger::Labels;

template <class T>
using Column = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

nb::object graph_of_edges(Index nodes, const Column<Index>& from, const Column<Index>& to,
                          const Column<double>& weights, const nb::kwargs& keywords) {
  if (from.size() != to.size() || from.size() != weights.size()) {
    throw cheeger::InputError(message("there are ", from.size(), " sources, ", to.size(),
                                      " targets and ", weights.size(), " weights"));
  }
  return call(keywords, [&](const auto& options) {
    std::vector<cheeger::Edge> edges(from.size());
    for (std::size_t i = 0; i < edges.size(); ++i) edges[i] = {from(i), to(i), weights(i)};
    return Graph(nodes, edges, options.run);
  });
}

void bind_set_score(nb::module_& module, const char* name,
                    double (*score)(const GraphRef&, const std::vector<cheeger::Node>&)) {
  module.def(name, [score](nb::handle adjacency, nb::handle nodes) {
    const Adjacency graph(adjacency);
    const auto set = as<std::vector<cheeger::Node>>("nodes", nodes);
    return call([&] { return score(graph, set); });
  });
}

void bind_labelling_score(nb::module_& module, const char* name,
                          double (*score)(const GraphRef&, const Labels&)) {
  module.def(name, [score](nb::handle adjacency, const Labels& labels) {
    const Adjacency graph(adjacency);
    return call([&] { return score(graph, labels); });
  });
}

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::class_<Graph>(module, "Graph")
      .def_prop_ro("nodes", &Graph::nodes)
      .def_prop_ro("edges", &Graph::edges)
      .def_prop_ro("total_weight", &Graph::total_weight);
  module.def("graph_of_edges", graph_of_edges);
  module.def("graph_of_matrix", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    return call(keywords, [&](const auto& options) { return GraphRef(graph).graph(options.run); });
  });
  module.def("symmetrize", [](nb::handle directed, const nb::kwargs& keywords) {
    const Matrix matrix(directed);
    return call(keywords, [&](const auto& options) {
      return matrix.visit([&](const auto& map) { return cheeger::symmetrize(map, options.run); });
    });
  });
  module.def("connected_components", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    return call(keywords, [&](const auto& options) {
      return cheeger::connected_components(graph, options.run);
    });
  });

  module.def("degrees", [](nb::handle adjacency) {
    const Adjacency graph(adjacency);
    return call([&] { return cheeger::degrees(graph); });
  });
  module.def("adjacency_matrix", [](nb::handle adjacency) {
    const Adjacency graph(adjacency);
    return call([&] { return cheeger::adjacency_matrix(graph); });
  });
  module.def("laplacian_matrix", [](nb::handle adjacency, const nb::object& laplacian) {
    const Adjacency graph(adjacency);
    const auto kind = as<cheeger::Laplacian>("laplacian", laplacian);
    return call([&] { return cheeger::laplacian_matrix(graph, kind); });
  });

  module.def("evaluate", [](nb::handle adjacency, Labels labels, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    return call(keywords, [&](const auto& options) {
      return cheeger::evaluate(graph, std::move(labels), options.run);
    });
  });
  bind_labelling_score(module, "normalized_cut", cheeger::normalized_cut);
  bind_labelling_score(module, "modularity", cheeger::modularity);
  bind_set_score(module, "cut_size", cheeger::cut_size);
  bind_set_score(module, "volume", cheeger::volume);
  bind_set_score(module, "sparsity", cheeger::sparsity);
  bind_set_score(module, "conductance", cheeger::conductance);
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  module.def("adjusted_rand_index", cheeger::adjusted_rand_index, unlocked);
  module.def("adjusted_mutual_information", cheeger::adjusted_mutual_information, unlocked);
}

}  // namespace binding
