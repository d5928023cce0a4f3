#include <cheeger/cheeger.hpp>

int main() {
  const cheeger::Graph graph = cheeger::grid_graph({300, 200});
  return cheeger::connected_components(graph, {.threads = 2}).count == 1 ? 0 : 1;
}
