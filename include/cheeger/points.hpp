#pragma once

// Everything in cheeger.hpp, and the calls that start from points or pixels. Needs nanoflann.

#include <cheeger/cheeger.hpp>
#include <cheeger/cluster_points.hpp>
#include <cheeger/detail/neighbours/affinity.hpp>
#include <cheeger/detail/neighbours/neighbours.hpp>
#include <cheeger/detail/neighbours/pixel_graph.hpp>

#ifndef CHEEGER_COMPILED
#include <cheeger/detail/points/calls.hpp>
#endif
