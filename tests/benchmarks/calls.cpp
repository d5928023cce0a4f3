// usage: calls FOLDER
// The C++ side of binding.py, and of the test that Python gives the same answers. FOLDER holds
// graph.mtx, points.npy and labels.csv. Each line of the input is a call's name and a count. The
// reply is the least seconds of that many runs, or for a count of 0 the call's answer.

#include <algorithm>
#include <chrono>
#include <exception>
#include <filesystem>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include <cheeger/io/io.hpp>
#include <cheeger/points.hpp>

namespace {

using cheeger::Index;

/// Runs a call, and prints its answer if asked.
using Call = std::function<void(bool)>;

template <class Work>
Call call(Work work) {
  return [work](bool print) {
    const auto answer = work();
    if (!print) return;
    if constexpr (std::is_arithmetic_v<decltype(answer)>) {
      std::cout << answer;
    } else {
      for (Index i = 0; i < std::ssize(answer); ++i) std::cout << answer.data()[i] << ' ';
    }
  };
}

double least_seconds(const Call& run, int repeats) {
  using Clock = std::chrono::steady_clock;
  double least = std::numeric_limits<double>::max();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto start = Clock::now();
    run(false);
    least = std::min(least, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return least;
}

void serve(const std::filesystem::path& folder) {
  using namespace cheeger;
  constexpr int k = 8;
  const SparseMatrix a = adjacency_matrix(read_graph(folder / "graph.mtx").graph);
  const Graph graph(a);
  const RowMatrix<double> x = read_points(folder / "points.npy").points;
  const NodeNames names(a.rows());
  const Labels labels = read_labels(folder / "labels.csv", names).labels;
  const Labels reversed = labels.reverse();
  std::vector<Node> set(a.rows() / k);
  std::iota(set.begin(), set.end(), 0);
  const SparseMatrix stiffness = laplacian_matrix(a, Laplacian::combinatorial);
  const SparseMatrix mass = SparseMatrix(degrees(a).asDiagonal());
  const Eigen::MatrixXd embedding = spectral_embedding(a, k).coordinates;
  const PointModel model = PointModel::from_labels(x, labels);

  const std::map<std::string, Call> calls{
      {"Graph", call([&] { return Graph(a).edges(); })},
      {"symmetrize", call([&] { return symmetrize(a).edges(); })},
      {"spectral_clustering", call([&] { return spectral_clustering(a, k).labels; })},
      {"spectral_clustering_any_k", call([&] { return spectral_clustering(a).labels; })},
      {"cluster_points", call([&] { return cluster_points(x, k).labels; })},
      {"cluster_points_any_k", call([&] { return cluster_points(x).labels; })},
      {"cluster_embedding", call([&] { return cluster_embedding(a, embedding, k).labels; })},
      {"refine_clusters", call([&] { return refine_clusters(a, labels).labels; })},
      {"label_confidence", call([&] { return label_confidence(a, labels).runner_up; })},
      {"point_confidence", call([&] { return point_confidence(x, labels).runner_up; })},
      {"predict", call([&] { return model.predict(x).labels; })},
      {"kmeans", call([&] { return kmeans(x, k).labels; })},
      {"pivoted_qr_labels", call([&] { return pivoted_qr_labels(embedding); })},
      {"laplacian_spectrum", call([&] { return laplacian_spectrum(a, k).values; })},
      {"spectral_embedding", call([&] { return spectral_embedding(a, k).eigenvalues; })},
      {"spectral_ordering", call([&] { return spectral_ordering(a); })},
      {"smallest_eigenpairs", call([&] { return smallest_eigenpairs(stiffness, k).values; })},
      {"smallest_eigenpairs_mass",
       call([&] { return smallest_eigenpairs(stiffness, mass, k).values; })},
      {"sweep_cut", call([&] { return sweep_cut(a).nodes; })},
      {"improve_cut", call([&] { return improve_cut(a, set).nodes; })},
      {"minimum_cut", call([&] { return minimum_cut(a).nodes; })},
      {"recursive_bisection", call([&] { return recursive_bisection(a, k).labels; })},
      {"local_cluster", call([&] { return local_cluster(graph, {0}).nodes; })},
      {"partition", call([&] { return partition(a, k).labels; })},
      {"nearest_neighbours", call([&] { return nearest_neighbours(x, 10).indices; })},
      {"neighbour_graph", call([&] { return neighbour_graph(x).graph.edges(); })},
      {"radius_graph", call([&] { return radius_graph(x, 0.1).edges(); })},
      {"pixel_graph", call([&] { return pixel_graph(x).edges(); })},
      {"connected_components", call([&] { return connected_components(a).labels; })},
      {"degrees", call([&] { return degrees(a); })},
      {"laplacian_matrix", call([&] { return laplacian_matrix(a).nonZeros(); })},
      {"evaluate", call([&] { return evaluate(a, labels).cuts; })},
      {"modularity", call([&] { return modularity(a, labels); })},
      {"conductance", call([&] { return conductance(a, set); })},
      {"adjusted_rand_index", call([&] { return adjusted_rand_index(labels, reversed); })},
      {"adjusted_mutual_information",
       call([&] { return adjusted_mutual_information(labels, reversed); })},
      {"read_graph", call([&] { return read_graph(folder / "graph.mtx").graph.edges(); })},
      {"read_points", call([&] { return read_points(folder / "points.npy").points.size(); })},
      {"read_labels", call([&] { return read_labels(folder / "labels.csv", names).labels; })},
  };

  std::cout << std::setprecision(std::numeric_limits<double>::max_digits10);
  std::string name;
  int repeats = 0;
  while (std::cin >> name >> repeats) {
    if (repeats == 0) {
      calls.at(name)(true);
    } else {
      std::cout << least_seconds(calls.at(name), repeats);
    }
    std::cout << std::endl;
  }
}

}  // namespace

int main(int count, char** arguments) try {
  serve(std::vector<std::string>(arguments, arguments + count).at(1));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
