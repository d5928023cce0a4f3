#pragma once

/// @file
/// The library's version.

#include <string_view>

namespace cheeger {

/// As major.minor.patch.
inline constexpr std::string_view version = "0.1.0";

}  // namespace cheeger
