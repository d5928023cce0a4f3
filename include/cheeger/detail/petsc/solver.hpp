#pragma once

// SLEPc's eigensolver, set up for a connected graph's Laplacian.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <slepceps.h>

#include <cheeger/detail/petsc/laplacian.hpp>

namespace cheeger::detail::petsc {

enum class Preconditioner {
  polynomial,            ///< A few Chebyshev steps, for well-mixed graphs.
  smoothed_aggregation,  ///< Multigrid for meshes (Vaněk, Mandel and Brezina, 1996).
  plain_aggregation,     ///< Weaker multigrid, whose coarse matrices stay sparse on any graph.
};

inline double knob(const char* name, double value) { PetscOptionsGetReal(nullptr,nullptr,name,&value,nullptr); return value; }

inline void set_preconditioner(PC pc, Preconditioner kind, const LocalGraph& graph) {
  if (kind == Preconditioner::polynomial) {
    // Jacobi scaling puts the spectrum within 0 and 2. So many steps tell apart what lies above the
    // bottom of this interval.
    const PetscInt steps = knob("-steps", 6);
    const double bottom = knob("-bottom", 0.05);
    KSP chebyshev = nullptr;
    PC jacobi = nullptr;
    check(PCSetType(pc, PCKSP));
    check(PCKSPGetKSP(pc, &chebyshev));
    check(KSPSetType(chebyshev, KSPCHEBYSHEV));
    check(KSPChebyshevSetEigenvalues(chebyshev, 2, bottom));
    check(KSPSetTolerances(chebyshev, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, steps));
    check(KSPSetNormType(chebyshev, KSP_NORM_NONE));
    check(KSPGetPC(chebyshev, &jacobi));
    check(PCSetType(jacobi, PCJACOBI));
    return;
  }
  check(PCSetType(pc, PCGAMG));
  check(PCGAMGSetNSmooths(pc, kind == Preconditioner::smoothed_aggregation ? 1 : 0));
  // No aggregate reaches across an edge with less than this share of the mean weight at its ends.
  const double weak_share = knob("-weak", 0.1);
  double threshold = weak_share / graph.mean_row_size();
  check(PCGAMGSetThreshold(pc, &threshold, 1));
}

/// Some eigenvalue lies within a residual of a Ritz value, so this bounds the relative error.
struct Accuracy {
  double tolerance;
  /// Most eigenvalues of a well-mixed graph lie near 1, and clusters depend on the small distance
  /// from there.
  bool measures_from_one = false;

  /// What the tolerance is compared with. No residual need be below the `floor`.
  [[nodiscard]] double error(double value, double residual, double floor) const {
    constexpr double least_distance = 0.01;
    const double distance = std::max(std::abs(1 - value), least_distance);
    const double scale = measures_from_one ? std::min(value, distance) : value;
    return residual / std::max(scale, floor / tolerance);
  }
};

/// Each method replaces the columns of a block by the lowest eigenvectors after any null vector.
class Solver {
 public:
  Solver(const ScaledLaplacian& laplacian, Accuracy accuracy)
      : laplacian_(laplacian), matrix_(laplacian.matrix()), accuracy_(accuracy) {}

  /// The one asked for, unless `-eps_tol` has replaced it.
  [[nodiscard]] const Accuracy& accuracy() const { return accuracy_; }

  /// For a graph that is hardly larger than the block.
  void solve_densely(Eigen::MatrixXd& block) const {
    const OwnedEps eps = create(EPSLAPACK);
    check(EPSSolve(eps));
    copy_vectors(eps, laplacian_.is_singular() ? 1 : 0, block);
  }

