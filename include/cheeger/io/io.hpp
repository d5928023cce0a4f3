#pragma once

// Every reader and writer.

#include <cheeger/detail/io/read_graph.hpp>
#include <cheeger/detail/io/read_labels.hpp>
#include <cheeger/detail/io/read_points.hpp>
#include <cheeger/detail/io/write.hpp>
