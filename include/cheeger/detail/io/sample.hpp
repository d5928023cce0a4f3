#pragma once

// A table's first rows, and the separator that they show.

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <cheeger/detail/io/tokenizer.hpp>
#include <cheeger/io/read_options.hpp>

namespace cheeger::detail {

using Cells = std::vector<std::string>;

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
};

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
      rows.push_back({{}, row.row_offset(), row.next_offset()});
      for (const Field& field : row.fields()) rows.back().cells.emplace_back(field.text);
      cells += row.size();
      ++rows_of_width[row.size()];
    }
    for (const auto& [size, count] : rows_of_width) {
      if (count >= fitting) std::tie(width, fitting) = std::pair(size, count);
    }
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

/// Samples a table with the separator that splits the most rows alike.
inline Sample sample_table(std::string_view text, const ReadOptions& options) {
  const auto sample_with = [&](char separator) {
    return Sample(text, {.separator = separator, .comments = options.comments.value_or("#%")});
  };
  if (options.separator) {
    require(!contains("\"\r\n.0123456789", *options.separator), "the separator cannot be ",
            shown({&*options.separator, 1}));
    return sample_with(*options.separator);
  }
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
