#pragma once

/// @file
/// Spectra, cuts and clusters of a graph that is spread over MPI ranks as a PETSc matrix.
///
/// Link `cheeger::petsc`, and call `SlepcInitialize` first. Each call is collective on the matrix's
/// communicator, and takes the same arguments on every rank. In a result, whatever has an entry for
/// each node covers the rank's own rows, which may be none; the rest is the same on all ranks.
///
/// The adjacency matrix is assembled, and is symmetric or one triangle. It is left unchanged, and
/// read as `Graph` reads a matrix. Bad input on any rank throws the same `InputError` on all.

#include <cheeger/detail/core/api.hpp>

#ifdef CHEEGER_SUPPORTED
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <petscmat.h>

#include <cheeger/cheeger.hpp>

/// The calls on a distributed matrix.
namespace cheeger::petsc {

/// PETSc or SLEPc failed, with this message. A bad option fails on all ranks. After a failure on
/// one alone, such as a lack of memory, the others wait: let it end the program.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The most eigenpairs or clusters. Every rank holds several dense matrices of this order.
inline constexpr int max_k = 1000;

/// What every call takes, as the member `run` of its options.
struct RunControl {
  std::uint64_t seed = 0;  ///< For the starting vectors and k-means.
  /// The solver obeys PETSc's `-eps_*`, `-ksp_*` and `-pc_*` options. With "graph_" here it obeys
  /// `-graph_eps_*` and so on instead, which keeps it apart from the program's other solvers.
  std::string prefix = {};
};

/// Options of `laplacian_spectrum`.
struct SpectrumOptions {
  Laplacian laplacian = Laplacian::normalized;  ///< Which of the graph's matrices.
  /// The relative error allowed in each eigenvalue, from 1e-12 to below 1, down to rounding.
  double tolerance = 1e-6;
  RunControl run = {};  ///< The seed, and the prefix of PETSc's options.
};

/// The k lowest eigenpairs of a graph's Laplacian, as `cheeger::laplacian_spectrum` gives them.
///
/// Each component is solved by SLEPc's LOBPCG (Knyazev, 2001), with algebraic multigrid if it is
/// like a mesh and a Chebyshev polynomial otherwise. The memory is that of about 13 (k + 2)
/// vectors and two more copies of the matrix.
///
/// @param adjacency The graph.
/// @param k How many pairs, from 1 to the number of nodes.
/// @param options The Laplacian and the tolerance.
/// @return The pairs, with this rank's rows of the vectors. A solve that falls short sets
/// `converged` to false, and does not throw.
/// @throws InputError for a bad graph or option, and LimitError if k is above `max_k`.
inline Eigenpairs laplacian_spectrum(Mat adjacency, Index k, const SpectrumOptions& options = {});

/// Options of `sweep_cut`.
struct CutOptions {
  Objective objective = Objective::conductance;  ///< What to minimize.
  RunControl run = {};                           ///< The seed, and the prefix of PETSc's options.
};

/// A two-way cut with the eigenpair behind it. The members are those of `cheeger::SweepCut`.
struct SweepCut {
  /// This rank's nodes on the smaller side, by their global numbers, in increasing order.
  std::vector<Index> nodes = {};
  double cut_size = 0;           ///< The weight that leaves that side.
  double conductance = 0;        ///< See `Objective`.
  double sparsity = 0;           ///< See `Objective`.
  double lambda2 = 0;            ///< The second eigenvalue.
  Eigen::VectorXd fiedler = {};  ///< This rank's rows of its vector.
  double residual = 0;           ///< The length of L v − λ₂ v.
  bool converged = true;         ///< Whether the solver met its tolerance.
  double lower_bound = 0;        ///< No cut of the graph scores below this. 0 unless converged.
  double upper_bound = 0;        ///< This cut scores at most this.
};

/// The best prefix of the nodes in the order of the Fiedler vector, with the bounds of Cheeger's
/// inequality: what `cheeger::sweep_cut` gives with `textbook` set. A graph in pieces is cut
/// between its largest component and the rest. It costs two eigenpairs and a distributed sort.
/// @throws InputError for a bad graph, or one of fewer than two nodes.
inline SweepCut sweep_cut(Mat adjacency, const CutOptions& options = {});

/// Options of `spectral_clustering`.
struct ClusteringOptions {
  /// The share of the mean degree that is added to each degree (Qin and Rohe, 2013). Unset, it
  /// follows the spread of the degrees, and rises while dangling trees take clusters.
  std::optional<double> regularization = {};
  RunControl run = {};  ///< The seed, and the prefix of PETSc's options.
};

/// Clusters, with their scores on the whole graph.
struct Clustering : Scores {
  /// For this rank's rows. Over all ranks they are 0 … k − 1, none empty, numbered by first
  /// appearance.
  Labels labels = {};
  int k = 0;                  ///< The number of clusters.
  bool converged = true;      ///< Whether the eigensolver met its tolerance.
  double regularization = 0;  ///< The largest share of the mean degree that any component got.
  Index components = 0;       ///< Of the graph.
};

/// k clusters, for any graph, as `cheeger::spectral_clustering` finds them without refinement.
///
/// k-means runs on a sample of the rows of the lowest eigenvectors, and every other row joins the
/// nearest centre. Components that are too small for a cluster join the smallest clusters.
/// @throws InputError for a bad graph or option, or unless k lies from 1 to the number of nodes.
/// @throws LimitError if k is above `max_k`.
inline Clustering spectral_clustering(Mat adjacency, int k, const ClusteringOptions& options = {});

}  // namespace cheeger::petsc

#include <cheeger/detail/petsc/calls.hpp>
#endif
