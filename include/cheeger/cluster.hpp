#pragma once

#include <cheeger/detail/cluster/spectral_clustering.hpp>
