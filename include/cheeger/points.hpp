#pragma once

/// @file
/// Everything in `cheeger.hpp`, and the calls that start from points or pixels. Needs nanoflann.

#include <cheeger/detail/core/api.hpp>

#ifdef CHEEGER_SUPPORTED
#include <cheeger/cheeger.hpp>
#include <cheeger/cluster_points.hpp>
#include <cheeger/neighbours.hpp>

#ifndef CHEEGER_COMPILED
#include <cheeger/detail/neighbours/calls.hpp>
#include <cheeger/detail/points/calls.hpp>
#endif
#endif
