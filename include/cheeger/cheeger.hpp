#pragma once

// Everything that needs Eigen alone.

#include <cheeger/cluster.hpp>
#include <cheeger/detail/core/version.hpp>
#include <cheeger/detail/cut/exact_cut.hpp>
#include <cheeger/detail/cut/improve_cut.hpp>
#include <cheeger/detail/cut/local_cluster.hpp>
#include <cheeger/detail/cut/minimum_cut.hpp>
#include <cheeger/detail/cut/recursive_bisection.hpp>
#include <cheeger/detail/cut/refine_clusters.hpp>
#include <cheeger/detail/cut/sweep_cut.hpp>
#include <cheeger/detail/graph/components.hpp>
#include <cheeger/detail/graph/generators.hpp>
#include <cheeger/detail/graph/matrices.hpp>
#include <cheeger/detail/partition/partition.hpp>
#include <cheeger/scores.hpp>
#include <cheeger/spectrum.hpp>

#ifndef CHEEGER_COMPILED
#include <cheeger/detail/cluster/calls.hpp>
#include <cheeger/detail/eigen/calls.hpp>
#endif
