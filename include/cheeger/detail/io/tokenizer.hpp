#pragma once

// The one tokenizer, which splits text into rows and fields for every reader.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cheeger/detail/core/errors.hpp>
#include <cheeger/detail/core/simd.hpp>
#include <cheeger/detail/io/numbers.hpp>

namespace cheeger::detail {

struct Dialect {
  char separator = ' ';         ///< A space stands for any run of spaces and tabs.
  std::string comments = "#%";  ///< The characters that start a comment line.
  bool quotes = true;           ///< Whether a field may be quoted, as in CSV.
  bool empty_rows = false;      ///< Whether a row with nothing in it counts.
  bool dictionaries = false;    ///< Whether a field that opens with { runs to the end of its line.
};

struct Field {
  std::string_view text;
  Index whole = -1;  ///< `whole_number(text)`, which comes almost free with the splitting.
};

/// The line ends in a text: LF, CR LF or CR.
inline Index count_line_ends(std::string_view text) {
  const auto ends_line = [](char c, char next) {
    return static_cast<int>(c == '\n') |
           (static_cast<int>(c == '\r') & static_cast<int>(next != '\n'));
  };
  constexpr std::size_t block = 128;  // A fixed length, so that the loop is vectorized at -O2.
  Index count = 0;
  for (; text.size() > block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i) in_block += ends_line(text[i], text[i + 1]);
    count += in_block;
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    count += ends_line(text[i], i + 1 < text.size() ? text[i + 1] : ' ');
  }
  return count;
}

/// The number of the line that holds an offset. Only messages need it, so nothing keeps count.
inline Index line_at(std::string_view file, std::size_t offset) {
  return 1 + count_line_ends(file.substr(0, offset));
}

class Tokenizer {
 public:
  /// Reads the rows of `file` that start in `begin` … `stop` − 1.
  Tokenizer(std::string_view file, const Dialect& dialect, std::size_t begin = 0,
            std::size_t stop = std::string_view::npos)
      : file_(file),
        end_(file.data() + file.size()),
        stop_(file.data() + std::min(stop, file.size())),
        row_(file.data() + begin),
        next_(row_),
        spaced_(dialect.separator == ' '),
        empty_rows_(dialect.empty_rows) {
    const auto kind = [&](char c) -> auto& { return kinds_[static_cast<unsigned char>(c)]; };
    for (const char c : dialect.comments) kind(c) = comment;
    if (dialect.quotes) kind('"') = quote;
    if (dialect.dictionaries) kind('{') = brace;
    kind(' ') = kind('\t') = spaced_ ? blank | field_end : blank;
    if (!spaced_) kind(dialect.separator) = field_end;
    kind('\n') = kind('\r') = line_end | field_end;
  }

  /// Moves to the next row, past comments. Its fields last until the next call.
  CHEEGER_INLINE bool next_row() {
    while (next_ < stop_) {
      row_ = next_;
      const char* const first = skip_blanks(row_);
      if (is(first, comment)) [[unlikely]] {
        skip_comment(first);
      } else if (split_row(first) || empty_rows_) {
        return true;
      }
    }
    return false;
  }

  /// Passes the remaining rows, and returns their number.
  Index skip_rows() {
    Index count = 0;
    while (next_row()) ++count;
    return count;
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::span<const Field> fields() const {
    return {fields_.data(), fields_.data() + size_};
  }
  const Field& operator[](Index column) const { return fields_[column]; }

  /// Whether a field was in quotes. It must hold no quote itself.
  [[nodiscard]] bool quoted(Index column) const {
    const char* const text = fields_[column].text.data();
    return text != file_.data() && text[-1] == '"';
  }

  [[nodiscard]] std::size_t row_offset() const { return row_ - file_.data(); }
  [[nodiscard]] std::size_t next_offset() const { return next_ - file_.data(); }
  [[nodiscard]] Index line() const { return line_at(file_, row_offset()); }

  /// The comment lines passed so far.
  [[nodiscard]] const std::vector<std::string_view>& comments() const { return comments_; }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    detail::fail("line ", line(), ": ", message(parts...));
  }

 private:
  enum Kind : std::uint8_t {
    blank = 1,
    field_end = 2,
    line_end = 4,
    comment = 8,
    quote = 16,
    brace = 32
  };

  /// The end of the file counts as the end of a line.
  [[nodiscard]] CHEEGER_INLINE bool is(const char* at, Kind kind) const {
    return (kinds_[static_cast<unsigned char>(at < end_ ? *at : '\n')] & kind) != 0;
  }

