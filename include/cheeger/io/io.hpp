#pragma once

/// \file
/// Every reader and writer that needs Eigen alone.

#include <cheeger/detail/core/api.hpp>

#ifdef CHEEGER_SUPPORTED
#include <cheeger/io/read.hpp>
#include <cheeger/io/write.hpp>

#ifndef CHEEGER_COMPILED
#include <cheeger/detail/graph/calls.hpp>
#include <cheeger/detail/io/calls.hpp>
#endif
#endif
