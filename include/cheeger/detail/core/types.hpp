#pragma once

#include <cstdint>

// g++ 12 warns inside its own AVX-512 intrinsics when Eigen is built with -march=native.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <Eigen/Core>
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

namespace cheeger {

/// Counts and positions.
using Index = Eigen::Index;

/// A node's number, from 0. A graph has fewer than 2^31 nodes; its edges are counted in `Index`.
using Node = std::int32_t;

/// One cluster number for each node.
using Labels = Eigen::VectorXi;

}  // namespace cheeger
