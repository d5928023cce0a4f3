#pragma once

// Small matrices that every rank knows whole, spread over the ranks for a call.

#include <string>
#include <vector>

#include <cheeger/petsc.hpp>

inline int own_rank() {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int count = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &count);
  return count;
}

/// The shares are uneven, and of four ranks the first has no rows.
class Spread {
 public:
  explicit Spread(const cheeger::Graph& graph) : Spread(cheeger::adjacency_matrix(graph)) {}

  explicit Spread(const Eigen::SparseMatrix<double, Eigen::RowMajor>& whole) : rows_(whole.rows()) {
    const auto start = [&](int rank) {
      return rows_ * (rank * rank * 8 / (rank_count() * rank_count())) / 8;
    };
    first_ = start(own_rank());
    const auto own = static_cast<PetscInt>(start(own_rank() + 1) - first_);
    std::vector<PetscInt> sizes(own);
    for (PetscInt i = 0; i < own; ++i)
      sizes[i] = static_cast<PetscInt>(whole.row(first_ + i).nonZeros());
    MatCreateAIJ(PETSC_COMM_WORLD, own, PETSC_DECIDE, PETSC_DETERMINE,
                 static_cast<PetscInt>(whole.cols()), 0, sizes.data(), 0, sizes.data(), &matrix_);
    for (auto row = static_cast<PetscInt>(first_); row < first_ + own; ++row) {
      for (Eigen::SparseMatrix<double, Eigen::RowMajor>::InnerIterator e(whole, row); e; ++e)
        MatSetValue(matrix_, row, e.index(), e.value(), INSERT_VALUES);
    }
    MatAssemblyBegin(matrix_, MAT_FINAL_ASSEMBLY);
    MatAssemblyEnd(matrix_, MAT_FINAL_ASSEMBLY);
  }
  ~Spread() { MatDestroy(&matrix_); }
  Spread(const Spread&) = delete;
  Spread& operator=(const Spread&) = delete;

  operator Mat() const { return matrix_; }

  /// All ranks' rows of a result.
  template <class Rows>
  [[nodiscard]] Rows whole(const Rows& own) const {
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(rows_, own.cols());
    all.middleRows(first_, own.rows()) = own.template cast<double>();
    MPI_Allreduce(MPI_IN_PLACE, all.data(), static_cast<int>(all.size()), MPI_DOUBLE, MPI_SUM,
                  PETSC_COMM_WORLD);
    return all.cast<typename Rows::Scalar>();
  }

  /// All ranks' nodes of a cut.
  [[nodiscard]] std::vector<cheeger::Node> whole(const std::vector<cheeger::Index>& own) const {
    cheeger::Labels inside = cheeger::Labels::Zero(own.empty() ? 0 : own.back() + 1 - first_);
    for (const cheeger::Index node : own) inside[node - first_] = 1;
    inside = whole(inside);
    std::vector<cheeger::Node> nodes;
    for (cheeger::Node node = 0; node < rows_; ++node) {
      if (inside[node] == 1) nodes.push_back(node);
    }
    return nodes;
  }

 private:
  cheeger::Index rows_;
  cheeger::Index first_ = 0;
  Mat matrix_ = nullptr;
};

/// PETSc's options, for as long as it lives.
struct WithOptions {
  explicit WithOptions(const std::string& text) { PetscOptionsInsertString(nullptr, text.c_str()); }
  ~WithOptions() { PetscOptionsClear(nullptr); }
};
