// Eigenpairs of graphs, matrices and operators.

#include "call.hpp"

namespace binding {

void bind_spectra(nb::module_& module) {
  using cheeger::EigenOptions;
  module.def("laplacian_spectrum", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    const auto k = required<Index>(keywords, "k");
    return call<cheeger::SpectrumOptions>(keywords, [&](const auto& options) {
      return cheeger::laplacian_spectrum(graph, k, options);
    });
  });
  module.def("spectral_embedding", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    const auto dimensions = required<Index>(keywords, "dimensions");
    return call<cheeger::EmbeddingOptions>(keywords, [&](const auto& options) {
      return cheeger::spectral_embedding(graph, dimensions, options);
    });
  });
  module.def("spectral_ordering", [](nb::handle adjacency, const nb::kwargs& keywords) {
    const Adjacency graph(adjacency);
    return call(keywords, [&](const auto& options) {
      return cheeger::spectral_ordering(graph, options.run);
    });
  });
  module.def("eigenpairs_of_matrix", [](nb::handle symmetric, const nb::kwargs& keywords) {
    const Matrix matrix(symmetric);
    const auto k = required<Index>(keywords, "k");
    return call<EigenOptions>(keywords, [&](const auto& options) {
      return matrix.visit(
          [&](const auto& map) { return cheeger::smallest_eigenpairs(map, k, options); });
    });
  });
  module.def("eigenpairs_of_pencil",
             [](nb::handle first, nb::handle second, const nb::kwargs& keywords) {
               const Matrix stiffness(first);
               const Matrix mass(second);
               const auto k = required<Index>(keywords, "k");
               return call<EigenOptions>(keywords, [&](const auto& options) {
                 return stiffness.visit([&](const auto& left) {
                   return mass.visit([&](const auto& right) {
                     return cheeger::smallest_eigenpairs(left, right, k, options);
                   });
                 });
               });
             });
  module.def("eigenpairs_of_operator",
             [](Index size, const nb::object& function, const nb::kwargs& keywords) {
               const Callback multiply("the operator", function);
               const auto k = required<Index>(keywords, "k");
               return call<EigenOptions>(keywords, [&](const auto& options) {
                 return cheeger::smallest_eigenpairs(size, multiply, k, options);
               });
             });
}

}  // namespace binding
