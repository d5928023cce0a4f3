#pragma once

#include <cheeger/cluster.hpp>
