#pragma once

// Labels by the nodes' names, or one a line.

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <cheeger/detail/io/formats.hpp>
#include <cheeger/detail/io/node_finder.hpp>
#include <cheeger/detail/io/npy.hpp>
#include <cheeger/detail/io/table.hpp>
#include <cheeger/io/read.hpp>

namespace cheeger::detail {

/// The labels as they are read, numbered in the order of the file; −1 for a node without one.
struct RawLabels {
  Labels labels;
  NameIndex clusters = {};

  /// 1 and 1.0 are one label.
  Node number(const Tokenizer& row, Index column) {
    const std::string_view text = row[column].text;
    if (text.empty()) row.fail("the label is missing");
    const bool negative = text[0] == '-';
    const std::string_view size = text.substr(negative ? 1 : 0);
    const Index value = contains(size, '.') ? whole_value(size) : -1;
    return value < 0 ? clusters.add(text) : clusters.add(message(negative ? -value : value));
  }
};

/// The labels in a column, whose rows are the nodes in order.
inline RawLabels read_labels_in_order(const Table& table, Index column, const NodeNames& names,
                                      Remarks& remarks) {
  RawLabels raw{Labels(names.size())};
  std::vector<Node> lines;
  for (Tokenizer row = table.rows(); table.next_row(row, column + 1);)
    lines.push_back(raw.number(row, column));
  const std::string_view first = table.sample().rows[0][column];
  const bool heading = table.header().empty() && !is_numeric(first) &&
                       std::count(lines.begin(), lines.end(), 0) == 1 &&
                       (std::ssize(lines) > names.size() || table.sample().numeric(column));
  if (heading) lines.erase(lines.begin());
  const bool numbered = std::ssize(lines) == names.size() + 1 && first == "0";
  require(std::ssize(lines) == names.size(), "there are ", lines.size(), " labels for ",
          names.size(), " nodes",
          numbered ? "; if the first 0 is a header, as pandas writes, delete it" : "");
  const std::vector<Node> order = line_order(names);
  for (Index line = 0; line < names.size(); ++line) raw.labels[order[line]] = lines[line];
  if (!std::is_sorted(order.begin(), order.end())) {
    remarks.notes.emplace_back(
        "The labels have no names, so they were given to the nodes by rising number.");
  }
  return raw;
}

/// The first row that is no node's, and that has a usual heading or the one that the options give.
inline std::optional<Index> find_label_header(const Sample& sample, const NodeFinder& nodes,
                                              const ReadOptions& options) {
  const SampleRow& top = sample.rows[0];
  const bool ours = top[0] == "node" && top[1] == "cluster";
  // pandas's 0,1 is a header unless it is the only row of a node called 0.
  if (ours || (numbers_the_columns(top) &&
               (nodes.find("0") < 0 || std::any_of(sample.rows.begin() + 1, sample.rows.end(),
                                                   [](auto& row) { return row[0] == "0"; }))))
    return 0;
  for (Index index = 0; index < std::min(std::ssize(sample.rows), longest_title); ++index) {
    const SampleRow& row = sample.rows[index];
    if (row.size() >= sample.width - 1 && has_heading(row.cells, {options.label})) return index;
    if (nodes.find(row[0]) >= 0) break;
    const auto is_heading = [](const std::string& cell) {
      return is_name_heading(cell) ||
             is_one_of(column_key(cell), {"cluster", "label", "class", "community"});
    };
    if (row.size() >= sample.width - 1 &&
        std::any_of(row.cells.begin(), row.cells.end(), is_heading))
      return index;
  }
  return std::nullopt;
}

/// The column whose cells are nodes, or −1. Among several, a heading decides, and row numbers lose.
inline Index find_node_column(const Table& table, const NodeFinder& nodes, Index label) {
  std::vector<Index> found(table.width());
  for (Index c = 0; c < table.width(); ++c) {
    if (c == label || (heading_role(table.heading(c)) == Role::label && table.width() == 2))
      continue;
    if (column_key(table.heading(c)) == "node") return c;
    std::set<Node> different;
    for (const SampleRow& row : table.sample().rows) different.insert(nodes.find(row[c]));
    found[c] = std::ssize(different) - static_cast<Index>(different.contains(-1));
  }
  const Index most = *std::max_element(found.begin(), found.end());
  const auto merit = [&](Index c) {
    const bool fit = 2 * found[c] > most && table[c].distinct;
    const bool numbers_rows =
        table.width() > 2 && table.heading(c).empty() && table[c].sorted && table[c].numeric;
    return std::tuple(fit && is_name_heading(table.heading(c)), fit && !numbers_rows, found[c]);
  };
  Index best = 0;
  for (Index c = 1; c < table.width(); ++c) best = merit(c) > merit(best) ? c : best;
  const bool first_of_two =
      table.width() == 2 && found[0] > 0 && !is_name_heading(table.heading(1));
  return most == 0 ? -1 : first_of_two && 2 * found[0] >= most ? 0 : best;
}

/// The one column that is left, or else the one that is headed as a class and groups some rows.
inline Index find_label_column(const Table& table, Index name, const ReadOptions& options) {
  std::vector<Index> others;
  std::vector<Index> classes;
  for (Index c = 0; c < table.width(); ++c) {
    if (c == name || table[c].role == Role::blank) continue;
    if (column_key(table.heading(c)) == "cluster") return c;
    const bool groups = !table[c].distinct || std::ssize(table.sample().rows) < rows_for_a_pattern;
    if (groups || table.width() == 2) others.push_back(c);
    if (groups && table[c].role == Role::label) classes.push_back(c);
  }
  const std::vector<Index>& candidates = classes.empty() ? others : classes;
  if (candidates.size() == 1) return candidates[0];
  std::string choices = candidates.empty() ? remedy(options, "label") : "";
  for (std::size_t i = 0; i < std::min<std::size_t>(candidates.size(), 4); ++i) {
    choices += (i > 0 ? " or " : "") + remedy(options, "label", table.reference(candidates[i]));
  }
  fail(candidates.empty() ? "no column groups the nodes" : "several columns could hold the labels",
       "; use ", choices);
}

inline RawLabels read_labels_by_name(const Table& table, Index name, Index label,
                                     const NodeFinder& nodes, const NodeNames& names,
                                     Remarks& remarks) {
  const Index side = names.has_sides() ? find_column(table.header(), 0, "side") : -1;
  RawLabels raw{Labels::Constant(names.size(), -1)};
  Index strangers = 0;
  std::string first_stranger;
  for (Tokenizer row = table.rows(); table.next_row(row, std::max({name, label, side}) + 1);) {
    const Node node = nodes.find(row[name].text, side < 0 ? -1 : row[side].whole);
    if (node < 0) {
      if (strangers++ == 0)
        first_stranger = message(shown(row[name].text), " on line ", row.line());
      continue;
    }
    const Node cluster = raw.number(row, label);
    const int earlier = std::exchange(raw.labels[node], cluster);
    if (earlier >= 0 && earlier != cluster)
      row.fail(shown(row[name].text), " has another label above");
  }
  for (Index node = 0; node < names.size(); ++node) {
    if (raw.labels[node] >= 0) continue;
    fail("node ", shown(names[node]), " has no label (", (raw.labels.array() < 0).count(), " of ",
         names.size(), " have none)",
         strangers > 0 ? ", and " + first_stranger + " is no node" : "",
         names.has_sides() && side < 0
             ? "; where two sides share names, a column \"side\" must hold 0 or 1"
             : "");
  }
  if (strangers > 0) {
    remarks.warnings.push_back(message("Left out ", strangers,
                                       " labels of nodes that the graph lacks, from ",
                                       first_stranger, "."));
  }
  return raw;
}

inline RawLabels read_raw_labels(std::string_view text, const NodeNames& names, ReadOptions options,
                                 Remarks& remarks) {
  Sample sample = sample_table(text, options);
  if (sample.width < 2 || std::none_of(sample.rows.begin(), sample.rows.end(), [&](auto& row) {
        return !row[1].empty() && row.size() == sample.width;
      })) {
    options.header =
        options.header.value_or(!options.label.empty() && whole_number(options.label) < 0);
    const Table table(std::move(sample), options, std::nullopt);
    return read_labels_in_order(
        table, options.label.empty() ? 0 : table.column(options.label, "label"), names, remarks);
  }
  const NodeFinder nodes(names);
  const auto header = find_label_header(sample, nodes, options);
  const Table table(std::move(sample), options, header);
  require(table.width() >= 2, "the first row has no label");
  Index label = options.label.empty() ? -1 : table.column(options.label, "label");
  Index name = find_node_column(table, nodes, label);
  // A table of points without names may hold their classes, and its numbers are then no nodes.
  const bool in_order = names.numbered() && table.width() > 2 &&
                        (name < 0 || !table[name].distinct) &&
                        table.rows().skip_rows() == names.size() &&
                        (name < 0 || !is_name_heading(table.heading(name)));
  if (in_order) name = -1;
  if (name < 0 && !in_order) name = label == 0 ? 1 : 0;
  if (label < 0) label = find_label_column(table, name, options);
  if (table.width() > 2) {
    remarks.notes.push_back(
        message("The labels are in ", table.describe(label),
                in_order ? ", row by row." : ", and the nodes in " + table.describe(name) + "."));
  }
  return in_order ? read_labels_in_order(table, label, names, remarks)
                  : read_labels_by_name(table, name, label, nodes, names, remarks);
}

inline LabelFile read_any_labels(const Source& source, const NodeNames& names,
                                 const ReadOptions& options) {
  accept_only(options, for_tables | for_labels, "labels");
  require(options.format == GraphFormat::automatic, remedy(options, "format"),
          " does not apply to labels");
  const bool array = is_npy(source.bytes());
  const std::string numbers =
      array ? as_text(read_npy(Context(options.run), source.bytes(), false)) : "";
  const std::string_view text = array ? numbers : text_of(source);
  const std::string_view opening = format_by_opening(text);
  require(opening.empty(), "this is ", opening, ", and no table of labels");
  LabelFile file;
  RawLabels raw = read_raw_labels(text, names, options, file);
  const NodeNames read = raw.clusters.release();
  NameIndex ordered;
  for (int& label : raw.labels) label = ordered.add(read.stored(label));
  const NodeNames clusters = ordered.release();
  for (Index label = 0; label < clusters.size(); ++label) file.clusters.push_back(clusters[label]);
  const auto missing = std::find_if(file.clusters.begin(), file.clusters.end(), is_missing);
  if (missing != file.clusters.end()) {
    file.warnings.push_back(shown(*missing) + " was read as a label, but may be a missing value.");
  }
  file.labels = std::move(raw.labels);
  return file;
}

}  // namespace cheeger::detail
