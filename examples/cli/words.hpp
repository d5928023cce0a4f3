#pragma once

// Numbers and names as a person reads them.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <type_traits>

#include <cheeger/types.hpp>

namespace cli {

using cheeger::Index;

/// Joins text and numbers, which take the fewest digits that read back exactly.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string text;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
      std::array<char, 32> digits{};
      text.append(digits.data(), std::to_chars(digits.data(), &digits.back(), part).ptr);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

/// 1,234,567
inline std::string grouped(Index count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

/// "1 node", "2,000 nodes"
inline std::string counted(Index count, std::string_view noun) {
  return message(grouped(count), ' ', noun, count == 1 ? "" : "s");
}

/// To three significant digits, or whole if it is large.
inline std::string rounded(double value) {
  if (std::isinf(value)) return "over 1e+308";
  if (value >= 100 && value < 1e15) return grouped(std::llround(value));
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::general, 3)
                           .ptr};
}

/// Never rounds a little to 0%, nor nearly all to 100%.
inline std::string percent(double share) {
  if (share > 0.995 && share < 1) return "over 99%";
  return share > 0 && share < 0.095 ? rounded(std::max(0.01, std::round(1e4 * share) / 100)) + '%'
                                    : message(std::lround(100 * share), '%');
}

/// Valid UTF-8 without control characters, of at most `longest` characters.
std::string printable(const std::string& text, Index longest = 1000);

}  // namespace cli
