#pragma once

// Numbers and names as text that reads back exactly.

#include <algorithm>
#include <charconv>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <cheeger/detail/io/name_index.hpp>
#include <cheeger/graph.hpp>

namespace cheeger::detail {

/// A node's name as a CSV field.
struct NameField {
  const NodeNames& names;
  Index node;
  bool for_spreadsheet = false;  ///< Marks with an apostrophe a name that would run as a formula.
};

/// Formats into a buffer, which is many times faster than a stream's << and ignores its locale.
class TextWriter {
 public:
  explicit TextWriter(std::ostream& out) : out_(out) {}

  template <class... Parts>
  void operator()(const Parts&... parts) {
    (put(parts), ...);
  }

  void flush() {
    out_.write(buffer_.data(), static_cast<std::streamsize>(size_));
    size_ = 0;
  }

 private:
  template <class Number>
  requires std::is_arithmetic_v<Number>
  void put(Number number) {
    constexpr std::size_t longest = 32;
    if (size_ + longest > buffer_.size()) flush();
    char* const at = &buffer_[size_];
    size_ += std::to_chars(at, at + longest, number).ptr - at;
  }

  void put(char letter) {
    if (size_ == buffer_.size()) flush();
    buffer_[size_++] = letter;
  }

  void put(std::string_view text) {
    for (const char letter : text) put(letter);
  }

  void put(const NameField& field) {
    if (field.names.numbered()) return put(field.node + 1);
    const std::string_view name = field.names.stored(field.node);
    const auto is_special = [](char c) {
      return c == ',' || c == ';' || c == '"' || c == '|' || c == '{' ||
             static_cast<unsigned char>(c) < 32;
    };
    const bool quoted = is_missing(name) || contains(" #%", name[0]) || name.back() == ' ' ||
                        std::any_of(name.begin(), name.end(), is_special);
    if (quoted) put('"');
    if (field.for_spreadsheet && looks_like_formula(name)) put('\'');
    for (const char letter : name) {
      if (letter == '"') put('"');
      put(letter);
    }
    if (quoted) put('"');
  }

  std::ostream& out_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  std::size_t size_ = 0;
};

/// Ends a header, or a node's row. A graph with two sides gets a last column that tells them apart.
inline const char* header_end(const NodeNames& names) {
  return names.has_sides() ? ",side\n" : "\n";
}

inline const char* row_end(const NodeNames& names, Index node) {
  return !names.has_sides() ? "\n" : names.side(node) == 0 ? ",0\n" : ",1\n";
}

inline bool has_weights(const Graph& graph) {
  return graph.csr().weighted() || graph.weight_unit() != 1;
}

inline void require_names(const NodeNames& names, Index nodes) {
  require(names.size() == nodes, "there are ", names.size(), " names for ", nodes, " nodes");
}

}  // namespace cheeger::detail
