#pragma once

/// @file
/// The number and matrix types of every call.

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

#include <cheeger/detail/core/api.hpp>

/// Spectral partitioning and clustering.
namespace cheeger {

/// Counts and positions.
using Index = Eigen::Index;

/// A node's number, from 0. A graph has fewer than 2³¹ nodes; its edges are counted in `Index`.
using Node = std::int32_t;

/// One cluster number for each node.
using Labels = Eigen::VectorXi;

/// A dense matrix that is stored row by row.
template <class T>
using RowMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace cheeger
