#pragma once

#include <array>
#include <charconv>
#include <string>
#include <type_traits>

#include <cheeger/errors.hpp>

namespace cheeger::detail {

template <class Part>
[[gnu::noinline]] void append(std::string& text, const Part& part) {
  if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
    std::array<char, 48> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + 48, part).ptr);
  } else {
    text += part;
  }
}

/// Joins text and numbers, whatever the locale.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class Error = InputError, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) {
  throw Error(message(parts...));
}

template <class Error = InputError, class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    fail<Error>(parts...);
  }
}

}  // namespace cheeger::detail
