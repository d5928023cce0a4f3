#pragma once

#include <cheeger/detail/eigen/laplacian_spectrum.hpp>
#include <cheeger/detail/eigen/smallest_eigenpairs.hpp>
