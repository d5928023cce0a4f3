#pragma once

// A table as people save it: perhaps a title, perhaps a header, then rows.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/columns.hpp>
#include <cheeger/detail/io/header_row.hpp>
#include <cheeger/detail/io/pieces.hpp>
#include <cheeger/detail/io/remedy.hpp>

namespace cheeger::detail {

/// The column that the option `member` gives by name or by number.
inline Index require_column(const Cells& header, Index width, const std::string& wanted,
                            const ReadOptions& options, const std::string& member) {
  const Index column = find_column(header, width, wanted);
  if (column >= 0) return column;
  fail(remedy(options, member), " is ", shown(wanted),
       ", which is neither in the header nor a column's number from 1 to ", width);
}

/// For messages: "column 2", with its name if it has one.
inline std::string describe_column(const Cells& header, Index column) {
  const bool named = column < std::ssize(header) && !header[column].empty();
  return message("column ", column + 1, named ? " (" + shown(header[column]) + ")" : "");
}

/// What an option must say to give a column.
inline std::string column_reference(const Cells& header, Index column) {
  const std::string name = column < std::ssize(header) ? header[column] : "";
  return !name.empty() && find_column(header, 0, name) == column ? name : message(column + 1);
}

inline void note_skipped_rows(Index skipped, Index left, Remarks& remarks) {
  require(left > 0, "every row lacks a value");
  if (skipped == 0) return;
  remarks.notes.push_back(message(
      "Left out ", skipped, skipped == 1 ? " row that lacks" : " rows that lack", " a value."));
}

class Table {
 public:
  /// `known_header` is the sample's row that the reader recognizes as its header, if any.
  Table(Sample sample, const ReadOptions& options, std::optional<Index> known_header)
      : sample_(std::move(sample)), options_(options), width_(sample_.width) {
    auto& rows = sample_.rows;
    if (rows.empty()) {
      const bool comments = contains(sample_.file, '#') || contains(sample_.file, '%');
      fail("the file holds no data",
           comments ? "; if its comments are rows, use " + remedy(options, "comments", "") : "");
    }
    Index first = 0;
    if (known_header && options.header != false) {
      first = *known_header;
    } else {
      while (first < std::min(std::ssize(rows) - 1, longest_title) && is_title(sample_, first))
        ++first;
    }
    if (first > 0) {
      notes_.push_back(message("Skipped ", first, first == 1 ? " line" : " lines",
                               " above the table, from ", shown(rows[0][0]), "."));
      body_ = rows[first - 1].end;
    }
    if (options.header.value_or(known_header.has_value() || is_header(sample_, first))) {
      header_ = rows[first].cells;
      width_ = std::ssize(header_);
      if (lacks_corner(sample_, first) || names_rows_below(first)) {
        header_.insert(header_.begin(), "");
        ++width_;
      }
      if (!options.header && rows[first].all_numeric()) {
        notes_.push_back(message("Line ", line_at(sample_.file, rows[first].begin),
                                 " was read as the numbers of the columns."));
      }
      body_ = rows[first++].end;
    }
    rows.erase(rows.begin(), rows.begin() + first);
    require(!rows.empty(), "the file has a header and no rows");
    if (header_.empty()) width_ = rows[0].size();
    columns_ = survey_columns(sample_, header_, width_);
    quotes_text_ = sample_.mostly([&](const SampleRow& row) {
      return contains(sample_.file.substr(row.begin, row.end - row.begin), '"');
    });
  }

  /// The first rows of data.
  [[nodiscard]] const Sample& sample() const { return sample_; }
  [[nodiscard]] const Cells& header() const { return header_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  const Column& operator[](Index column) const { return columns_[column]; }

  /// Empty without a header.
  [[nodiscard]] std::string heading(Index column) const {
    return header_.empty() ? "" : header_[column];
  }

  /// Whether a header says more of the columns than their numbers.
  [[nodiscard]] bool has_headings() const {
    return !header_.empty() && !is_numbering(header_, header_[0].empty() ? 1 : 0);
  }

  /// For messages: "line 3", where the data starts.
  [[nodiscard]] std::string first_line() const {
    return message("line ", line_at(sample_.file, sample_.rows[0].begin));
  }

  [[nodiscard]] std::string describe(Index column) const {
    return describe_column(header_, column);
  }

  [[nodiscard]] std::string reference(Index column) const {
    return column_reference(header_, column);
  }

  /// The column that the option `member` gives.
  [[nodiscard]] Index column(const std::string& wanted, const std::string& member) const {
    return require_column(header_, width_, wanted, options_, member);
  }

  /// The rows of data, one by one.
  [[nodiscard]] Tokenizer rows() const { return {sample_.file, sample_.dialect, body_}; }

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
    for (Tokenizer row = rows(); row.next_row();) {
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
    if (!doubt.empty()) fail(doubt, " may have decimals or thousands; ", decimal_remedy());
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
    if (value < 0 && refuses_negative(options_)) [[unlikely]] {
      row.fail(describe(column), " is ", value, negative_remedy(options_));
    }
    return value;
  }

  /// Whether a cell that should name a node stands for no value. A word such as NA does so where it
  /// is written unlike the names: bare among quoted ones, or among numbers.
  [[nodiscard]] CHEEGER_INLINE bool lacks_name(const Tokenizer& row, Index column) const {
    const Field& field = row[column];
    if (field.text.size() > longest_missing_mark) return false;
    return field.text.empty() || (field.whole < 0 && (quotes_text_ || columns_[column].numeric) &&
                                  is_missing(field.text) && !row.quoted(column));
  }

  [[noreturn]] void refuse_missing(const Tokenizer& row, Index column) const {
    const std::string_view cell = row[column].text;
    row.fail(describe(column), " is ", cell.empty() ? "empty" : shown(cell),
             ", so a value is missing; use ", remedy(options_, "skip_incomplete", "true"),
             " to go on without it");
  }

 private:
  /// Whether a header is one cell short, and starts with the name of the next row.
  [[nodiscard]] bool names_rows_below(Index index) const {
    const auto& rows = sample_.rows;
    return index + 1 < std::ssize(rows) && rows[index].size() + 1 == rows[index + 1].size() &&
           rows[index][0] == rows[index + 1][0];
  }

  [[nodiscard]] std::string decimal_remedy() const {
    return message("use ", remedy(options_, "decimal", "."), " or ",
                   remedy(options_, "decimal", ","));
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
             too_long ? "; quote any cell that holds the separator, or use " +
                            remedy(options_, "separator")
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
         " may be a comment or a row; use ",
         remedy(options_, "comments", std::string(1, comment[0])), " or ",
         remedy(options_, "comments", ""));
  }

  [[noreturn]] void refuse_number(const Tokenizer& row, Index column) const {
    const std::string_view cell = row[column].text;
    if (is_missing(cell)) refuse_missing(row, column);
    const bool marks = cell.find_first_of(".,") != std::string_view::npos && is_numeric(cell);
    row.fail(describe(column), " is ", shown(cell),
             marks ? ", whose marks are ambiguous; " + decimal_remedy()
                   : ", which is not a finite number");
  }

  Sample sample_;
  ReadOptions options_;
  Index width_;
  Cells header_;
  std::vector<Column> columns_;
  bool quotes_text_ = false;  ///< Whether most rows have quotes.
  std::size_t body_ = 0;
  NumberStyle style_;
  std::vector<std::string> notes_;
};

}  // namespace cheeger::detail
