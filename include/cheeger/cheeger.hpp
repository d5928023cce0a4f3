#pragma once

/// @file
/// Everything that needs Eigen alone. Include this, `points.hpp` or `io/io.hpp`: the other headers
/// only declare their calls.

#include <cheeger/detail/core/api.hpp>

#ifdef CHEEGER_SUPPORTED
#include <cheeger/cluster.hpp>
#include <cheeger/confidence.hpp>
#include <cheeger/cut.hpp>
#include <cheeger/generators.hpp>
#include <cheeger/graph.hpp>
#include <cheeger/kmeans.hpp>
#include <cheeger/matrices.hpp>
#include <cheeger/partition.hpp>
#include <cheeger/scores.hpp>
#include <cheeger/spectrum.hpp>
#include <cheeger/version.hpp>

#ifndef CHEEGER_COMPILED
#include <cheeger/detail/cluster/calls.hpp>
#include <cheeger/detail/cut/calls.hpp>
#include <cheeger/detail/eigen/calls.hpp>
#include <cheeger/detail/graph/calls.hpp>
#include <cheeger/detail/kmeans/calls.hpp>
#include <cheeger/detail/partition/calls.hpp>
#endif
#endif
