#pragma once

#include <petscksp.h>

#include <cheeger/detail/petsc/local_graph.hpp>

namespace cheeger::detail::petsc {

enum class Preconditioner {
  polynomial,            ///< A few Chebyshev steps, for well-mixed graphs.
  smoothed_aggregation,  ///< Multigrid for meshes (Vaněk, Mandel and Brezina, 1996).
  plain_aggregation,     ///< Weaker multigrid, whose coarse matrices stay sparse on any graph.
};

inline void set_preconditioner(PC pc, Preconditioner kind, const LocalGraph& graph) {
  if (kind == Preconditioner::polynomial) {
    // Jacobi scaling puts the spectrum within 0 and 2. The steps aim at the part above `bottom`;
    // more of them save iterations, but no time.
    constexpr PetscInt steps = 3;
    constexpr double bottom = 0.15;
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
  check(PCGAMGSetReuseInterpolation(pc, PETSC_TRUE));
  check(PCGAMGSetNSmooths(pc, kind == Preconditioner::smoothed_aggregation ? 1 : 0));
  // No aggregate reaches across an edge with less than this share of the mean weight at its ends.
  constexpr double weak_share = 0.1;
  double threshold = weak_share / graph.mean_row_size();
  check(PCGAMGSetThreshold(pc, &threshold, 1));
}

/// Wide aggregates save memory, but follow uneven weights badly. PETSc 3.18 resets this choice when
/// it reads the options, so it is made afterwards.
inline void narrow_aggregates(PC pc) {
  const char* prefix = nullptr;
  PetscBool chosen = PETSC_FALSE;
  check(PCGetOptionsPrefix(pc, &prefix));
  check(PetscOptionsHasName(nullptr, prefix, "-pc_gamg_aggressive_coarsening", &chosen));
  if (chosen == PETSC_FALSE) check(PCGAMGSetAggressiveLevels(pc, 0));
}

}  // namespace cheeger::detail::petsc
