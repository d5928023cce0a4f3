#pragma once

// What arguments.cpp and reading_options.cpp share.

#include <algorithm>
#include <array>
#include <climits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <CLI/CLI.hpp>

#include "request.hpp"

namespace cli {

inline const CLI::Validator& positive() {
  static const CLI::Validator validator = CLI::Range(1, INT_MAX).description("");
  return validator;
}

/// Takes off leading zeros, since CLI11 would read 010 as octal. Returns what is wrong, if
/// anything.
inline std::string as_decimal(std::string& text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) {
    return "must be a whole number, not " + text;
  }
  text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
  return "";
}

/// An option that takes a number of the type `Number`.
template <class Number, class Target>
CLI::Option* add_number(CLI::App& app, const std::string& name, Target& target,
                        const std::string& help) {
  CLI::Option* option = app.add_option_function<Number>(
      name, [&](Number value) { target = value; }, help);
  if (std::is_integral_v<Number>) option->transform(CLI::Validator(as_decimal, ""));
  return option->type_name(std::is_integral_v<Number> ? "N" : "X");
}

template <class Number>
CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<Number>& target,
                          const std::string& help) {
  return add_number<Number>(app, name, target, help);
}

inline CLI::Option* add_words(CLI::App& app, const std::string& name, std::string& target,
                              const std::vector<std::string>& words, const std::string& help) {
  return app.add_option(name, target, help)
      ->check(CLI::IsMember(words).description(""))
      ->type_name("WORD");
}

/// Those of the reading options that do not apply to points.
inline constexpr std::array edge_options{"--source",     "--target",   "--weight",
                                         "--unweighted", "--negative", "--distances",
                                         "--affinities", "--bipartite"};

/// The options for any input.
void add_reading_options(CLI::App& command, cheeger::ReadOptions& read);

/// The options that shape and compare points.
std::vector<CLI::Option*> add_coordinate_options(CLI::App& command, Request& request);

/// --points, and the options that need it.
void add_point_options(CLI::App& command, Request& request);

}  // namespace cli