  /// LOBPCG, from the block as it is, until its `wanted` first columns converge. The user's options
  /// come last, so they win. Returns the number of iterations.
  int iterate(Eigen::MatrixXd& block, Index wanted, Preconditioner preconditioner,
              PetscInt most_iterations, const std::string& prefix) {
    const OwnedEps eps = create(EPSLOBPCG);
    check(EPSSetDimensions(eps, static_cast<PetscInt>(wanted), PETSC_DEFAULT, PETSC_DEFAULT));
    check(EPSLOBPCGSetBlockSize(eps, static_cast<PetscInt>(block.cols())));
    check(EPSLOBPCGSetRestart(eps, 1));
    check(EPSSetTolerances(eps, accuracy_.tolerance, most_iterations));
    check(EPSSetConvergenceTestFunction(eps, measure, this, nullptr));
    check(EPSSetStoppingTestFunction(eps, stop, this, nullptr));

    const Eigen::VectorXd smoothest = laplacian_.smoothest();
    const OwnedVec held = vector_over(comm(), smoothest.data(), smoothest.size());
    Vec smooth = held;
    Owned<MatNullSpace, MatNullSpaceDestroy> near_null;
    check(MatNullSpaceCreate(comm(), PETSC_FALSE, 1, &smooth, near_null.out()));
    check(MatSetNearNullSpace(matrix_, near_null));

    ST transform = nullptr;
    KSP ksp = nullptr;
    PC pc = nullptr;
    check(EPSSetOptionsPrefix(eps, prefix.c_str()));
    check(EPSGetST(eps, &transform));
    check(STGetKSP(transform, &ksp));
    check(KSPSetOptionsPrefix(ksp, prefix.c_str()));
    check(KSPSetType(ksp, KSPPREONLY));
    check(KSPGetPC(ksp, &pc));
    set_preconditioner(pc, preconditioner, laplacian_.graph());
    check(EPSSetFromOptions(eps));
    check(EPSGetTolerances(eps, &accuracy_.tolerance, nullptr));

    int total = 0;
    do {
      run_ = {};
      if (laplacian_.is_singular()) check(EPSSetDeflationSpace(eps, 1, &smooth));
      start_from(eps, block);
      check(EPSSolve(eps));
      copy_vectors(eps, 0, block);
      PetscInt iterations = 0;
      check(EPSGetIterationNumber(eps, &iterations));
      total += static_cast<int>(iterations);
    } while (run_.restarts);
    check(MatSetNearNullSpace(matrix_, nullptr));
    return total;
  }

 private:
  using OwnedEps = Owned<EPS, EPSDestroy>;

  /// SLEPc returns only converged vectors, so to end a run early `measure` accepts them all.
  struct Run {
    bool gives_up = false;
    bool restarts = false;
    double lowest = 0;  ///< Of the values so far, or 0.
  };

  static PetscErrorCode measure(EPS, double value, double, double residual, double* error,
                                void* solver) {
    auto& self = *static_cast<Solver*>(solver);
    Run& run = self.run_;
    // After such a fall the vectors equal the last step, so LOBPCG's next basis would be singular.
    constexpr double steep_fall = 1e4;
    if (value > 0 && value * steep_fall < run.lowest) run.restarts = true;
    if (run.lowest == 0 || value < run.lowest) run.lowest = value;
    *error = run.gives_up || run.restarts
                 ? 0
                 : self.accuracy_.error(value, residual, self.laplacian_.resolution());
    return 0;
  }

  static PetscErrorCode stop(EPS eps, PetscInt done, PetscInt limit, PetscInt found,
                             PetscInt wanted, EPSConvergedReason* reason, void* solver) {
    static_cast<Solver*>(solver)->run_.gives_up = done >= limit;
    return EPSStoppingBasic(eps, done - 1, limit, found, wanted, reason, nullptr);
  }

  [[nodiscard]] MPI_Comm comm() const { return laplacian_.graph().ranks.comm(); }

  [[nodiscard]] OwnedEps create(EPSType type) const {
    OwnedEps eps;
    check(EPSCreate(comm(), eps.out()));
    check(EPSSetOperators(eps, matrix_, nullptr));
    check(EPSSetProblemType(eps, EPS_HEP));
    check(EPSSetWhichEigenpairs(eps, EPS_SMALLEST_REAL));
    check(EPSSetType(eps, type));
    return eps;
  }

  [[nodiscard]] OwnedVec column(const Eigen::MatrixXd& block, Index c) const {
    return vector_over(comm(), block.data() + c * block.rows(), block.rows());
  }

  void start_from(EPS eps, const Eigen::MatrixXd& block) const {
    std::vector<OwnedVec> held;
    for (Index c = 0; c < block.cols(); ++c) held.push_back(column(block, c));
    std::vector<Vec> columns(held.begin(), held.end());
    check(EPSSetInitialSpace(eps, static_cast<PetscInt>(columns.size()), columns.data()));
  }

  void copy_vectors(EPS eps, Index skipped, Eigen::MatrixXd& block) const {
    PetscInt found = 0;
    check(EPSGetConverged(eps, &found));
    for (Index c = 0; c < std::min(block.cols(), found - skipped); ++c)
      check(EPSGetEigenvector(eps, static_cast<PetscInt>(c + skipped), column(block, c), nullptr));
  }

  const ScaledLaplacian& laplacian_;
  OwnedMat matrix_;
  Accuracy accuracy_;
  Run run_;
};

}  // namespace cheeger::detail::petsc
