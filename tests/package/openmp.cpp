#include <cheeger/io/io.hpp>
#include <cheeger/points.hpp>

/// It shares inline functions with main.cpp, which is built without OpenMP.
cheeger::Index components_of_a_path() {
  return cheeger::connected_components(cheeger::path_graph(100'000)).count;
}
