#pragma once

// PETSc's error codes as exceptions, and its objects as values that clean up after themselves.

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <cheeger/detail/core/errors.hpp>
#include <cheeger/petsc.hpp>

namespace cheeger::detail::petsc {

static_assert(std::is_same_v<PetscScalar, double>, "cheeger needs a PETSc built for real doubles");

using cheeger::petsc::Error;

inline void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* kind = nullptr;
  char* cause = nullptr;
  static_cast<void>(PetscErrorMessage(code, &kind, &cause));
  fail<Error>("PETSc: ", kind != nullptr ? kind : "error", ": ", cause);
}

/// While it lives, PETSc returns its errors. Its own handler ends all ranks but the first.
class ReturnedErrors {
 public:
  ReturnedErrors() { check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr)); }
  ~ReturnedErrors() { static_cast<void>(PetscPopErrorHandler()); }
  ReturnedErrors(const ReturnedErrors&) = delete;
  ReturnedErrors& operator=(const ReturnedErrors&) = delete;
};

/// Owns a `Mat`, `Vec` or other object.
template <class Handle, PetscErrorCode (*destroy)(Handle*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Owned() { static_cast<void>(destroy(&handle_)); }

  operator Handle() const { return handle_; }

  /// For the call that creates it.
  Handle* out() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

using OwnedMat = Owned<Mat, MatDestroy>;
using OwnedVec = Owned<Vec, VecDestroy>;

/// A vector over this rank's `size` numbers, which must outlive it.
inline OwnedVec vector_over(MPI_Comm comm, const double* numbers, Index size) {
  OwnedVec vector;
  check(VecCreateMPIWithArray(comm, 1, static_cast<PetscInt>(size), PETSC_DECIDE, numbers,
                              vector.out()));
  return vector;
}

/// Calls `visit(column, value)` along one of this rank's rows.
template <class Visit>
void for_each_in_row(Mat matrix, Index row, Visit visit) {
  PetscInt size = 0;
  const PetscInt* columns = nullptr;
  const double* values = nullptr;
  check(MatGetRow(matrix, static_cast<PetscInt>(row), &size, &columns, &values));
  const auto restore = [&](Mat held) {
    static_cast<void>(MatRestoreRow(held, static_cast<PetscInt>(row), &size, &columns, &values));
  };
  const std::unique_ptr<std::remove_pointer_t<Mat>, decltype(restore)> held(matrix, restore);
  for (PetscInt e = 0; e < size; ++e) visit(Index{columns[e]}, values[e]);
}

/// A square matrix of which this rank has `count` rows from `first` on. `row(i, add)` calls
/// `add(column, value)` for the entries of its i-th.
template <class Row>
OwnedMat matrix_from_rows(MPI_Comm comm, Index first, Index count, const Row& row) {
  std::vector<PetscInt> inside(count);
  std::vector<PetscInt> outside(count);
  for (Index i = 0; i < count; ++i) {
    row(i, [&](Index column, double) {
      ++(column >= first && column < first + count ? inside : outside)[i];
    });
  }
  OwnedMat matrix;
  const auto size = static_cast<PetscInt>(count);
  check(MatCreateAIJ(comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, 0, inside.data(), 0,
                     outside.data(), matrix.out()));
  std::vector<PetscInt> columns;
  std::vector<double> values;
  for (Index i = 0; i < count; ++i) {
    columns.clear();
    values.clear();
    row(i, [&](Index column, double value) {
      columns.push_back(static_cast<PetscInt>(column));
      values.push_back(value);
    });
    const auto node = static_cast<PetscInt>(first + i);
    check(MatSetValues(matrix, 1, &node, static_cast<PetscInt>(columns.size()), columns.data(),
                       values.data(), INSERT_VALUES));
  }
  check(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  return matrix;
}

}  // namespace cheeger::detail::petsc
