#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/io/io.hpp>

inline cheeger::GraphFile parse(std::string_view text, const cheeger::ReadOptions& options = {}) {
  return cheeger::read_graph(cheeger::Source::text(text), options);
}

/// Each edge under the names of its ends, the lesser first.
using NamedEdges = std::map<std::pair<std::string, std::string>, double>;

inline NamedEdges named_edges(const cheeger::Graph& graph, const cheeger::NodeNames& names) {
  NamedEdges edges;
  graph.for_each_edge([&](long from, long to, double weight) {
    edges[std::minmax(names[from], names[to])] = weight;
  });
  return edges;
}

inline NamedEdges edges_in(std::string_view text, const cheeger::ReadOptions& options = {}) {
  const cheeger::GraphFile file = parse(text, options);
  return named_edges(file.graph, file.names);
}

inline void apply_setting(const cheeger::Setting& setting, cheeger::ReadOptions& options) {
  const std::string& member = setting.member;
  const std::string value = setting.value.value_or("");
  if (member == "source") options.source = value;
  if (member == "target") options.target = value;
  if (member == "weight") options.weight = value;
  if (member == "header") options.header = value == "true";
  if (member == "distances") options.distances = value == "true";
  if (member == "unweighted") options.unweighted = true;
  if (member == "bipartite") options.bipartite = true;
  if (member == "skip_incomplete") options.skip_incomplete = true;
}

/// The options of each remedy, in the order of the error that refuses a graph. Empty if none does.
inline std::vector<cheeger::ReadOptions> remedies_for(std::string_view text) {
  std::vector<cheeger::ReadOptions> worded;
  const auto word = [&](const std::vector<cheeger::Setting>& settings) {
    worded.emplace_back();
    for (const auto& setting : settings) apply_setting(setting, worded.back());
    return '@' + std::to_string(worded.size() - 1);
  };
  std::vector<cheeger::ReadOptions> offered;
  try {
    parse(text, {.word_remedy = word});
  } catch (const cheeger::InputError& error) {
    const std::string message = error.what();
    for (auto at = message.find('@'); at != std::string::npos; at = message.find('@', at + 1)) {
      offered.push_back(worded.at(std::stoul(message.substr(at + 1))));
    }
  }
  return offered;
}

/// A line for each of 0 … count − 1.
template <class Line>
std::string lines(int count, const Line& line) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line(i) + '\n';
  return text;
}
