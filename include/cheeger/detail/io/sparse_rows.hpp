#pragma once

// A file's entries as an Eigen matrix.

#include <limits>

#include <cheeger/detail/graph/assemble.hpp>
#include <cheeger/points_ref.hpp>

namespace cheeger::detail {

/// Copies the first `rows` of sorted rows, whose targets count from `first_column`.
inline void copy_rows(const Csr& from, Index rows, Index columns, Index first_column,
                      SparseRows& to) {
  require<LimitError>(from.entries() < std::numeric_limits<Node>::max(),
                      "a sparse matrix must have fewer than 2^31 entries");
  to.resize(rows, columns);
  to.resizeNonZeros(from.entries());
  for (Index row = 0; row <= rows; ++row)
    to.outerIndexPtr()[row] = static_cast<Node>(from.offsets[row]);
  for (Index entry = 0; entry < from.entries(); ++entry) {
    to.innerIndexPtr()[entry] = static_cast<Node>(from.targets[entry] - first_column);
    to.valuePtr()[entry] = from.weight(entry);
  }
}

}  // namespace cheeger::detail
