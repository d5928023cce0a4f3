// Inputs that invite quadratic time, each at two sizes. Ten times the size should take about ten
// times as long, and each result should be the one beside it.

#include <cstdio>
#include <ctime>
#include <vector>

#include <cheeger/cheeger.hpp>

namespace {

using namespace cheeger;

template <class Call>
void measure(const char* name, Index size, double best, const Call& call) {
  const std::clock_t start = std::clock();
  const double result = call();
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::printf("%-44s %7td %12.9g %12.9g %8.3f\n", name, size, result, best, seconds);
}

Graph with_faint_hub(const Graph& graph, double hub_degree) {
  const Index hub = graph.nodes();
  std::vector<Edge> edges = graph.edge_list();
  for (Index node = 0; node < hub; ++node)
    edges.push_back({node, hub, hub_degree / static_cast<double>(hub)});
  return {hub + 1, edges};
}

Graph triangles(Index count) {
  std::vector<Edge> edges;
  for (Index node = 0; node < 3 * count; ++node)
    edges.push_back({node, node / 3 * 3 + (node + 1) % 3});
  return {3 * count, edges};
}

}  // namespace

int main() {
  const RunControl run{.threads = 1};
  std::printf("%-44s %7s %12s %12s %8s\n", "case", "size", "cut", "best", "CPU s");
  for (const int size : {10'000, 100'000}) {
    const Graph cycle = with_faint_hub(cycle_graph(size), 3);
    const Graph tube = with_faint_hub(torus_graph({size / 4, 4}), 5);
    const Graph apart = triangles(size);
    const Graph ring = ring_of_cliques(size, 3);
    const Graph star = star_graph(size);
    measure("minimum_cut, cycle with a faint hub", size, 2 + 3.0 / size,
            [&] { return minimum_cut(cycle, run).cut_size; });
    measure("minimum_cut, tube with a faint hub", size, 4 + 5.0 / size,
            [&] { return minimum_cut(tube, run).cut_size; });
    measure("partition, a part for each triangle", size, 0,
            [&] { return partition(apart, size, {.run = run}).edge_cut; });
    measure("partition, the same in a ring", size, size,
            [&] { return partition(ring, size, {.run = run}).edge_cut; });
    measure("recursive_bisection, star, 1,000 parts", size, 999,
            [&] { return recursive_bisection(star, 1000, {.run = run}).edge_cut; });
    measure("recursive_bisection, triangles, 1,000 parts", size, 0,
            [&] { return recursive_bisection(apart, 1000, {.run = run}).edge_cut; });
  }
}
