#pragma once

// SLEPc's eigensolver, set up for a connected graph's Laplacian.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <slepceps.h>

#include <cheeger/detail/petsc/laplacian.hpp>
#include <cheeger/detail/petsc/preconditioner.hpp>

namespace cheeger::detail::petsc {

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
  struct Request {
    Index wanted;
    Preconditioner preconditioner;
    PetscInt most_iterations;
  };

  Solver(const ScaledLaplacian& laplacian, Accuracy accuracy, std::string prefix)
      : laplacian_(laplacian),
        matrix_(laplacian.matrix()),
        accuracy_(accuracy),
        prefix_(std::move(prefix)),
        highest_(laplacian.mean_diagonal()) {
    const Eigen::VectorXd smoothest = laplacian.smoothest();
    const OwnedVec view = column(smoothest, 0);
    check(VecDuplicate(view, smoothest_.out()));
    check(VecCopy(view, smoothest_));
    Vec vector = smoothest_;
    Owned<MatNullSpace, MatNullSpaceDestroy> near_null;
    check(MatNullSpaceCreate(comm(), PETSC_FALSE, 1, &vector, near_null.out()));
    check(MatSetNearNullSpace(matrix_, near_null));
  }

  /// The one asked for, unless `-eps_tol` has replaced it.
  [[nodiscard]] const Accuracy& accuracy() const { return accuracy_; }

  /// For a graph that is hardly larger than the block.
  void solve_densely(Eigen::MatrixXd& block) const {
    const OwnedEps eps = create(EPSLAPACK);
    check(EPSSolve(eps));
    copy_vectors(eps, laplacian_.is_singular() ? 1 : 0, block);
  }

  /// From the block as it is, until its `wanted` first columns converge. Returns the iterations.
  ///
  /// LOBPCG is the faster. Its basis can become singular, as on a graph with few distinct
  /// eigenvalues, and LAPACK then fails on all ranks alike. Block Davidson's basis cannot.
  int iterate(Eigen::MatrixXd& block, const Request& request) {
    int iterations = 0;
    const auto wanted = static_cast<PetscInt>(request.wanted);
    const auto width = static_cast<PetscInt>(block.cols());
    const OwnedEps lobpcg = create(chosen_type().value_or(EPSLOBPCG).c_str());
    check(EPSSetDimensions(lobpcg, wanted, PETSC_DEFAULT, PETSC_DEFAULT));
    check(EPSLOBPCGSetBlockSize(lobpcg, width));
    check(EPSLOBPCGSetRestart(lobpcg, 1));
    check(EPSMonitorSet(lobpcg, watch, this, nullptr));
    if (const PetscErrorCode code = run(lobpcg, request, block, iterations);
        code != PETSC_ERR_LIB) {
      check(code);
      return iterations;
    }
    if (chosen_type()) check(PETSC_ERR_LIB);
    const OwnedEps davidson = create(EPSGD);
    check(EPSSetDimensions(davidson, wanted, wanted + 3 * width, 3 * width));
    check(EPSGDSetBlockSize(davidson, width));
    check(EPSGDSetInitialSize(davidson, width));
    check(EPSGDSetRestart(davidson, width, width));
    check(run(davidson, request, block, iterations));
    return iterations;
  }

 private:
  using OwnedEps = Owned<EPS, EPSDestroy>;

  /// It is read early, since SLEPc 3.18 cannot change from LOBPCG to a Krylov method.
  [[nodiscard]] std::optional<std::string> chosen_type() const {
    std::array<char, 64> name{};
    check(PetscOptionsGetString(nullptr, prefix(), "-eps_type", name.data(), name.size(), nullptr));
    return name[0] == 0 ? std::nullopt : std::optional<std::string>(name.data());
  }

  [[nodiscard]] const char* prefix() const { return prefix_.empty() ? nullptr : prefix_.c_str(); }

