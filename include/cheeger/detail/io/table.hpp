#pragma once

// A table as people save it: perhaps a title, perhaps a header, then rows.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/pieces.hpp>
#include <cheeger/detail/io/sample.hpp>

namespace cheeger::detail {

/// A column's name without case, spaces or punctuation, so that "Node_1" is "node1".
inline std::string column_key(std::string_view name) {
  std::string key = lowercase(name);
  std::erase_if(key, [](char c) { return contains(" _-.#:", c); });
  return key;
}

/// How far down a header may lie.
inline constexpr Index longest_title = 20;

class Table {
 public:
  /// `known_header` is the sample's row that the reader recognizes as its header, if any.
  Table(Sample sample, const ReadOptions& options, std::optional<Index> known_header)
      : sample_(std::move(sample)), options_(options), width_(sample_.width) {
    auto& rows = sample_.rows;
    if (rows.empty()) {
      const bool comments = contains(sample_.file, '#') || contains(sample_.file, '%');
      fail("the file holds no data",
           comments ? "; if its comments are rows, pass --comments ''" : "");
    }
    Index first = 0;
    if (known_header && options.header != false) {
      first = *known_header;
    } else {
      while (first < std::min(std::ssize(rows) - 1, longest_title) && is_title(first)) ++first;
    }
    if (first > 0) {
      notes_.push_back(message("Skipped ", first, first == 1 ? " line" : " lines",
                               " above the table, from ", shown(rows[0][0]), "."));
      body_ = rows[first - 1].end;
    }
    if (options.header.value_or(known_header.has_value() || is_header(first))) {
      header_ = rows[first].cells;
      width_ = std::ssize(header_);
      if (lacks_corner(first)) add_corner();
      body_ = rows[first++].end;
    }
    rows.erase(rows.begin(), rows.begin() + first);
    require(!rows.empty(), "the file has a header and no rows");
    if (header_.empty()) width_ = rows[0].size();
  }

  /// The first rows of data.
  [[nodiscard]] const Sample& sample() const { return sample_; }
  [[nodiscard]] const Cells& header() const { return header_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// For a header that has no cell over the column of names.
  void add_corner() {
    header_.insert(header_.begin(), "");
    ++width_;
  }

  /// For messages: "column 2", with its name if it has one.
  [[nodiscard]] std::string describe(Index column) const {
    const bool named = column < std::ssize(header_) && !header_[column].empty();
    return message("column ", column + 1, named ? " (" + shown(header_[column]) + ")" : "");
  }

  /// The column of the earliest of `keys` that the header has, or −1.
  [[nodiscard]] Index find(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
      for (Index column = 0; column < std::ssize(header_); ++column) {
        if (column_key(header_[column]) == key) return column;
      }
    }
    return -1;
  }

  /// The column that an option gives by name or by number.
  [[nodiscard]] Index column(const std::string& wanted, std::string_view option) const {
    const auto exact = std::find(header_.begin(), header_.end(), wanted);
    if (exact != header_.end()) return exact - header_.begin();
    if (const Index named = find({column_key(wanted)}); named >= 0) return named;
    const Index number = whole_number(wanted);
    require(number >= 1 && number <= width_, option, " is ", shown(wanted),
            ", which is neither in the header nor a column's number from 1 to ", width_);
    return number - 1;
  }

  /// Finds the decimal mark of some columns, from the first number that only one mark explains.
  void settle_decimal_mark(const Context& context, const std::vector<Index>& columns) {
    if (options_.decimal) {
      require(contains(".,", *options_.decimal), "the decimal mark must be a point or a comma");
      style_ = {*options_.decimal, true};
      return;
    }
    const char separator = sample_.dialect.separator;
    const std::string_view body = sample_.file.substr(body_);
    if (separator != ';' && !contains(body, separator == ',' ? '"' : ',')) return;
    std::string doubt;
    for (Tokenizer row(sample_.file, sample_.dialect, body_); row.next_row();) {
      context.check_cancelled();
      for (const Index column : columns) {
        const std::string_view cell = column < row.size() ? row[column].text : "";
        const char mark = contains(cell, ',') ? ',' : '.';
        if (!contains(cell, mark) || !NumberStyle{mark}.parse(cell)) continue;
        // Semicolons come from countries that write a thousand as 1.000.
        if (!is_grouped(cell, mark) || (mark == '.' && separator != ';')) {
          style_.decimal = mark;
          return;
        }
        if (doubt.empty()) doubt = message("line ", row.line(), ": ", shown(cell));
      }
    }
    require(doubt.empty(), doubt,
            " may have decimals or thousands; pass --decimal . or --decimal ,");
  }

  /// A good row has at least `columns` fields.
  [[nodiscard]] Pieces split(const Context& context, Index columns) const {
    return {context, sample_.file, sample_.dialect, body_, columns};
  }

  /// Moves to the next row, which must reach to `columns` and must not stray from the table.
  CHEEGER_INLINE bool next_row(Tokenizer& row, Index columns, bool ragged = false) const {
    if (!row.next_row()) {
      for (const std::string_view comment : row.comments()) check_comment(comment);
      return false;
    }
    if (row.size() != width_ && !(ragged && row.size() >= columns)) [[unlikely]] {
      check_width(row, columns);
    }
    return true;
  }

