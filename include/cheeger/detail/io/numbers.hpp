#pragma once

// From a cell's text to a number, whatever the locale.

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <locale>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <cheeger/types.hpp>

namespace cheeger::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool contains(std::string_view text, char c) {
  return text.find(c) != std::string_view::npos;
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

inline std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// A cell as a message shows it: in quotes, short, and without control characters.
inline std::string shown(std::string_view cell) {
  constexpr std::size_t longest = 40;
  std::string text(cell.substr(0, longest));
  for (char& c : text) c = static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return '"' + text + (cell.size() > longest ? "...\"" : "\"");
}

/// The value of plain digits with no sign or leading zero, and otherwise −1.
inline Index whole_number(std::string_view text) {
  if (text.empty() || text.size() > 18 || (text[0] == '0' && text.size() > 1)) return -1;
  Index value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return -1;
    value = 10 * value + (c - '0');
  }
  return value;
}

/// The value of digits around a point, if they are so few that one division rounds it correctly
/// (Clinger, 1990), and otherwise −1.
inline double short_decimal(std::string_view text) {
  static constexpr std::array<double, 16> powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (text.size() < 2 || text.size() > powers.size()) return -1;
  Index digits = 0;
  const char* point = nullptr;
  for (const char& c : text) {
    if (is_digit(c)) {
      digits = 10 * digits + (c - '0');
    } else if (c != '.' || std::exchange(point, &c) != nullptr) {
      return -1;
    }
  }
  return point == nullptr ? -1 : static_cast<double>(digits) / powers[&text.back() - point];
}

/// A finite number with a decimal point, as C writes it. NaN and infinity are refused by their
/// letters, which no compiler flag can optimize away.
inline std::optional<double> plain_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  if (text.size() <= first || !(is_digit(text[first]) || text[first] == '.')) return std::nullopt;
  if (const double size = short_decimal(text.substr(first)); size >= 0)
    return first > 0 ? -size : size;
#ifdef __cpp_lib_to_chars
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
#else  // libc++ has no from_chars for floating point before version 20.
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const double value = strtod_l(terminated.c_str(), &stop, c_locale);
  const bool out_of_range = errno == ERANGE && (value == 0 || std::abs(value) > 1);
  const bool hexadecimal = contains(text, 'x') || contains(text, 'X');
  if (out_of_range || hexadecimal || stop != &terminated[text.size()]) return std::nullopt;
#endif
  return value;
}

/// As `whole_number`, but also of a whole number written as a float, such as 7.0 or 1e+05.
inline Index whole_value(std::string_view text) {
  if (text.find_first_of(".eE") == std::string_view::npos) return whole_number(text);
  const double value = plain_number(text).value_or(-1);
  return value >= 0 && value < 0x1p53 && value == std::floor(value) ? static_cast<Index>(value)
                                                                    : -1;
}

/// Whether the text is a whole number in groups of three digits, such as 12,345.
inline bool is_grouped(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != mark : !is_digit(text[i])) return false;
  }
  return true;
}

/// How a file writes its numbers.
struct NumberStyle {
  char decimal = '.';
  bool thousands = false;  ///< Whether the other mark may group thousands.

  [[nodiscard]] std::optional<double> parse(std::string_view text) const {
    constexpr std::string_view typeset_minus = "\xe2\x88\x92";
    if (decimal == '.') {
      if (const auto value = plain_number(text)) return value;
    }
    const bool typeset = text.starts_with(typeset_minus);
    if (typeset) text.remove_prefix(typeset_minus.size());
    if (decimal == '.' && !thousands && !typeset) return std::nullopt;
    const char other = decimal == '.' ? ',' : '.';
    const std::size_t point = std::min(text.find(decimal), text.size());
    std::string plain(text.substr(0, point));
    if (thousands && is_grouped(plain, other)) std::erase(plain, other);
    if (contains(plain, other)) return std::nullopt;
    if (point < text.size()) plain.append(".").append(text.substr(point + 1));
    return plain_number(typeset ? "-" + plain : plain);
  }
};

inline std::optional<double> number_in_any_style(std::string_view cell) {
  const auto value = NumberStyle{'.', true}.parse(cell);
  return value ? value : NumberStyle{',', true}.parse(cell);
}

inline constexpr std::size_t longest_missing_mark = 4;

/// Whether a cell is empty, or is what R, pandas, a spreadsheet or a database writes for no value.
inline bool is_missing(std::string_view cell) {
  return cell.size() <= longest_missing_mark &&
         is_one_of(cell, {"", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL",
                          "null", "None", "?"});
}

/// Whether a cell is a number in any style, or stands for a missing or an infinite one.
inline bool is_numeric(std::string_view cell) {
  return !cell.empty() && (number_in_any_style(cell) || is_missing(cell) ||
                           is_one_of(cell, {"inf", "-inf", "Inf", "-Inf"}));
}

}  // namespace cheeger::detail
