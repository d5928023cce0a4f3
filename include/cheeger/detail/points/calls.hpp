#pragma once

#include <cheeger/cluster_points.hpp>
