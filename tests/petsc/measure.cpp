// The times and memory of docs/petsc.md, for 8 clusters of a graph of 20 million edges.
//
//   petsc_measure planted|mesh FILE   times the serial call, and saves the graph
//   petsc_measure FILE                times the distributed call on it, under mpiexec

#include <iostream>
#include <string>
#include <vector>

#include <slepcsys.h>
#include <sys/resource.h>

#include <cheeger/petsc.hpp>

namespace {

constexpr int clusters = 8;

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

void report(const std::string& call, double start, const cheeger::Scores& scores) {
  std::cout << call << ": " << MPI_Wtime() - start << " s, normalized cut " << scores.normalized_cut
            << ", modularity " << scores.modularity << std::endl;
}

/// A box of nodes, each joined to the 26 around it.
cheeger::Graph hexahedral_mesh(int width, int depth, int height) {
  std::vector<cheeger::Edge> edges;
  for (int node = 0; node < width * depth * height; ++node) {
    for (int step = 0; step < 13; ++step) {
      const int x = node % width + step % 3 - 1;
      const int y = node / width % depth + step / 3 % 3 - 1;
      const int z = node / width / depth + step / 9 - 1;
      if (x >= 0 && x < width && y >= 0 && y < depth && z >= 0)
        edges.push_back({node, (z * depth + y) * width + x});
    }
  }
  return {width * depth * height, edges};
}

PetscErrorCode measure_serial(const std::string& kind, const char* file) {
  const cheeger::Graph graph =
      kind == "mesh" ? hexahedral_mesh(130, 116, 104)
                     : cheeger::planted_partition(std::vector<cheeger::Index>(clusters, 250'000),
                                                  16 / 250e3, 4 / 1750e3)
                           .graph;
  std::cout << graph.nodes() << " nodes, " << graph.edges() << " edges\n";
  for (const int threads : {1, 2}) {
    const double start = MPI_Wtime();
    report("serial, threads " + std::to_string(threads), start,
           cheeger::spectral_clustering(graph, clusters,
                                        {.refine = false, .run = {.threads = threads}}));
  }
  std::cout << "peak " << peak_megabytes() << " MB\n";

  Eigen::SparseMatrix<double, Eigen::RowMajor, PetscInt> rows = cheeger::adjacency_matrix(graph);
  const auto n = static_cast<PetscInt>(graph.nodes());
  Mat matrix = nullptr;
  PetscViewer viewer = nullptr;
  PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, n, n, rows.outerIndexPtr(),
                                      rows.innerIndexPtr(), rows.valuePtr(), &matrix));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_SELF, file, FILE_MODE_WRITE, &viewer));
  PetscCall(MatView(matrix, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  return MatDestroy(&matrix);
}

PetscErrorCode measure_distributed(const char* file) {
  const double at_start = peak_megabytes();
  Mat matrix = nullptr;
  PetscViewer viewer = nullptr;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &matrix));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, file, FILE_MODE_READ, &viewer));
  PetscCall(MatLoad(matrix, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  const double start = MPI_Wtime();
  report("distributed", start, cheeger::petsc::spectral_clustering(matrix, clusters));
  std::cout << "peak " << peak_megabytes() - at_start << " MB, beyond the " << at_start
            << " MB of MPI and PETSc at the start" << std::endl;
  return MatDestroy(&matrix);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  PetscCall(SlepcInitialize(&argc, &argv, nullptr, nullptr));
  const std::string first = argv[1];
  const bool serial = argc > 2 && (first == "planted" || first == "mesh");
  PetscCall(serial ? measure_serial(first, argv[2]) : measure_distributed(argv[1]));
  return SlepcFinalize();
}
