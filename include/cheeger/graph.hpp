#pragma once

#include <cheeger/detail/graph/graph.hpp>
