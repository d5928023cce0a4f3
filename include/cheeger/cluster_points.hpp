#pragma once

#include <cheeger/detail/points/cluster_points.hpp>
#include <cheeger/detail/points/model.hpp>
