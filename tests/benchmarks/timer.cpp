// usage: timer cluster|spectrum|reference|sweep MATRIX K THREADS
//        timer planted NODES K EDGES
//        timer bandwidth
// Times a process's first call, from an Eigen matrix in memory. Prints the seconds, the peak MiB
// and then the labels or eigenvalues. speed.py writes MATRIX. With K = 0, `cluster` chooses k.

#include <chrono>
#include <exception>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include <cheeger/cheeger.hpp>
#include <cheeger/detail/eigen/pencil_operator.hpp>
#include <cheeger/detail/eigen/vector_algebra.hpp>
#include <cheeger/detail/graph/generators.hpp>

namespace {

using cheeger::Index;
namespace detail = cheeger::detail;

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Prints the time and peak memory of `work`, and then the vector that it returns.
template <class Work>
void report(const Work& work) {
  std::ofstream("/proc/self/clear_refs") << "5";
  decltype(work()) answer;
  const double seconds = seconds_of([&] { answer = work(); });
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  std::cout << std::setprecision(15) << seconds << ' ' << std::stod(word) / 1024 << '\n';
  for (const auto value : answer) std::cout << value << '\n';
}

template <class T>
void read_into(std::istream& file, T* values, Index count) {
  file.read(reinterpret_cast<char*>(values), count * Index{sizeof(T)});
}

void time_job(const std::string& job, const auto& matrix, int k, const cheeger::RunControl& run) {
  if (job == "cluster" && k == 0) {
    report([&] { return cheeger::spectral_clustering(matrix, {}, {.run = run}).labels; });
  } else if (job == "cluster") {
    report([&] { return cheeger::spectral_clustering(matrix, k, {.run = run}).labels; });
  } else if (job == "sweep") {
    report([&] {
      return Eigen::Vector2d(0, cheeger::sweep_cut(matrix, {.textbook = true, .run = run}).lambda2);
    });
  } else {
    const double tolerance = job == "reference" ? 1e-9 : cheeger::SpectrumOptions{}.tolerance;
    report([&] {
      return cheeger::laplacian_spectrum(matrix, k, {.tolerance = tolerance, .run = run}).values;
    });
  }
}

/// The file holds n and the entries' count, then compressed rows; or n, −1 and a dense matrix.
void time_file(const std::string& job, const std::string& path, int k, int threads) {
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  Index n = 0;
  Index entries = 0;
  read_into(file, &n, 1);
  read_into(file, &entries, 1);
  if (entries < 0) {
    Eigen::MatrixXd dense(n, n);
    read_into(file, dense.data(), n * n);
    return time_job(job, dense, k, {.threads = threads});
  }
  cheeger::SparseMatrix sparse(n, n);
  sparse.resizeNonZeros(entries);
  read_into(file, sparse.outerIndexPtr(), n + 1);
  read_into(file, sparse.innerIndexPtr(), entries);
  read_into(file, sparse.valuePtr(), entries);
  time_job(job, sparse, k, {.threads = threads});
}

/// Node i is in block i mod k, and 30% of the edges go anywhere. The answer is the agreement.
void time_planted(Index n, int k, Index edges) {
  const cheeger::SparseMatrix matrix = [&] {
    detail::GraphSketch sketch(static_cast<double>(n), static_cast<double>(edges));
    detail::Random random(11);
    for (Index edge = 0; edge < edges; ++edge) {
      const Index u = random.below(n);
      sketch.join(u, random.uniform() < 0.3 ? random.below(n) : random.below(n / k) * k + u % k);
    }
    return cheeger::adjacency_matrix(sketch.graph());
  }();
  cheeger::Labels truth(n);
  for (Index i = 0; i < n; ++i) truth[i] = static_cast<int>(i % k);
  report([&] {
    return std::vector{
        cheeger::adjusted_rand_index(cheeger::spectral_clustering(matrix, k).labels, truth)};
  });
}

/// GB/s of a streaming sum of two blocks, and of the block product on a mesh and a random graph.
/// The product is charged for each byte once on the mesh, and a row for each entry otherwise.
void time_bandwidth() {
  constexpr Index n = 4'000'000;
  constexpr Index width = 16;
  constexpr double row = width * sizeof(float);
  const detail::Context context;
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(width);
  detail::Vectors x(n, width, detail::Precision::single);
  fill_start(context, detail::Buffer<double>(n, 1), 0, 0, 0, x);
  detail::Vectors y = x;
  const auto print_rate = [](double bytes, const auto& pass) {
    double best = seconds_of(pass);
    for (int repeat = 0; repeat < 4; ++repeat) best = std::min(best, seconds_of(pass));
    std::cout << bytes / best / 1e9 << '\n';
  };
  print_rate(3 * row * n, [&] {
    parallel_chunks(context, n, x.grain(),
                    [&](detail::Chunk chunk) { add_scaled_columns(chunk, x, ones, 1, y); });
  });
  for (const bool mesh : {true, false}) {
    const auto graph =
        mesh ? cheeger::grid_graph({2000, 2000}) : cheeger::random_graph(n, 20.0 / n);
    const detail::PencilOperator op(context, {graph.csr(), graph.csr().degrees}, x);
    const auto entries = static_cast<double>(graph.csr().entries());
    print_rate((3 * row + 16) * n + entries * (mesh ? 4 : 4 + row),
               [&] { op.apply(context, {.other = -1, .z = &y}, x, y); });
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.at(0) == "bandwidth") {
    time_bandwidth();
  } else if (words[0] == "planted") {
    time_planted(std::stol(words.at(1)), std::stoi(words.at(2)), std::stol(words.at(3)));
  } else {
    time_file(words[0], words.at(1), std::stoi(words.at(2)), std::stoi(words.at(3)));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
