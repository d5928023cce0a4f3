#pragma once

// From a caller's matrix to a checked, symmetric graph.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <cheeger/detail/core/finite.hpp>
#include <cheeger/detail/graph/assemble.hpp>
#include <cheeger/detail/petsc/local_graph.hpp>

namespace cheeger::detail::petsc {

/// This rank's rows of a matrix, without the diagonal and the zeros.
struct MatrixRows {
  Mat matrix;
  PetscInt first = 0;
  PetscInt end = 0;

  explicit MatrixRows(Mat matrix) : matrix(matrix) {
    check(MatGetOwnershipRange(matrix, &first, &end));
  }

  [[nodiscard]] Index count() const { return end - first; }

  template <class Add>
  void operator()(Index i, const Add& add) const {
    const Index row = first + i;
    for_each_in_row(matrix, row, [&](Index column, double value) {
      require(is_weight(value), "entry (", row, ", ", column, ") is ", value,
              ": a weight must be finite and not negative");
      if (value != 0 && column != row) add(column, value);
    });
  }
};

/// What one pass learns about all ranks' rows.
struct Survey {
  bool symmetric;
  bool triangular;
  double lightest = std::numeric_limits<double>::max();
  double heaviest = 0;

  Survey(const Ranks& ranks, const MatrixRows& rows) {
    std::uint64_t fingerprint = 0;
    bool above = false;
    bool below = false;
    ranks.agree([&] {
      for (Index i = 0; i < rows.count(); ++i) {
        rows(i, [&](Index column, double weight) {
          fingerprint += mirror_fingerprint(rows.first + i, column, weight);
          (column > rows.first + i ? above : below) = true;
          lightest = std::min(lightest, weight);
          heaviest = std::max(heaviest, weight);
        });
      }
    });
    symmetric = ranks.sum(fingerprint) == 0;
    triangular = ranks.any(above) != ranks.any(below);
    lightest = ranks.min(lightest);
    heaviest = ranks.max(heaviest);
  }
};

/// Mirror entries may differ as in a `Graph`: by this share, or by its square beside the heaviest
/// entry of the row.
inline void require_near(const MatrixRows& rows, const MatrixRows& mirrors) {
  constexpr double tolerance = 1e-8;
  for (Index i = 0; i < rows.count(); ++i) {
    double heaviest = 0;
    rows(i, [&](Index, double weight) { heaviest = std::max(heaviest, weight); });
    rows(i, [&](Index column, double weight) {
      const Index row = rows.first + i;
      double mirror = 0;
      check(MatGetValue(mirrors.matrix, static_cast<PetscInt>(row), static_cast<PetscInt>(column),
                        &mirror));
      require(std::abs(weight - mirror) <= tolerance * std::max(weight, tolerance * heaviest),
              "the matrix is not symmetric: entry (", row, ", ", column, ") is ", weight,
              " and entry (", column, ", ", row, ") is ", mirror,
              "; add its transpose to ignore direction");
    });
  }
}

/// A triangle and its mirror image, or the mean of a nearly symmetric matrix and its transpose.
inline OwnedMat symmetrized(const Ranks& ranks, const MatrixRows& rows, bool triangular) {
  OwnedMat sum = matrix_from_rows(ranks.comm(), rows.first, rows.count(), rows);
  OwnedMat mirror;
  check(MatTranspose(sum, MAT_INITIAL_MATRIX, mirror.out()));
  if (!triangular) {
    ranks.agree([&] { require_near(rows, MatrixRows(mirror)); });
    check(MatScale(sum, 0.5));
  }
  check(MatAXPY(sum, triangular ? 1 : 0.5, mirror, DIFFERENT_NONZERO_PATTERN));
  return sum;
}

inline LocalGraph graph_of_rows(const Ranks& ranks, const MatrixRows& rows, const Survey& survey) {
  const bool weighted = survey.lightest < survey.heaviest;
  const double heaviest = survey.heaviest > 0 ? survey.heaviest : 1;
  constexpr double least_ratio = 1e-300;
  require(survey.lightest >= least_ratio * heaviest, "the weights range from ", survey.lightest,
          " to ", heaviest, ", which is too far for a double");
  // A power of two divides exactly.
  const double unit = weighted ? std::ldexp(1.0, std::ilogb(heaviest)) : heaviest;
  return {ranks, rows.count(), unit, weighted, [&](Index i, const auto& add) {
            rows(i, [&](Index column, double weight) { add(column, weight / unit); });
          }};
}

inline Ranks ranks_of(Mat matrix) {
  require(matrix != nullptr, "the matrix is null");
  return Ranks(PetscObjectComm(reinterpret_cast<PetscObject>(matrix)));
}

inline LocalGraph graph_of(Mat matrix) {
  const Ranks ranks = ranks_of(matrix);
  PetscBool assembled = PETSC_FALSE;
  check(MatAssembled(matrix, &assembled));
  require(!ranks.any(assembled == PETSC_FALSE),
          "the matrix is not assembled: call MatAssemblyBegin and MatAssemblyEnd");
  PetscInt height = 0;
  PetscInt width = 0;
  check(MatGetSize(matrix, &height, &width));
  require(height == width, "the matrix must be square, and this one is ", height, " x ", width);

  PetscBool is_half = PETSC_FALSE;
  check(PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(matrix), &is_half, MATSEQSBAIJ,
                                  MATMPISBAIJ, ""));
  OwnedMat whole;
  if (is_half == PETSC_TRUE) check(MatConvert(matrix, MATAIJ, MAT_INITIAL_MATRIX, whole.out()));
  const MatrixRows rows(is_half == PETSC_TRUE ? whole : matrix);
  PetscBool has_rows = PETSC_FALSE;
  check(MatHasOperation(rows.matrix, MATOP_GET_ROW, &has_rows));
  require(has_rows == PETSC_TRUE, "the matrix does not store its rows: convert it to MATAIJ");

  const Survey survey(ranks, rows);
  if (survey.symmetric) return graph_of_rows(ranks, rows, survey);
  const OwnedMat sum = symmetrized(ranks, rows, survey.triangular);
  return graph_of_rows(ranks, MatrixRows(sum), Survey(ranks, MatrixRows(sum)));
}

}  // namespace cheeger::detail::petsc
