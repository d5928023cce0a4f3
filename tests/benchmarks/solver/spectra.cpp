// What an Eigen user writes today for K x = λ M x: Spectra's shift-invert Lanczos. It gets Eigen's
// Cholesky factorization, which is several times faster than its own default, the LU.

#include <algorithm>

#include <Eigen/SparseCholesky>
#include <Spectra/MatOp/SparseGenMatProd.h>
#include <Spectra/SymGEigsShiftSolver.h>
#include <benchmarks/solver/matrix.hpp>

namespace {

struct CholeskySolve {
  using Scalar = double;
  Eigen::SparseMatrix<double> stiffness;
  Eigen::SparseMatrix<double> mass;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factor;

  [[nodiscard]] Eigen::Index rows() const { return mass.rows(); }
  [[nodiscard]] Eigen::Index cols() const { return mass.cols(); }
  void set_shift(double shift) { factor.compute(stiffness - shift * mass); }
  void perform_op(const double* in, double* out) const {
    Eigen::VectorXd::Map(out, rows()) = factor.solve(Eigen::VectorXd::Map(in, rows()));
  }
};

}  // namespace

extern "C" void solve_by_spectra(const Arrays* stiffness, const Arrays* mass, int k, double shift,
                                 double tolerance, double* values) {
  using Product = Spectra::SparseGenMatProd<double>;
  CholeskySolve op{stiffness->matrix(), mass->matrix(), {}};
  Product product(op.mass);
  Spectra::SymGEigsShiftSolver<CholeskySolve, Product, Spectra::GEigsMode::ShiftInvert> solver(
      op, product, k, std::max(2 * k + 1, 20), shift);
  solver.init();
  if (solver.compute(Spectra::SortRule::LargestMagn, 1000, tolerance) < k) return;
  if (!solver.eigenvectors().allFinite()) return;
  Eigen::VectorXd::Map(values, k) = solver.eigenvalues();
}
