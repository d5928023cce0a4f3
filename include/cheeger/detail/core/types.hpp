#pragma once

#include <cheeger/types.hpp>
