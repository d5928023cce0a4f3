#pragma once

#include <cheeger/version.hpp>
