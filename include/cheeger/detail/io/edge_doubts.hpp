#pragma once

// Almost any table is a valid edge list. These checks catch one that its owner meant otherwise.

#include <algorithm>
#include <string>
#include <string_view>

#include <cheeger/detail/io/graph_file.hpp>
#include <cheeger/detail/io/table.hpp>

namespace cheeger::detail {

/// Words over words cannot be told from an edge, except that a header's words meet nothing else.
inline void doubt_first_row(const Table& table, const ReadOptions& options, GraphFile& file) {
  const Csr& graph = file.graph.csr();
  const auto is_lone_pair = [&](Index node) {
    return graph.row_size(node) == 1 && graph.row_size(graph.neighbours(node)[0]) == 1;
  };
  const SampleRow& first = table.sample().rows[0];
  if (graph.nodes() < 5 || !is_lone_pair(0) || is_numeric(first[0]) || is_numeric(first[1])) return;
  const std::string doubt =
      message(table.first_line(), " (", shown(first[0]), ", ", shown(first[1]),
              ") may be a header, as neither name occurs again");
  Index node = 2;
  while (node < graph.nodes() && !is_lone_pair(node)) ++node;
  require(node < graph.nodes() || table.sample().dialect.separator == ' ', doubt, "; ",
          header_remedy(options));
  file.warnings.push_back("The edge on " + doubt + "; if it is, use " +
                          remedy(options, "header", "true") + ".");
}

/// Some files open with the numbers of nodes and of edges.
inline void doubt_counts(const Table& table, const ReadOptions& options, GraphFile& file) {
  const SampleRow& first = table.sample().rows[0];
  if (file.entries > 5 && whole_number(first[1]) == file.entries - 1 &&
      whole_number(first[0]) >= file.graph.nodes() - 2) {
    file.warnings.push_back(message("The first row was read as an edge; if ", first[0], " and ",
                                    first[1], " count the nodes and edges, use ",
                                    remedy(options, "header", "true"), "."));
  }
}

/// pandas heads unnamed columns 0,1, which is also the commonest first edge.
inline void doubt_numbering(const Table& table, const ReadOptions& options, GraphFile& file) {
  const Sample& sample = table.sample();
  const SampleRow& first = sample.rows[0];
  const bool networkx = sample.dialect.separator == ' ' && first.size() == 2;
  if (networkx || first.begin > 0 || !numbers_the_columns(first)) return;
  file.warnings.push_back(
      message("Line 1 was read as an edge from 0 to 1; if it is a header that "
              "numbers the columns, as pandas writes, use ",
              remedy(options, "header", "true"), "."));
}

/// A log of events is in the order of its third column, and lists the same pairs again or spreads
/// over far more moments than it has rows.
inline void doubt_log(const Table& table, const ReadOptions& options, const GraphFile& file) {
  const Column& third = table[2];
  const double span = third.most - third.least;
  const bool repeats = file.repeats >= rows_for_a_pattern && span > rows_for_a_pattern;
  const bool sparse = third.whole && file.entries >= rows_to_be_sure &&
                      span > static_cast<double>(2 * file.entries);
  const bool times = third.role == Role::time || (third.sorted && (repeats || sparse));
  require(!times, "column 3 may hold times or weights; use ", remedy(options, "unweighted", "true"),
          " for times, or ", remedy(options, "weight", table.reference(2)));
}

/// Files that were joined end to end repeat their header.
inline void doubt_repeated_header(std::string_view source, std::string_view target,
                                  GraphFile& file) {
  for (Index node = 0; node + 1 < file.names.size(); ++node) {
    if (file.names.stored(node) != source || file.names.stored(node + 1) != target) continue;
    file.warnings.push_back(message("The header occurs again, and was read there as an edge from ",
                                    shown(source), " to ", shown(target), "."));
  }
}

/// What is left of a name without its case, its accents and the way it was typed.
inline std::string plain_form(std::string_view name) {
  // Long identifiers differ in digits that a double does not hold.
  const auto number = plain_number(name);
  if (number && *number < 1e15) return message(*number);
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto byte = [&](std::size_t ahead) {
      return i + ahead < name.size() ? static_cast<unsigned char>(name[i + ahead]) : 0;
    };
    if (byte(0) == 0xc2 && byte(1) == 0xa0) {  // A no-break space.
      plain += ' ';
      ++i;
    } else if (byte(0) == 0xcc || (byte(0) >= 0xc3 && byte(0) <= 0xc5)) {
      // An accent after its letter, or a Latin letter that includes one.
      if (byte(0) == 0xcc && !plain.empty()) plain.pop_back();
      plain += '?';
      ++i;
    } else if (byte(0) == 0xef && (byte(1) == 0xbc || byte(1) == 0xbd)) {  // Full-width ASCII.
      plain += static_cast<char>(' ' + (byte(1) - 0xbc) * 64 + (byte(2) & 63));
      i += 2;
    } else {
      plain += name[i];
    }
  }
  while (!plain.empty() && contains(". ", plain.back())) plain.pop_back();
  return lowercase(plain);
}

/// Warns of names such as "Ann" and "ann", or 12 and 12.0, and of a word or two among numbers.
inline void doubt_names(GraphFile& file) {
  const NodeNames& names = file.names;
  const Index checked = std::min<Index>(names.size(), 100000);
  NameIndex plain_forms;
  Index words = 0;
  Index odd = -1;
  for (Index node = 0; node < checked; ++node) {
    const std::string_view name = names.stored(node);
    const Node first = plain_forms.add(plain_form(name));
    if (first != node) {
      file.warnings.push_back(message(shown(names[first]), " and ", shown(name),
                                      " look alike, and were read as different nodes."));
      return;
    }
    if (is_missing(name)) {
      file.warnings.push_back(
          message(shown(name), " was read as a node, but may be a missing value."));
      return;
    }
    if (whole_value(name) < 0 && ++words == 1) odd = node;
  }
  if (words > 0 && words <= 2 && checked > 3 * words) {
    file.warnings.push_back(message(shown(names[odd]), " was read as a node, among numbers."));
  }
}

}  // namespace cheeger::detail
