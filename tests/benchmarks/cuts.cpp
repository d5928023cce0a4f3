// Prints one line of figures for cuts.py. Times are in seconds, the median of five calls.
//   cuts sweep FILE        lambda_2; then conductance and time, plain and improved
//   cuts partition FILE K  edge cut, imbalance and time
//   cuts connected FILE K  the same, for connected parts
//   cuts local BLOCKS      edges, then the mean size found and the mean time of 20 queries
//   cuts small             the share of small random graphs on which sweep_cut is optimal

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <cheeger/cheeger.hpp>
#include <cheeger/io/io.hpp>

namespace {

using namespace cheeger;

template <class Call>
double median_seconds(const Call& call) {
  std::array<double, 5> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    call();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[2];
}

void time_sweeps(const Graph& graph) {
  SweepCut plain;
  SweepCut improved;
  const double plain_time = median_seconds([&] { plain = sweep_cut(graph, {.textbook = true}); });
  const double time = median_seconds([&] { improved = sweep_cut(graph); });
  std::cout << plain.lambda2 << ' ' << plain.conductance << ' ' << plain_time << ' '
            << improved.conductance << ' ' << time << '\n';
}

void time_partition(const Graph& graph, int k, bool connected) {
  Partition parts;
  const double time =
      median_seconds([&] { parts = partition(graph, k, {.connected = connected}); });
  std::cout << parts.edge_cut << ' ' << parts.imbalance << ' ' << time << '\n';
}

/// Blocks of 1,000 nodes, each node with about 18 neighbours inside its block and 2 outside.
void time_local_queries(int blocks) {
  constexpr int queries = 20;
  const Graph graph =
      planted_partition(std::vector<Index>(blocks, 1000), 0.018, 0.002 / (blocks - 1)).graph;
  double size = 0;
  double time = 0;
  for (Node seed = 0; seed < queries; ++seed) {
    LocalCluster cluster;
    time += median_seconds([&] { cluster = local_cluster(graph, {seed}); }) / queries;
    size += static_cast<double>(cluster.nodes.size()) / queries;
  }
  std::cout << graph.edges() << ' ' << size << ' ' << time << '\n';
}

void count_optimal_cuts() {
  constexpr int graphs = 1000;
  double optimal = 0;
  for (int seed = 0; seed < graphs; ++seed) {
    const Graph graph = random_graph(8 + seed % 13, 0.2 + 0.05 * (seed % 11), seed);
    optimal += sweep_cut(graph).conductance <= exact_cut(graph).conductance ? 1 : 0;
  }
  std::cout << optimal / graphs << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments, arguments + count);
  std::cout.precision(10);
  if (words.at(1) == "sweep") {
    time_sweeps(read_graph(words.at(2)).graph);
  } else if (words.at(1) == "partition" || words.at(1) == "connected") {
    time_partition(read_graph(words.at(2)).graph, std::stoi(words.at(3)),
                   words.at(1) == "connected");
  } else if (words.at(1) == "local") {
    time_local_queries(std::stoi(words.at(2)));
  } else {
    count_optimal_cuts();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
