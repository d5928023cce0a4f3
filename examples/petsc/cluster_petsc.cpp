// Cluster a graph that is spread over MPI ranks, and write its labels. `run` starts it.

#include <array>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>

#include <slepcsys.h>

#include <cheeger/petsc.hpp>

namespace {

constexpr const char* help = R"(Clusters a graph with cheeger.
  -graph FILE    an adjacency matrix in PETSc's binary format
  -nodes N       without a file, the size of a made-up graph of k communities (100000)
  -k K           the number of clusters (4)
  -labels FILE   where the labels go, as CSV (labels.csv)
  -graph_view binary:FILE   saves the graph
)";

PetscErrorCode load_graph(const char* file, Mat* graph) {
  PetscViewer viewer = nullptr;
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, file, FILE_MODE_READ, &viewer));
  PetscCall(MatCreate(PETSC_COMM_WORLD, graph));
  PetscCall(MatLoad(*graph, viewer));
  return PetscViewerDestroy(&viewer);
}

/// Each rank links its own nodes to ten others each, of which eight lie in their community.
PetscErrorCode make_graph(PetscInt nodes, PetscInt communities, Mat* graph) {
  constexpr int links = 10;
  constexpr int links_inside = 8;
  PetscCheck(communities >= 1 && communities <= nodes, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-k must lie from 1 to -nodes");
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, nodes, nodes, links, nullptr,
                         links, nullptr, graph));
  PetscInt first = 0;
  PetscInt end = 0;
  PetscCall(MatGetOwnershipRange(*graph, &first, &end));
  std::mt19937_64 random(first);
  const PetscInt size = (nodes - 1) / communities + 1;
  for (PetscInt node = first; node < end; ++node) {
    for (int link = 0; link < links; ++link) {
      const auto other = static_cast<PetscInt>(
          link < links_inside ? (node / size * size + random() % size) % nodes : random() % nodes);
      PetscCall(MatSetValue(*graph, node, other, 1, INSERT_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(*graph, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*graph, MAT_FINAL_ASSEMBLY));
  Mat reversed = nullptr;
  PetscCall(MatTranspose(*graph, MAT_INITIAL_MATRIX, &reversed));
  PetscCall(MatAXPY(*graph, 1, reversed, DIFFERENT_NONZERO_PATTERN));
  return MatDestroy(&reversed);
}

/// The ranks take turns, so none holds another's labels for long.
PetscErrorCode write_labels(Mat graph, const cheeger::Labels& labels, const char* file) {
  PetscInt node = 0;
  PetscCall(MatGetOwnershipRange(graph, &node, nullptr));
  std::string text;
  for (const int label : labels)
    text += std::to_string(node++) + ',' + std::to_string(label) + '\n';
  FILE* out = nullptr;
  PetscCall(PetscFOpen(PETSC_COMM_WORLD, file, "w", &out));
  PetscCall(PetscFPrintf(PETSC_COMM_WORLD, out, "node,cluster\n"));
  PetscCall(PetscSynchronizedFPrintf(PETSC_COMM_WORLD, out, "%s", text.c_str()));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, out));
  return PetscFClose(PETSC_COMM_WORLD, out);
}

PetscErrorCode cluster(Mat graph, int k, const char* file) {
  const cheeger::petsc::Clustering result = cheeger::petsc::spectral_clustering(graph, k);
  for (int c = 0; c < k; ++c) {
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "cluster %d: %ld nodes, conductance %.3g\n", c,
                          static_cast<long>(result.sizes[c]), result.conductances[c]));
  }
  PetscCall(write_labels(graph, result.labels, file));
  return PetscPrintf(PETSC_COMM_WORLD, "modularity %.3f%s; the labels are in %s\n",
                     result.modularity, result.converged ? "" : ", not converged", file);
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(SlepcInitialize(&argc, &argv, nullptr, help));
  std::array<char, PETSC_MAX_PATH_LEN> input{};
  std::array<char, PETSC_MAX_PATH_LEN> output{"labels.csv"};
  PetscInt nodes = 100'000;
  PetscInt k = 4;
  PetscCall(PetscOptionsGetString(nullptr, nullptr, "-graph", input.data(), input.size(), nullptr));
  PetscCall(
      PetscOptionsGetString(nullptr, nullptr, "-labels", output.data(), output.size(), nullptr));
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-nodes", &nodes, nullptr));
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-k", &k, nullptr));

  Mat graph = nullptr;
  PetscCall(input[0] != 0 ? load_graph(input.data(), &graph) : make_graph(nodes, k, &graph));
  PetscCall(MatViewFromOptions(graph, nullptr, "-graph_view"));
  int status = 0;
  try {
    PetscCall(cluster(graph, static_cast<int>(k), output.data()));
  } catch (const std::logic_error& error) {  // InputError or LimitError, which every rank gets.
    PetscCall(PetscFPrintf(PETSC_COMM_WORLD, stderr, "%s\n", error.what()));
    status = 1;
  }
  PetscCall(MatDestroy(&graph));
  PetscCall(SlepcFinalize());
  return status;
}
