// Neighbours, graphs from points and pixels, and labels for new points.

#include "call.hpp"

namespace binding {

void bind_points(nb::module_& module) {
  using cheeger::AffinityOptions;
  using cheeger::PointModel;
  module.def("nearest_neighbours", [](nb::handle table, const nb::kwargs& keywords) {
    const Points points(table);
    const int count = required<int>(keywords, "count");
    return call<cheeger::NeighbourOptions>(keywords, [&](const auto& options) {
      return cheeger::nearest_neighbours(points, count, options);
    });
  });
  module.def("neighbour_graph", [](nb::handle table, const nb::kwargs& keywords) {
    const Points points(table);
    const int count = required<int>(keywords, "count");
    return call<AffinityOptions>(keywords, [&](const auto& options) {
      return cheeger::neighbour_graph(points, count, options);
    });
  });
  module.def("radius_graph", [](nb::handle table, const nb::kwargs& keywords) {
    const Points points(table);
    const auto radius = required<double>(keywords, "radius");
    return call<AffinityOptions>(keywords, [&](const auto& options) {
      return cheeger::radius_graph(points, radius, options);
    });
  });
  module.def("gaussian_graph", [](nb::handle table, const nb::kwargs& keywords) {
    const Points points(table);
    return call<AffinityOptions>(
        keywords, [&](const auto& options) { return cheeger::gaussian_graph(points, options); });
  });
  module.def("pixel_graph",
             [](nb::handle table, Index height, Index width, const nb::kwargs& keywords) {
               const Points pixels(table);
               return call<cheeger::PixelOptions>(keywords, [&](const auto& options) {
                 return cheeger::pixel_graph(pixels, height, width, options);
               });
             });

  module.def("point_model",
             [](nb::handle table, const cheeger::Labels& labels, const nb::kwargs& keywords) {
               const Points points(table);
               return call<cheeger::PointOptions>(keywords, [&](const auto& options) {
                 return PointModel::from_labels(points, labels, options);
               });
             });
  nb::class_<PointModel>(module, "PointModel")
      .def("predict", [](const PointModel& model, nb::handle table, const nb::kwargs& keywords) {
        const Points points(table);
        return call<cheeger::PredictOptions>(
            keywords, [&](const auto& options) { return model.predict(points, options); });
      });
}

}  // namespace binding
