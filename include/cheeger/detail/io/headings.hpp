#pragma once

// What the name of a column, or of an edge's attribute, says about its role.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cheeger/detail/io/numbers.hpp>

namespace cheeger::detail {

using Cells = std::vector<std::string>;

enum class Role {
  unknown,  ///< Numbers that nothing explains: a coordinate, or perhaps a weight.
  text,
  blank,
  counter,  ///< The rows' numbers.
  id,
  time,
  weight,
  label,  ///< A class or a cluster.
  total,
};

/// A column's name without case, spaces or punctuation, so that "Node_1" is "node1".
inline std::string column_key(std::string_view name) {
  std::string key = lowercase(name);
  std::erase_if(key, [](char c) { return contains(" _-.#:", c); });
  return key;
}

/// Whether one of `wanted` is a word of the heading, as "id" is of "user_id" and "CustomerID".
inline bool has_word(std::string_view heading, std::initializer_list<std::string_view> wanted) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  for (std::size_t begin = 0, end = 0; end <= heading.size(); ++end) {
    const char c = end < heading.size() ? heading[end] : ' ';
    const bool gap = !is_lower(c) && !is_upper(c) && static_cast<unsigned char>(c) < 0x80;
    if (!gap && !(end > 0 && is_upper(c) && is_lower(heading[end - 1]))) continue;
    if (is_one_of(lowercase(heading.substr(begin, end - begin)), wanted)) return true;
    begin = end + (gap ? 1 : 0);
  }
  return false;
}

/// The headings that name the rows, whatever their cells hold.
inline bool is_name_heading(std::string_view heading) {
  return is_one_of(column_key(heading), {"name", "id", "node", "index", "unnamed0"});
}

/// The headings that name a weight, the surest first.
inline constexpr std::array<std::string_view, 9> weight_keys{
    "weight",   "weights",    "edgeweight",   "w", "value", "count",
    "strength", "similarity", "combinedscore"};

inline Role heading_role(std::string_view heading) {
  const std::string key = column_key(heading);
  if (is_name_heading(heading) || has_word(heading, {"id", "uid", "suid", "uuid"})) return Role::id;
  if (is_one_of(key, {"total", "totals", "grandtotal", "all", "sum"})) return Role::total;
  if (is_one_of(key, {"label", "target", "group", "part", "type", "species", "category", "outcome",
                      "digit", "truth", "ytrue"}) ||
      (has_word(heading,
                {"class", "cluster", "community", "label", "labels", "partition", "membership"}) &&
       !has_word(heading, {"size", "count"}))) {
    return Role::label;
  }
  if (key == "t" || has_word(heading, {"time", "timestamp", "ts", "date", "datetime", "year"})) {
    return Role::time;
  }
  const bool weight =
      std::find(weight_keys.begin(), weight_keys.end(), key) != weight_keys.end() || key == "n" ||
      has_word(heading, {"weight", "count", "counts", "freq", "frequency", "score", "similarity",
                         "strength", "correlation", "flow", "trips", "amount", "volume"});
  return weight ? Role::weight : Role::unknown;
}

inline bool is_distance_heading(const std::string& heading) {
  return has_word(heading, {"distance", "distances", "dist", "length", "dissimilarity"});
}

/// The place of the weight, or of the distance, among some headings, or −1 if none stands out.
inline Index find_weight(const Cells& headings, bool distances) {
  if (distances && std::count_if(headings.begin(), headings.end(), is_distance_heading) == 1)
    return std::find_if(headings.begin(), headings.end(), is_distance_heading) - headings.begin();
  for (const std::string_view key : weight_keys) {
    for (Index i = 0; i < std::ssize(headings); ++i) {
      if (column_key(headings[i]) == key) return i;
    }
  }
  const auto is_weight = [](const std::string& name) { return heading_role(name) == Role::weight; };
  if (std::count_if(headings.begin(), headings.end(), is_weight) != 1) return -1;
  return std::find_if(headings.begin(), headings.end(), is_weight) - headings.begin();
}

/// The columns of an edge's two ends.
struct Ends {
  Index source = 0;
  Index target = 1;
};

