#pragma once

/// @file
/// The lowest eigenpairs of a graph's Laplacian, a symmetric matrix or an operator.

#include <concepts>
#include <functional>
#include <optional>
#include <vector>

#include <cheeger/detail/core/api.hpp>
#include <cheeger/detail/eigen/stored_symmetric.hpp>
#include <cheeger/graph.hpp>
#include <cheeger/matrices.hpp>

namespace cheeger {

/// The method of a solve. Any but `automatic` holds it to that one, however slow that proves.
enum class Engine {
  /// Chooses by the problem's shape, and changes when the iteration gains too little.
  automatic,
  /// The QR algorithm, in time n³. A problem too small for a block of vectors always takes it.
  dense,
  /// Filtered subspace iteration (Zhou and Saad, 2007), for well-mixed graphs and for operators.
  /// A solve of a Fiedler pair alone also reports it if the Lanczos polynomial was its filter.
  chebyshev,
  /// LOBPCG (Knyazev, 2001) with a multigrid preconditioner, for meshes, roads and images.
  multilevel,
  /// Block Lanczos on a sparse factorization of K − σM (Grimes, Lewis and Simon, 1994), for trees,
  /// hubs, surfaces, crowded eigenvalues and large k. It needs a factor that fits in memory.
  shift_invert,
  /// LOBPCG with `EigenOptions::preconditioner`.
  preconditioned,
};

/// Options of `laplacian_spectrum`.
struct SpectrumOptions {
  Laplacian laplacian = Laplacian::normalized;  ///< Which of the graph's matrices.
  /// The relative error allowed in each eigenvalue, from 1e-12 to below 1. Each two more digits
  /// cost about a third more.
  double tolerance = 1e-6;
  Engine engine = Engine::automatic;  ///< The method.
  int max_iterations = 500;           ///< For each component.
  /// Vectors from an earlier solve of this graph or a similar one, to start from.
  Eigen::MatrixXd start = {};
  RunControl run = {};  ///< Seed, threads, progress and cancellation.
};

/// A linear map, applied to each column of a block. It is called on the calling thread.
using BlockFunction = std::function<Eigen::MatrixXd(const Eigen::MatrixXd&)>;

/// Options of `smallest_eigenpairs`.
struct EigenOptions {
  /// The relative error allowed in each eigenvalue, from 1e-12 to below 1, down to what rounding
  /// the matrix's entries would change.
  double tolerance = 1e-6;
  Engine engine = Engine::automatic;  ///< The method.
  int max_iterations = 500;           ///< When they are used up, `converged` is false.
  Eigen::MatrixXd start = {};         ///< Vectors from an earlier solve, to start from.
  RunControl run = {};                ///< Seed, threads, progress and cancellation.
  /// A symmetric positive definite map near the inverse of K − σM, for a σ below the spectrum. Its
  /// scale does not matter. It makes the engine `preconditioned`, unless another is named.
  BlockFunction preconditioner = {};
};

/// The lowest eigenpairs of K x = λ M x, where M is the identity unless a mass matrix was given.
struct Eigenpairs {
  Eigen::VectorXd values;  ///< In increasing order.
  /// One column for each value, with XᵀMX = I. The first sizeable entry of each is positive.
  Eigen::MatrixXd vectors;
  Eigen::VectorXd residuals;  ///< ‖Kx − λMx‖ for each, with row i divided by √Mᵢᵢ.
  Eigen::VectorXd errors;     ///< How far each value may lie from the true one.
  bool converged = true;      ///< The tolerance is met, and the search for skipped values is done.
  int iterations = 0;         ///< Of all the engines that ran.
  Engine engine = Engine::dense;  ///< The one that finished the work.
};

/// A symmetric operator without a matrix, such as `LaplacianOperator`.
template <class Op>
concept SymmetricOperator = !detail::EigenMatrix<Op> && requires(const Op& op, Eigen::MatrixXd x) {
  { op.rows() } -> std::convertible_to<Index>;
  { op.operator*(x) } -> std::convertible_to<Eigen::MatrixXd>;
};

/// The k lowest eigenpairs of a graph's Laplacian.
///
/// Each component gives one exact zero. The vectors are orthonormal; those of the random-walk
/// Laplacian are D^-½ times the normalized one's, and share their residuals. Time and memory
/// mostly grow as edges × k, until nodes × k² takes over.
///
/// @param adjacency The graph.
/// @param k How many pairs, from 1 to the number of nodes.
/// @param options The Laplacian, the tolerance and the method.
/// @return The pairs. A solve that falls short sets `converged` to false, and does not throw.
/// @throws InputError for a bad graph or option, and LimitError if the vectors would not fit in
/// memory.
CHEEGER_API Eigenpairs laplacian_spectrum(const GraphRef& adjacency, Index k,
                                          const SpectrumOptions& options = {});

/// @cond
namespace detail {

CHEEGER_API Eigenpairs eigenpairs_of_matrices(const MatrixView& stiffness,
                                              const std::optional<MatrixView>& mass, Index k,
                                              const EigenOptions& options);
CHEEGER_API Eigenpairs eigenpairs_of_function(Index size, const BlockFunction& multiply, Index k,
                                              const EigenOptions& options);

}  // namespace detail
/// @endcond

/// The k algebraically smallest eigenpairs of a symmetric matrix.
///
/// @param symmetric Any Eigen matrix, map or expression, whole or as one triangle. Its entries may
/// have either sign.
/// @param k How many pairs, from 1 to the number of rows.
/// @param options The tolerance and the method.
/// @return The pairs. A solve that falls short sets `converged` to false, and does not throw.
/// @throws InputError if the matrix is not square, finite and symmetric, and LimitError if the
/// vectors would not fit in memory.
template <detail::EigenMatrix Matrix>
Eigenpairs smallest_eigenpairs(const Matrix& symmetric, Index k, const EigenOptions& options = {}) {
  return detail::eigenpairs_of_matrices(detail::stored_symmetric(symmetric), std::nullopt, k,
                                        options);
}

/// The k algebraically smallest eigenpairs of K x = λ M x.
///
/// For a mesh, K is the cotangent Laplacian with a positive diagonal, and M its mass matrix. A
/// surface is factorized, and a volume gets a multigrid preconditioner.
///
/// @param stiffness K: any symmetric Eigen matrix, map or expression, whole or as one triangle. Its
/// entries may have either sign.
/// @param mass M: the same, and positive definite. Give a lumped one as `masses.asDiagonal()`.
/// @param k How many pairs, from 1 to the number of rows.
/// @param options The tolerance and the method.
/// @return The pairs, with XᵀMX = I. A solve that falls short sets `converged` to false.
/// @throws InputError if the matrices are not square, finite, symmetric and of one size, or M shows
/// that it is not positive definite. LimitError if the vectors would not fit in memory.
template <detail::EigenMatrix Stiffness, detail::EigenMatrix Mass>
Eigenpairs smallest_eigenpairs(const Stiffness& stiffness, const Mass& mass, Index k,
                               const EigenOptions& options = {}) {
  return detail::eigenpairs_of_matrices(detail::stored_symmetric(stiffness),
                                        detail::stored_symmetric(mass), k, options);
}

/// The k algebraically smallest eigenpairs of a symmetric operator that is never stored.
///
/// @param size The operator's number of rows.
/// @param multiply Returns the operator times an `Eigen::MatrixXd` of that many rows. It is called
/// on the calling thread.
/// @param k How many pairs, from 1 to `size`.
/// @param options The tolerance and the method.
/// @return The pairs. A solve that falls short sets `converged` to false, and does not throw.
/// @throws InputError if a product has the wrong shape, is not finite or shows that the operator is
/// not symmetric.
template <std::invocable<const Eigen::MatrixXd&> Multiply>
Eigenpairs smallest_eigenpairs(Index size, const Multiply& multiply, Index k,
                               const EigenOptions& options = {}) {
  return detail::eigenpairs_of_function(
      size, [&](const Eigen::MatrixXd& x) -> Eigen::MatrixXd { return multiply(x); }, k, options);
}

/// The same for an object `op` with `rows()` and a member `operator*`.
template <SymmetricOperator Op>
Eigenpairs smallest_eigenpairs(const Op& op, Index k, const EigenOptions& options = {}) {
  return detail::eigenpairs_of_function(
      op.rows(), [&](const Eigen::MatrixXd& x) -> Eigen::MatrixXd { return op * x; }, k, options);
}

/// An order of the nodes that keeps neighbours close, and so shrinks a sparse matrix's profile
/// (Barnard, Pothen and Simon, 1995).
///
/// Components come one after another, by their lowest nodes. Each is sorted by its Fiedler vector,
/// that of D − A, which costs one `laplacian_spectrum` with k = 2.
///
/// @param adjacency The graph. For a matrix with entries of either sign, pass its `cwiseAbs()`.
/// @param run Seed, threads, progress and cancellation.
/// @return Entry i is the node that comes i-th.
/// @throws InputError for a bad graph.
CHEEGER_API std::vector<Node> spectral_ordering(const GraphRef& adjacency,
                                                const RunControl& run = {});

}  // namespace cheeger
