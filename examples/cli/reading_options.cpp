// The options that say how to read a file, and how a reader's remedy reads as such options.

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "options.hpp"

namespace cli {
namespace {

/// An option that takes one of some words, each of which stands for a value.
template <class Target, class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Target& target,
                        const std::map<std::string, Value>& values, const std::string& help) {
  const auto choose = [&target, values, name](const std::string& word) {
    if (!values.contains(word)) throw UsageError(name + " cannot be \"" + word + "\"");
    target = values.at(word);
  };
  return app.add_option_function<std::string>(name, choose, help)->type_name("WORD");
}

CLI::Option* add_columns(CLI::App& app, const std::string& name, std::vector<std::string>& target,
                         const std::string& help) {
  return app.add_option(name, target, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
}

/// As a shell needs it.
std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == ',';
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

std::string as_option(const cheeger::Setting& setting) {
  const std::map<std::string, std::string> renamed{{"read_points", "--points"},
                                                   {"header=false", "--no-header"},
                                                   {"distances=false", "--affinities"},
                                                   {"format=edge_list", "--format edges"},
                                                   {"format=adjacency_table", "--format dense"},
                                                   {"decimal=.", "--decimal point"},
                                                   {"decimal=,", "--decimal comma"}};
  const auto& [member, value] = setting;
  const auto found = renamed.find(value ? member + '=' + *value : member);
  if (found != renamed.end()) return found->second;
  std::string option = "--" + member;
  std::replace(option.begin(), option.end(), '_', '-');
  return !value || value == "true" ? option : option + ' ' + shell_word(*value);
}

}  // namespace

std::string as_options(const std::vector<cheeger::Setting>& settings) {
  std::string words;
  for (const cheeger::Setting& setting : settings)
    words += (words.empty() ? "" : " ") + as_option(setting);
  return words;
}

void add_reading_options(CLI::App& command, cheeger::ReadOptions& read) {
  using cheeger::GraphFormat;
  using cheeger::Negative;
  const std::map<std::string, GraphFormat> formats{
      {"auto", GraphFormat::automatic},        {"edges", GraphFormat::edge_list},
      {"edgelist", GraphFormat::edge_list},    {"csv", GraphFormat::edge_list},
      {"mtx", GraphFormat::matrix_market},     {"metis", GraphFormat::metis},
      {"dense", GraphFormat::adjacency_table}, {"gml", GraphFormat::gml},
      {"graphml", GraphFormat::graphml},       {"pajek", GraphFormat::pajek}};
  const std::map<std::string, char> separators{
      {"comma", ','}, {",", ','},     {"semicolon", ';'}, {";", ';'}, {"tab", '\t'},
      {"\t", '\t'},   {"space", ' '}, {" ", ' '},         {"|", '|'}, {":", ':'}};
  const std::map<std::string, char> marks{{".", '.'}, {"point", '.'}, {",", ','}, {"comma", ','}};
  const std::map<std::string, Negative> negatives{{"drop", Negative::drop},
                                                  {"absolute", Negative::absolute}};
  const auto set = [&](const std::string& name, std::optional<bool>& target, bool value,
                       const std::string& help) {
    return command.add_flag_callback(
        name, [&target, value] { target = value; }, help);
  };
  for (CLI::Option* option :
       {add_choice(command, "--format", read.format, formats,
                   "edges, dense, mtx, metis, gml, graphml or pajek"),
        add_choice(command, "--separator", read.separator, separators,
                   "comma, semicolon, tab, space, | or :"),
        add_choice(command, "--decimal", read.decimal, marks,
                   "point or comma; the other may group thousands"),
        set("--header", read.header, true, "The table starts with a header"),
        set("--no-header", read.header, false, "It does not")->excludes("--header"),
        command
            .add_option_function<std::string>(
                "--comments", [&](const std::string& text) { read.comments = text; },
                "What starts a comment line (#%), or '' for nothing")
            ->type_name("MARKS"),
        command.add_option("--source", read.source, "One end of an edge, by name or number")
            ->type_name("COLUMN"),
        command.add_option("--target", read.target, "The other end")->type_name("COLUMN"),
        command.add_option("--weight", read.weight, "The weight's column or attribute")
            ->type_name("COLUMN"),
        command.add_flag("--unweighted", read.unweighted, "Give every edge the weight 1")
            ->excludes("--weight"),
        add_choice(command, "--negative", read.negative, negatives,
                   "drop or absolute: what to do with negative weights"),
        set("--distances", read.distances, true, "The numbers are distances, not weights")
            ->excludes("--unweighted"),
        set("--affinities", read.distances, false,
            "They are weights, though they look like distances")
            ->excludes("--distances"),
        command.add_flag("--bipartite", read.bipartite,
                         "The two ends, or rows and columns, are different kinds of node"),
        command.add_flag("--skip-incomplete", read.skip_incomplete,
                         "Leave out each row that lacks a value")}) {
    option->group("Reading (found from the file unless given)");
  }
}

std::vector<CLI::Option*> add_coordinate_options(CLI::App& command, Request& request) {
  std::vector options{
      add_words(command, "--metric", request.metric, {"euclidean", "cosine"},
                "euclidean (the default) or cosine (the default for sparse rows)"),
      add_optional(command, "--neighbours,--neighbors", request.neighbours,
                   "How many to join each point to")
          ->check(positive()),
      add_columns(command, "--columns", request.read.columns,
                  "The coordinates, by name, number or range (2-65)"),
      add_columns(command, "--exclude", request.read.exclude, "Columns that are no coordinates"),
      command.add_flag("--standardize", request.read.standardize,
                       "Bring each coordinate to mean 0 and variance 1")};
  for (CLI::Option* option : options) option->group("Points");
  return options;
}

void add_point_options(CLI::App& command, Request& request) {
  CLI::Option* points =
      command.add_flag("--points", request.points, "FILE has a row for each point")
          ->group("Points");
  for (const char* name : edge_options) points->excludes(name);
  for (CLI::Option* option : add_coordinate_options(command, request)) option->needs(points);
}

}  // namespace cli