  /// A cell that must hold a finite number.
  [[nodiscard]] CHEEGER_INLINE double number(const Tokenizer& row, Index column) const {
    const Field& field = row[column];
    if (field.whole >= 0) return static_cast<double>(field.whole);
    const std::optional<double> value = style_.parse(field.text);
    if (!value) [[unlikely]]
      refuse_number(row, column);
    return *value;
  }

  /// A cell that must hold a weight.
  [[nodiscard]] double weight(const Tokenizer& row, Index column) const {
    const double value = number(row, column);
    if (value < 0) row.fail(describe(column), " is ", value, ": a weight must not be negative");
    return value;
  }

 private:
  /// Whether a cell is also one of the first two in a later row, as a node's name would be.
  [[nodiscard]] bool recurs(Index index, Index column) const {
    const std::string_view cell = sample_.rows[index][column];
    return !cell.empty() &&
           std::any_of(sample_.rows.begin() + index + 1, sample_.rows.end(),
                       [&](const SampleRow& row) { return row[0] == cell || row[1] == cell; });
  }

  /// R writes no heading over its quoted row names.
  [[nodiscard]] bool lacks_corner(Index index) const {
    const auto& rows = sample_.rows;
    return index + 1 < std::ssize(rows) && rows[index].size() + 1 == rows[index + 1].size() &&
           sample_.dialect.separator != ',' && sample_.file[rows[index].begin] == '"' &&
           sample_.file[rows[index + 1].begin] == '"';
  }

  /// Whether a row has a number in a column of numbers.
  [[nodiscard]] bool has_data(const SampleRow& row) const {
    for (Index column = 0; column < std::min(row.size(), width_); ++column) {
      if (is_numeric(row[column]) && sample_.numeric(column)) return true;
    }
    return false;
  }

  /// A row of words that does not fill the columns.
  [[nodiscard]] bool is_title(Index index) const {
    const SampleRow& row = sample_.rows[index];
    if (is_numeric(row[0]) || recurs(index, 0) || recurs(index, 1) || lacks_corner(index))
      return false;
    if (row.size() != width_) return sample_.dialect.separator == ' ' || !has_data(row);
    for (Index column = 1; column < width_; ++column) {
      if (row[column].empty() && sample_.filled(column)) return !has_data(row);
    }
    return false;
  }

  /// A row of words over a column of numbers.
  [[nodiscard]] bool is_header(Index index) const {
    const SampleRow& row = sample_.rows[index];
    if (lacks_corner(index)) return true;
    if (has_data(row) || recurs(index, 0) || (!row[0].empty() && recurs(index, 1))) return false;
    for (Index column = 0; column < width_; ++column) {
      if (!row[column].empty() && sample_.numeric(column)) return true;
    }
    return false;
  }

  void check_width(const Tokenizer& row, Index columns) const {
    const auto extra = row.fields().subspan(std::min(width_, row.size()));
    const bool too_long = std::any_of(extra.begin(), extra.end(),
                                      [](const Field& field) { return !field.text.empty(); });
    // Between spaces, a missing cell shifts the others.
    const bool too_short = row.size() < (sample_.dialect.separator == ' ' ? width_ : columns);
    if (!too_long && !too_short) return;
    row.fail("the row that starts ", shown(row[0].text), " has ", row.size(),
             row.size() == 1 ? " field" : " fields", " where the ",
             header_.empty() ? "first row" : "header", " has ", width_,
             too_long ? "; quote any cell that holds the separator, or pass --separator"
                      : message(", so ", describe(row.size()), " is missing"));
  }

  /// Refuses a comment that may be a row whose first cell starts with the mark, such as a hashtag.
  void check_comment(std::string_view comment) const {
    if (options_.comments || comment.size() < 2 || contains(" \t#%", comment[1])) return;
    Tokenizer row(comment,
                  {.separator = sample_.dialect.separator, .comments = "", .quotes = false});
    if (!row.next_row() || row.size() != width_ || width_ == 1) return;
    const auto offset = static_cast<std::size_t>(comment.data() - sample_.file.data());
    const bool leading = header_.empty() && offset < sample_.rows[0].begin;
    const bool heading =
        leading && !is_numeric(row[1].text) &&
        (sample_.numeric(0) ||
         is_one_of(column_key(row[0].text), {"source", "from", "name", "node", "id"}));
    const bool disabled_row = sample_.numeric(0) && plain_number(row[0].text.substr(1));
    const bool prose = sample_.dialect.separator == ' ';
    if (!row[1].text.starts_with(comment[0]) && (heading || disabled_row || prose)) return;
    fail("line ", line_at(sample_.file, offset), ": ", shown(comment),
         " may be a comment or a row; pass --comments '", comment[0], "' or --comments ''");
  }

  [[noreturn]] void refuse_number(const Tokenizer& row, Index column) const {
    const std::string_view cell = row[column].text;
    if (cell.empty()) row.fail(describe(column), " is empty, and must hold a number");
    const bool marks = cell.find_first_of(".,") != std::string_view::npos && is_numeric(cell);
    row.fail(describe(column), " is ", shown(cell),
             marks ? ", whose marks are ambiguous; pass --decimal . or --decimal ,"
                   : ", which is not a finite number");
  }

  Sample sample_;
  ReadOptions options_;
  Index width_;
  Cells header_;
  std::size_t body_ = 0;
  NumberStyle style_;
  std::vector<std::string> notes_;
};

}  // namespace cheeger::detail
