#pragma once

#include <cheeger/io/io.hpp>
