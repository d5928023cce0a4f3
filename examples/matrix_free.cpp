// Eigenvalues of an operator that is never stored: the energy levels of a harmonic oscillator.

#include <cmath>
#include <iostream>

#include <cheeger/cheeger.hpp>

int main() {
  constexpr int n = 400;
  constexpr double step = 0.04;
  const auto hamiltonian = [&](const Eigen::MatrixXd& waves) {
    Eigen::MatrixXd result(n, waves.cols());
    for (int i = 0; i < n; ++i) {
      const double x = (i - n / 2.0) * step;
      result.row(i) = (1 / (step * step) + x * x / 2) * waves.row(i);
    }
    result.topRows(n - 1) -= waves.bottomRows(n - 1) / (2 * step * step);
    result.bottomRows(n - 1) -= waves.topRows(n - 1) / (2 * step * step);
    return result;
  };

  const auto levels = cheeger::smallest_eigenpairs(n, hamiltonian, 4);
  for (int j = 0; j < 4; ++j) {
    std::cout << "level " << j << ": " << levels.values[j] << " (exact " << j + 0.5 << ")\n";
  }
  return levels.converged && std::abs(levels.values[3] - 3.5) < 0.01 ? 0 : 1;
}
