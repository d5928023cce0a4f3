#pragma once

#include <cheeger/spectrum.hpp>