  /// The user's options come last, so they win.
  void configure(EPS eps, const Request& request) {
    BV basis = nullptr;
    ST transform = nullptr;
    KSP ksp = nullptr;
    PC pc = nullptr;
    check(EPSSetTolerances(eps, accuracy_.tolerance, request.most_iterations));
    check(EPSSetConvergenceTestFunction(eps, measure, this, nullptr));
    check(EPSSetStoppingTestFunction(eps, stop, this, nullptr));
    check(EPSSetOptionsPrefix(eps, prefix()));
    // A product with a whole block would hold the ghosts of all its columns at once.
    check(EPSGetBV(eps, &basis));
    check(BVSetMatMultMethod(basis, BV_MATMULT_VECS));
    check(EPSGetST(eps, &transform));
    check(STGetKSP(transform, &ksp));
    check(KSPSetOptionsPrefix(ksp, prefix()));
    check(KSPSetType(ksp, KSPPREONLY));
    check(KSPGetPC(ksp, &pc));
    set_preconditioner(pc, request.preconditioner, laplacian_.graph());
    check(EPSSetFromOptions(eps));
    if (laplacian_.graph().weighted) narrow_aggregates(pc);
    check(EPSGetTolerances(eps, &accuracy_.tolerance, nullptr));
  }

  /// Solves, and goes on from the block each time that it needs a lower shift.
  PetscErrorCode run(EPS eps, const Request& request, Eigen::MatrixXd& block, int& iterations) {
    configure(eps, request);
    do {
      gives_up_ = needs_shift_ = false;
      set_shift();
      check(EPSSetOperators(eps, matrix_, nullptr));
      start_from(eps, block);
      if (const PetscErrorCode code = EPSSolve(eps); code != 0) return code;
      copy_vectors(eps, 0, block);
      PetscInt done = 0;
      check(EPSGetIterationNumber(eps, &done));
      iterations += static_cast<int>(done);
    } while (needs_shift_);
    return 0;
  }

  /// A preconditioner for a nearly singular matrix would turn all of a block one way. A shift
  /// bounds its gain, and is harmless while it lies below the block's values.
  void set_shift() {
    constexpr double most_gain = 1e4;  // The basis's Gram matrix then keeps half of its digits.
    const double shift = std::max(highest_ / most_gain, laplacian_.resolution());
    check(MatShift(matrix_, shift - shift_));
    shift_ = shift;
  }

  // SLEPc calls the next three in each iteration. It returns only converged vectors, so to end a
  // run early, `measure` accepts them all.

  static PetscErrorCode measure(EPS, double value, double, double residual, double* error,
                                void* solver) {
    const auto& self = *static_cast<Solver*>(solver);
    constexpr double margin = 2;  // Accepted vectors still mix, which can raise their residuals.
    *error =
        margin * self.accuracy_.error(value - self.shift_, residual, self.laplacian_.resolution());
    if (self.gives_up_ || self.needs_shift_) *error = 0;
    return 0;
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): SLEPc sets the signature.
  static PetscErrorCode watch(EPS, PetscInt, PetscInt, double* values, double*, double*,
                              PetscInt count, void* solver) {
    auto& self = *static_cast<Solver*>(solver);
    if (count == 0 || self.needs_shift_) return 0;
    self.highest_ = values[count - 1] - self.shift_;
    self.needs_shift_ = self.highest_ < self.shift_ && self.shift_ > self.laplacian_.resolution();
    return 0;
  }

  static PetscErrorCode stop(EPS eps, PetscInt done, PetscInt limit, PetscInt found,
                             PetscInt wanted, EPSConvergedReason* reason, void* solver) {
    static_cast<Solver*>(solver)->gives_up_ = done >= limit;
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

  [[nodiscard]] OwnedVec column(const Eigen::Ref<const Eigen::MatrixXd>& block, Index c) const {
    return vector_over(comm(), block.data() + c * block.rows(), block.rows());
  }

  void start_from(EPS eps, const Eigen::MatrixXd& block) const {
    Vec null = smoothest_;
    if (laplacian_.is_singular()) check(EPSSetDeflationSpace(eps, 1, &null));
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
  std::string prefix_;
  OwnedVec smoothest_;
  double highest_;    ///< The block's last Ritz value.
  double shift_ = 0;  ///< What has been added to the diagonal of `matrix_`.
  bool needs_shift_ = false;
  bool gives_up_ = false;
};

}  // namespace cheeger::detail::petsc
