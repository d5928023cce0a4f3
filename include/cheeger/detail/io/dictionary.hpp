#pragma once

// The Python dictionaries with which NetworkX ends each row: {'weight': 2.5, 'kind': 'friend'}.

#include <optional>
#include <string_view>

#include <cheeger/detail/io/numbers.hpp>

namespace cheeger::detail {

/// Calls `visit(key, value)` for each item whose key is a string. Nested values stay whole.
template <class Visit>
void for_each_item(std::string_view text, const Visit& visit) {
  // Most hold one item, which needs no scan.
  const std::size_t key_end = text.find("': ");
  if (key_end != std::string_view::npos && text.starts_with("{'") && !contains(text, ',')) {
    const std::size_t value = key_end + 3;
    if (key_end > 2)
      visit(text.substr(2, key_end - 2), text.substr(value, text.size() - 1 - value));
    return;
  }
  std::size_t item = 1;
  std::size_t colon = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0) {
      if (c == quote) quote = 0;
      if (c == '\\') ++i;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (depth == 0 && c == ':') {
      colon = i;
    } else if (depth == 0 && (c == ',' || c == '}')) {
      const std::string_view key = colon > item ? trimmed(text.substr(item, colon - item)) : "";
      if (key.size() > 2 && key[0] == '\'') {
        visit(key.substr(1, key.size() - 2), trimmed(text.substr(colon + 1, i - colon - 1)));
      }
      item = i + 1;
    } else {
      depth += static_cast<int>(c == '(' || c == '[' || c == '{') -
               static_cast<int>(c == ')' || c == ']' || c == '}');
    }
  }
}

/// A number as Python prints it, perhaps as NumPy's np.float64(2.5) or as the string '2.5'.
inline std::optional<double> python_number(std::string_view text) {
  if (text.starts_with("np.") && text.ends_with(')')) {
    text.remove_suffix(1);
    text.remove_prefix(text.find('(') + 1);
  }
  if (text.size() > 2 && text[0] == '\'') text = text.substr(1, text.size() - 2);
  return plain_number(text);
}

}  // namespace cheeger::detail
