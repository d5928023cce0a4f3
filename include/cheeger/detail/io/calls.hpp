#pragma once

#include <cheeger/detail/io/read_options.hpp>
