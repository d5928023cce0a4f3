#pragma once

// How messages name options.

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/numbers.hpp>
#include <cheeger/io/read_options.hpp>

namespace cheeger::detail {

/// Settings that go together, in the front end's words.
inline std::string remedy(const ReadOptions& options, const std::vector<Setting>& settings) {
  if (options.word_remedy) return options.word_remedy(settings);
  std::string words;
  for (const auto& [member, value] : settings) {
    words += words.empty() ? "" : ", ";
    words += member.starts_with("read_") ? member : "ReadOptions::" + member;
    const bool text = is_one_of(
        member, {"comments", "source", "target", "weight", "columns", "exclude", "label"});
    if (!value) continue;
    words += text                  ? " = \"" + *value + '"'
             : member == "decimal" ? " = '" + *value + '\''
                                   : " = " + *value;
  }
  return words;
}

inline std::string remedy(const ReadOptions& options, std::string member,
                          std::optional<std::string> value = {}) {
  return remedy(options, {Setting{std::move(member), std::move(value)}});
}

inline std::string header_remedy(const ReadOptions& options) {
  return message("use ", remedy(options, "header", "true"), " or ",
                 remedy(options, "header", "false"));
}

inline std::string two_mode_remedy(const ReadOptions& options) {
  return message("use ", remedy(options, "bipartite", "true"),
                 " if its rows and columns are different kinds of node, or ",
                 remedy(options, "read_points"), " if its rows are points");
}

inline bool refuses_negative(const ReadOptions& options) {
  return options.negative == Negative::refuse && !options.unweighted;
}

/// Follows the negative weight that a message has named.
inline std::string negative_remedy(const ReadOptions& options) {
  return message(": a weight must not be negative; use ", remedy(options, "negative", "drop"),
                 " or ", remedy(options, "negative", "absolute"));
}

/// Groups of options, which a format honours or refuses together.
enum OptionGroup : unsigned {
  for_tables = 1,
  for_ends = 2,
  for_named_weight = 4,
  for_weights = 8,
  for_two_modes = 16,
  for_points = 32,
  for_missing_values = 64,
  for_labels = 128,
};

/// The first option that is set and lies outside the groups, or nothing.
inline std::string_view option_outside(const ReadOptions& options, unsigned groups) {
  struct Option {
    std::string_view member;
    OptionGroup group;
    bool set;
  };
  const std::array<Option, 16> all{
      {{"separator", for_tables, options.separator.has_value()},
       {"decimal", for_tables, options.decimal.has_value()},
       {"header", for_tables, options.header.has_value()},
       {"comments", for_tables, options.comments.has_value()},
       {"source", for_ends, !options.source.empty()},
       {"target", for_ends, !options.target.empty()},
       {"weight", for_named_weight, !options.weight.empty()},
       {"unweighted", for_weights, options.unweighted},
       {"negative", for_weights, options.negative != Negative::refuse},
       {"distances", for_weights, options.distances.value_or(false)},
       {"bipartite", for_two_modes, options.bipartite},
       {"columns", for_points, !options.columns.empty()},
       {"exclude", for_points, !options.exclude.empty()},
       {"standardize", for_points, options.standardize},
       {"skip_incomplete", for_missing_values, options.skip_incomplete},
       {"label", for_labels, !options.label.empty()}}};
  for (const Option& option : all) {
    if (option.set && (option.group & groups) == 0) return option.member;
  }
  return {};
}

/// Refuses an option that the reader of `what` would ignore.
inline void accept_only(const ReadOptions& options, unsigned groups, std::string_view what) {
  const std::string_view member = option_outside(options, groups);
  if (!member.empty()) fail(remedy(options, std::string(member)), " does not apply to ", what);
}

}  // namespace cheeger::detail