/// The usual names for the two ends, which also show that a row is a header.
inline std::optional<Ends> usual_ends(const Cells& header) {
  constexpr std::array<std::array<std::string_view, 2>, 16> usual{{{"source", "target"},
                                                                   {"from", "to"},
                                                                   {"src", "dst"},
                                                                   {"src", "dest"},
                                                                   {"src", "tgt"},
                                                                   {"source", "destination"},
                                                                   {"origin", "destination"},
                                                                   {"sourceid", "targetid"},
                                                                   {"sourcenode", "targetnode"},
                                                                   {"fromid", "toid"},
                                                                   {"fromnode", "tonode"},
                                                                   {"fromnodeid", "tonodeid"},
                                                                   {"sender", "receiver"},
                                                                   {"sender", "recipient"},
                                                                   {"node1", "node2"},
                                                                   {"id1", "id2"}}};
  Cells keys;
  for (const std::string& cell : header) keys.push_back(column_key(cell));
  for (const auto& [source, target] : usual) {
    const auto from = std::find(keys.begin(), keys.end(), source);
    const auto to = std::find(keys.begin(), keys.end(), target);
    if (from != keys.end() && to != keys.end()) return Ends{from - keys.begin(), to - keys.begin()};
  }
  return std::nullopt;
}

/// The pairs of headings that differ only as two ends do: "gene1" and "gene2" with no "gene3",
/// "Interactor A" and "Interactor B", or "from_stop" and "to_stop".
inline std::vector<Ends> paired_headings(const Cells& header) {
  struct Marks {
    std::string first;
    std::string second;
    std::string third = {};  ///< What would make the two a part of a series.
  };
  const std::vector<Marks> all_marks{
      {"source", "target"}, {"from", "to"},   {"src", "dst"},  {"origin", "destination"},
      {"origin", "dest"},   {"start", "end"}, {"1", "2", "3"}, {"a", "b", "c"},
      {"i", "j", "k"},      {"u", "v"},       {"row", "col"}};
  std::map<std::string, Index> columns;
  for (Index c = 0; c < std::ssize(header); ++c) columns.emplace(column_key(header[c]), c);
  std::vector<Ends> pairs;
  for (Index c = 0; c < std::ssize(header); ++c) {
    const std::string key = column_key(header[c]);
    const auto pair_up = [&](const Marks& marks, const std::string& before,
                             const std::string& after) {
      const auto other = columns.find(message(before, marks.second, after));
      if (other == columns.end() || (!pairs.empty() && pairs.back().source == c)) return;
      if (!marks.third.empty() && columns.contains(message(before, marks.third, after))) return;
      pairs.push_back({c, other->second});
    };
    for (const Marks& marks : all_marks) {
      if (key.ends_with(marks.first))
        pair_up(marks, key.substr(0, key.size() - marks.first.size()), "");
      if (key.starts_with(marks.first) && marks.first.size() > 1)
        pair_up(marks, "", key.substr(marks.first.size()));
    }
  }
  return pairs;
}

/// Whether the cells from `first` on only count, as in pandas's 0, 1, 2 and R's V1, V2, V3.
inline bool is_numbering(const Cells& cells, Index first = 0) {
  if (first >= std::ssize(cells)) return false;
  const std::string& start = cells[first];
  if (!is_one_of(start, {"0", "1", "V1", "X0", "X1"})) return false;
  const std::string letter = start.substr(0, start.size() - 1);
  for (Index i = first; i < std::ssize(cells); ++i) {
    if (cells[i] != letter + std::to_string(start.back() - '0' + i - first)) return false;
  }
  return true;
}

/// The column with this heading, or else with this number from 1, or else −1.
inline Index find_column(const Cells& header, Index width, const std::string& wanted) {
  const auto exact = std::find(header.begin(), header.end(), wanted);
  if (exact != header.end()) return exact - header.begin();
  const std::string key = column_key(wanted);
  for (Index c = 0; c < std::ssize(header) && whole_number(key) < 0; ++c) {
    if (column_key(header[c]) == key) return c;
  }
  const Index number = whole_number(wanted);
  return number >= 1 && number <= width ? number - 1 : -1;
}

}  // namespace cheeger::detail
