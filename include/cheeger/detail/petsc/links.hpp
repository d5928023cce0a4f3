#pragma once

#include <algorithm>
#include <vector>

#include <petscsf.h>

#include <cheeger/detail/petsc/ranks.hpp>

namespace cheeger::detail::petsc {

/// Links to nodes of any rank, along which values travel. Making and using them is collective.
class Links {
 public:
  /// This rank has `own` nodes, and links once to each of `nodes`.
  Links(const Ranks& ranks, Index own, std::vector<PetscInt> nodes) : nodes_(std::move(nodes)) {
    std::sort(nodes_.begin(), nodes_.end());
    nodes_.erase(std::unique(nodes_.begin(), nodes_.end()), nodes_.end());
    nodes_.shrink_to_fit();
    Owned<PetscLayout, PetscLayoutDestroy> layout;
    check(PetscLayoutCreateFromSizes(ranks.comm(), static_cast<PetscInt>(own), PETSC_DECIDE, 1,
                                     layout.out()));
    check(PetscSFCreate(ranks.comm(), forest_.out()));
    check(PetscSFSetGraphLayout(forest_, layout, static_cast<PetscInt>(size()), nullptr,
                                PETSC_COPY_VALUES, nodes_.data()));
  }

  [[nodiscard]] Index size() const { return std::ssize(nodes_); }
  [[nodiscard]] Index node(Index link) const { return nodes_[link]; }
  [[nodiscard]] Index link_to(Index node) const {
    return std::lower_bound(nodes_.begin(), nodes_.end(), node) - nodes_.begin();
  }

  /// Gives each link the value that its node has in its rank's `own`.
  template <class T>
  void fetch(const T* own, T* linked) const {
    check(PetscSFBcastBegin(forest_, mpi_type<T>(), own, linked, MPI_REPLACE));
    check(PetscSFBcastEnd(forest_, mpi_type<T>(), own, linked, MPI_REPLACE));
  }

  /// The other way: folds each link's value into its node's.
  template <class T>
  void send(const T* linked, T* own, MPI_Op operation) const {
    check(PetscSFReduceBegin(forest_, mpi_type<T>(), linked, own, operation));
    check(PetscSFReduceEnd(forest_, mpi_type<T>(), linked, own, operation));
  }

 private:
  std::vector<PetscInt> nodes_;
  Owned<PetscSF, PetscSFDestroy> forest_;
};

}  // namespace cheeger::detail::petsc