  [[nodiscard]] CHEEGER_INLINE const char* skip_blanks(const char* at) const {
    while (is(at, blank)) ++at;
    return at;
  }

  [[nodiscard]] const char* find(const char* at, Kind kind) const {
    while (!is(at, kind)) ++at;
    return at;
  }

  [[nodiscard]] const char* find_line_end(const char* at) const {
    return std::find_if(at, end_, [](char c) { return c <= '\r' && (c == '\n' || c == '\r'); });
  }

  [[nodiscard]] CHEEGER_INLINE const char* after_line_end(const char* at) const {
    if (at == end_) return at;
    return at + (*at == '\r' && at + 1 < end_ && at[1] == '\n' ? 2 : 1);
  }

  void skip_comment(const char* first) {
    const char* const last = find_line_end(first);
    comments_.emplace_back(first, last - first);
    next_ = after_line_end(last);
  }

  /// Returns whether any field holds text.
  CHEEGER_INLINE bool split_row(const char* at) {
    if (!unquoted_.empty()) [[unlikely]]
      unquoted_.clear();
    Index size = 0;
    bool filled = false;
    for (bool more = !is(at, line_end); more;) {
      if (size == std::ssize(fields_)) [[unlikely]]
        fields_.resize(2 * size + 4);
      Field& field = fields_[size++];
      if (!read_short_number(at, field)) {
        // Between spaces, a comment mark that stands alone ends the row.
        if (spaced_ && is(at, comment) && is(at + 1, field_end)) {
          at = find_line_end(at);
          --size;
          break;
        }
        at = read_text(at, field);
      }
      filled = filled || !field.text.empty();
      if (is(at, line_end)) break;
      at = skip_blanks(at + 1);
      more = !spaced_ || !is(at, line_end);
    }
    size_ = size;
    next_ = after_line_end(at);
    return filled;
  }

  /// The common case, a field of up to eight digits, found and converted in one 64-bit word.
  CHEEGER_INLINE bool read_short_number(const char*& at, Field& field) const {
    if (std::endian::native != std::endian::little || end_ - at <= 8) return false;
    std::uint64_t word = 0;
    std::memcpy(&word, at, 8);
    word ^= 0x3030303030303030;
    const std::uint64_t not_digits = (word | (word + 0x7676767676767676)) & 0x8080808080808080;
    const int length = std::countr_zero(not_digits) / 8;
    if (length == 0 || !is(at + length, field_end) || (*at == '0' && length > 1)) return false;
    word <<= 64 - 8 * length;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    word = (word * 10000 + (word >> 32)) & 0xffffffff;
    field = {{at, static_cast<std::size_t>(length)}, static_cast<Index>(word)};
    at += length;
    return true;
  }

  /// Reads any field, and returns where it ends.
  const char* read_text(const char* at, Field& field) {
    const char* end = is(at, quote) ? read_quoted(at, field.text) : nullptr;
    if (end == nullptr) {
      const bool dictionary = is(at, brace) && at + 1 < end_ && (at[1] == '\'' || at[1] == '}');
      end = dictionary ? find_line_end(at) : find(at, field_end);
      const char* last = end;
      while (last > at && is(last - 1, blank)) --last;
      field.text = {at, static_cast<std::size_t>(last - at)};
    }
    field.whole = whole_number(field.text);
    return end;
  }

  /// Returns null if the field goes on after the closing quote, which makes the quotes plain text.
  const char* read_quoted(const char* open, std::string_view& text) {
    const char* close = std::find(open + 1, end_, '"');
    bool doubled = false;
    for (; close < end_ && is(close + 1, quote); doubled = true) {
      close = std::find(close + 2, end_, '"');
    }
    if (close == end_) fail("a quote opens here and never closes");
    const char* const end = spaced_ ? close + 1 : skip_blanks(close + 1);
    if (!is(end, field_end)) return nullptr;
    text = {open + 1, static_cast<std::size_t>(close - open - 1)};
    if (doubled) {
      std::string& plain = unquoted_.emplace_front();
      for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) plain += text[i];
      text = plain;
    }
    return end;
  }

  std::string_view file_;
  const char* end_;
  const char* stop_;
  const char* row_;
  const char* next_;
  bool spaced_;
  bool empty_rows_;
  std::array<std::uint8_t, 256> kinds_{};
  Index size_ = 0;
  std::vector<Field> fields_;
  std::forward_list<std::string> unquoted_;
  std::vector<std::string_view> comments_;
};

}  // namespace cheeger::detail
