#pragma once

// A table's first rows, and the separator that they show.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <cheeger/detail/io/headings.hpp>
#include <cheeger/detail/io/tokenizer.hpp>
#include <cheeger/io/read_options.hpp>

namespace cheeger::detail {

/// How far down a header may lie.
inline constexpr Index longest_title = 20;

struct SampleRow {
  Cells cells;
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] Index size() const { return std::ssize(cells); }

  /// Empty past the row's end.
  std::string_view operator[](Index column) const {
    return column < size() ? std::string_view(cells[column]) : std::string_view();
  }

  [[nodiscard]] bool all_numeric() const {
    return std::all_of(cells.begin(), cells.end(), is_numeric);
  }

  [[nodiscard]] bool any_numeric() const {
    return std::any_of(cells.begin(), cells.end(), is_numeric);
  }
};

inline SampleRow copy_row(const Tokenizer& row) {
  SampleRow copy{{}, row.row_offset(), row.next_offset()};
  for (const Field& field : row.fields()) copy.cells.emplace_back(field.text);
  return copy;
}

/// Nothing for a line that is empty, is a comment or leaves a quote open.
inline std::optional<SampleRow> split_line(std::string_view line, const Dialect& dialect) {
  try {
    Tokenizer row(line, dialect);
    return row.next_row() ? std::optional(copy_row(row)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

struct Sample {
  std::string_view file;
  Dialect dialect;
  std::vector<SampleRow> rows = {};
  Index width = 0;    ///< The commonest number of fields.
  Index fitting = 0;  ///< The rows that have that many.

  Sample(std::string_view text, Dialect how) : file(text), dialect(std::move(how)) {
    constexpr std::size_t most_rows = 200;
    constexpr std::size_t fewest_rows = 6;
    constexpr Index most_cells = 20000;
    std::map<Index, Index> rows_of_width;
    Index cells = 0;
    Tokenizer row(file, dialect);
    while (rows.size() < (cells < most_cells ? most_rows : fewest_rows) && row.next_row()) {
      rows.push_back(copy_row(row));
      cells += row.size();
      ++rows_of_width[row.size()];
    }
    for (const auto& [size, count] : rows_of_width) {
      if (count >= fitting) std::tie(width, fitting) = std::pair(size, count);
    }
  }

  /// The first rows, and as many of `fields` fields from all through the rest of the file.
  [[nodiscard]] std::vector<SampleRow> rows_throughout(Index fields) const {
    constexpr std::size_t places = 64;
    std::vector<SampleRow> all = rows;
    const std::size_t rest = rows.back().end;
    const std::size_t count = std::min(places, rows.size());
    // A line is a row unless quotes hide line ends, and then few lines have the right width.
    for (std::size_t place = 0, at = rest; place < count; ++place) {
      const std::size_t aim = rest + (file.size() - rest) * place / count;
      if (aim > at) at = std::min(file.find_first_of("\r\n", aim), file.size());
      for (std::size_t taken = 0; taken < rows.size() / count && at < file.size(); ++taken) {
        at = std::min(file.find_first_not_of("\r\n", at), file.size());
        const std::string_view line = file.substr(at, file.find_first_of("\r\n", at) - at);
        at += line.size();
        if (auto row = split_line(line, dialect); row && row->size() == fields) all.push_back(*row);
      }
    }
    return all;
  }

  /// The last comment above the first row, split as a row is.
  [[nodiscard]] std::optional<SampleRow> comment_as_row() const {
    Tokenizer first(file, dialect);
    if (!first.next_row() || first.comments().empty()) return std::nullopt;
    const std::string_view comment = first.comments().back();
    auto row = split_line(comment.substr(1), {.separator = dialect.separator, .comments = ""});
    if (row) row->begin = comment.data() - file.data();
    if (row) row->end = first.row_offset();
    return row;
  }

  /// Whether `holds(row)` for at least half of the later rows, which no title or header reaches.
  template <class Test>
  [[nodiscard]] bool mostly(const Test& holds) const {
    const auto first = rows.begin() + std::ssize(rows) / 2;
    return !rows.empty() && 2 * std::count_if(first, rows.end(), holds) >= rows.end() - first;
  }

  [[nodiscard]] bool numeric(Index column) const {
    return mostly([&](const SampleRow& row) { return is_numeric(row[column]); });
  }

  [[nodiscard]] bool filled(Index column) const {
    return mostly([&](const SampleRow& row) { return !row[column].empty(); });
  }

  /// How many rows the separator splits alike.
  [[nodiscard]] Index support() const { return width > 1 ? fitting : 0; }
};

inline bool commas_are_decimal(const SampleRow& row) {
  return std::all_of(row.cells.begin(), row.cells.end(), [](const std::string& cell) {
    return !contains(cell, ',') || (is_numeric(cell) && is_digit(cell.back()) && cell[0] != ',');
  });
}

/// Whether `other` leaves fewer rows out of line, unless it does so by splitting at decimal commas.
inline bool splits_better(const Sample& other, const Sample& best) {
  if (other.support() == 0 || best.support() == 0) return other.support() > 0;
  const bool quotes = contains(other.file.substr(0, other.rows.back().end), '"');
  if (other.dialect.separator == ',' && !quotes && best.mostly([&](const SampleRow& row) {
        return row.size() == best.width && commas_are_decimal(row);
      })) {
    return false;
  }
  return std::ssize(other.rows) - other.fitting < std::ssize(best.rows) - best.fitting;
}

/// Whether spaces split a table although most of its rows hold a comma or a tab.
inline bool spaces_prevail(const Sample& spaced, const Sample& marked) {
  if (spaced.support() == 0) return false;
  if (marked.dialect.separator == '\t') {  // Numbers between a mixture of spaces and tabs.
    return (spaced.width > marked.width || spaced.support() > marked.support() + 1) &&
           spaced.mostly([](const SampleRow& row) { return row.all_numeric(); });
  }
  return marked.dialect.separator == ',' &&
         std::all_of(spaced.rows.begin(), spaced.rows.end(), commas_are_decimal);
}

/// The separator before the dictionary that ends one of the first rows, as NetworkX writes it, or
/// 0.
inline char separator_before_dictionary(std::string_view text) {
  Tokenizer row(text, {.quotes = false});
  for (Index index = 0; index < longest_title && row.next_row(); ++index) {
    const std::string_view line =
        trimmed(text.substr(row.row_offset(), row.next_offset() - row.row_offset()));
    const std::size_t brace = std::min(line.find("{'"), line.find("{}"));
    if (brace == 0 || brace == std::string_view::npos || !line.ends_with('}')) continue;
    // Within quotes, or in a wider table, a dictionary is only text.
    if (std::count(text.data(), &line[brace], '"') % 2 == 1) return 0;
    const auto cells = split_line(line.substr(0, brace - 1), {.separator = line[brace - 1]});
    const bool third = line[brace - 1] == ' ' || (cells && cells->size() == 2);
    return contains(" \t,;|", line[brace - 1]) && third ? line[brace - 1] : '\0';
  }
  return 0;
}

/// Samples a table with the separator that splits the most rows alike.
inline Sample sample_table(std::string_view text, const ReadOptions& options) {
  const char before_dictionary = separator_before_dictionary(text);
  const auto sample_with = [&](char separator) {
    return Sample(text, {.separator = separator,
                         .comments = options.comments.value_or("#%"),
                         .dictionaries = before_dictionary != 0});
  };
  if (options.separator) {
    require(!contains("\"\r\n.0123456789", *options.separator), "the separator cannot be ",
            shown({&*options.separator, 1}));
    return sample_with(*options.separator);
  }
  if (before_dictionary != 0) return sample_with(before_dictionary);
  // Under the wrong separator a quote may never close, which rules that separator out.
  const auto attempt = [&](char separator) {
    try {
      return sample_with(separator);
    } catch (const InputError&) {
      return Sample("", {});
    }
  };
  Sample marked = attempt('\t');
  for (const char separator : {';', ',', '|'}) {
    Sample other = attempt(separator);
    if (splits_better(other, marked)) marked = std::move(other);
  }
  if (marked.support() == 0) return sample_with(' ');
  Sample spaced = attempt(' ');
  const bool convincing =
      2 * marked.support() > std::ssize(marked.rows) || marked.support() >= spaced.support();
  return convincing && !spaces_prevail(spaced, marked) ? std::move(marked) : std::move(spaced);
}

}  // namespace cheeger::detail
