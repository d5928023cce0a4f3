#pragma once

#include <cheeger/detail/graph/agreement.hpp>
#include <cheeger/detail/graph/measures.hpp>
