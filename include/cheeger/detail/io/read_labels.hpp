#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/name_index.hpp>
#include <cheeger/detail/io/table.hpp>
#include <cheeger/detail/io/text.hpp>
#include <cheeger/io/read.hpp>

namespace cheeger::detail {

/// The labels as they are read, numbered in the order of the file; −1 for a node without one.
struct RawLabels {
  Labels labels;
  NameIndex clusters = {};

  Node number(const Tokenizer& row, Index column) {
    std::string_view text = row[column].text;
    if (text.empty()) row.fail("the label is missing");
    if (text.ends_with(".0") && plain_number(text)) text.remove_suffix(2);
    return clusters.add(text);
  }
};

/// One label a line, as METIS writes them, perhaps under a heading.
inline RawLabels read_label_column(const Sample& sample, const NodeNames& names, Remarks& remarks) {
  const Table table(sample, {.header = false}, std::nullopt);
  RawLabels raw{Labels(names.size())};
  std::vector<Node> lines;
  for (Tokenizer row(sample.file, sample.dialect, table.sample().rows[0].begin);
       table.next_row(row, 1);) {
    lines.push_back(raw.number(row, 0));
  }
  const bool heading = !is_numeric(table.sample().rows[0][0]) &&
                       std::count(lines.begin(), lines.end(), 0) == 1 &&
                       (std::ssize(lines) > names.size() || sample.numeric(0));
  if (heading) lines.erase(lines.begin());
  require(std::ssize(lines) == names.size(), "there are ", lines.size(), " labels for ",
          names.size(), " nodes");
  const std::vector<Node> order = line_order(names);
  for (Index line = 0; line < names.size(); ++line) raw.labels[order[line]] = lines[line];
  if (!std::is_sorted(order.begin(), order.end())) {
    remarks.notes.emplace_back(
        "The labels have no names, so they were given to the nodes by rising number.");
  }
  return raw;
}

/// The node of a name, which `write_labels` may have marked as text with an apostrophe.
inline Node find_written_name(const NameIndex& nodes, std::string_view name) {
  const bool marked = name.starts_with('\'') && looks_like_formula(name);
  const Node node = marked ? nodes.find(name.substr(1)) : -1;
  return node >= 0 ? node : nodes.find(name);
}

/// The first row that is no node's, and that has a usual heading for its labels.
inline std::optional<Index> find_label_header(const Sample& sample, const NameIndex& nodes) {
  for (Index index = 0; index < std::min(std::ssize(sample.rows), longest_title); ++index) {
    const SampleRow& row = sample.rows[index];
    if (index == 0 && row[0] == "node" && row[1] == "cluster") return index;
    if (find_written_name(nodes, row[0]) >= 0) break;
    const auto is_heading = [](const std::string& cell) {
      return is_one_of(column_key(cell),
                       {"node", "name", "id", "cluster", "label", "class", "community"});
    };
    if (std::any_of(row.cells.begin(), row.cells.end(), is_heading)) return index;
  }
  return std::nullopt;
}

inline RawLabels read_named_labels(const Sample& sample, const NodeNames& names, Remarks& remarks) {
  const NameIndex nodes(names);
  const Table table(sample, {}, find_label_header(sample, nodes));
  Index label = table.find({"cluster", "label", "class", "community", "part", "group"});
  const Index named = table.find({"node", "name", "id"});
  const Index name = named >= 0 ? named : static_cast<Index>(label == 0);
  require(label >= 0 || (name <= 1 && !table.sample().filled(2)),
          R"(there are more than two columns; call the ones to use "node" and "cluster")");
  if (label < 0) label = 1 - name;

  RawLabels raw{Labels::Constant(names.size(), -1)};
  Index strangers = 0;
  std::string first_stranger;
  const Index needed = std::max(name, label) + 1;
  require(table.width() >= needed, "the first row has no label");
  for (Tokenizer row(sample.file, sample.dialect, table.sample().rows[0].begin);
       table.next_row(row, needed);) {
    const Node node = find_written_name(nodes, row[name].text);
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
         strangers > 0 ? ", and " + first_stranger + " is no node" : "");
  }
  if (strangers > 0) {
    remarks.warnings.push_back(message("Left out ", strangers,
                                       " labels of nodes that the graph lacks, from ",
                                       first_stranger, "."));
  }
  return raw;
}

inline LabelFile read_any_labels(const Source& source, const NodeNames& names) {
  const Sample sample = sample_table(text_of(source), {});
  LabelFile file;
  RawLabels raw = sample.filled(1) ? read_named_labels(sample, names, file)
                                   : read_label_column(sample, names, file);
  const NodeNames read = raw.clusters.release();
  NameIndex ordered;
  for (int& label : raw.labels) label = ordered.add(read.stored(label));
  const NodeNames clusters = ordered.release();
  for (Index label = 0; label < clusters.size(); ++label) file.clusters.push_back(clusters[label]);
  file.labels = std::move(raw.labels);
  return file;
}

}  // namespace cheeger::detail
