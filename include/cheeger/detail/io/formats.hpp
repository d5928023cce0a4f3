#pragma once

// What kind of file a source is.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <cheeger/detail/io/headings.hpp>
#include <cheeger/detail/io/tokenizer.hpp>
#include <cheeger/io/read_options.hpp>
#include <cheeger/io/source.hpp>

namespace cheeger::detail {

/// How much of a file shows its format.
inline constexpr std::size_t opening_bytes = 1 << 14;

inline bool is_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

/// The banner starts with two percent signs, but some collections write one.
inline bool has_matrix_market_banner(std::string_view text) {
  const std::string start = lowercase(trimmed(text.substr(0, opening_bytes)).substr(0, 14));
  return start == "%%matrixmarket" || start.starts_with("%matrixmarket");
}

inline bool is_graphml_text(std::string_view bytes) {
  std::string start(bytes.substr(0, opening_bytes));
  // An XML parser reads UTF-16 too, and finds any byte-order mark.
  std::erase_if(start, [](char c) { return c == 0 || static_cast<unsigned char>(c) >= 0x80; });
  return trimmed(start).starts_with('<') && start.find("<graphml") != std::string::npos;
}

/// The source's bytes as UTF-8 text, after any byte-order mark.
inline std::string_view text_of(const Source& source) {
  struct Signature {
    std::size_t offset;
    std::string_view bytes;
    std::string_view refusal;
  };
  constexpr std::array<Signature, 9> signatures{
      {{257, {"ustar\0", 6}, "a tar archive; unpack it"},
       {257, {"ustar  \0", 8}, "a tar archive; unpack it"},
       {0, "\x1F\x8B", "gzipped; unpack it"},
       {0, "PK\x03\x04",
        "a zip archive, such as .xlsx or .npz; unpack it, or save it as CSV, .npy or Matrix "
        "Market"},
       {4, "1AY&SY", "packed with bzip2; unpack it"},
       {1, "7zXZ", "packed with xz; unpack it"},
       {0, "\x28\xB5\x2F\xFD", "packed with zstd; unpack it"},
       {0, "PAR1\x15", "Parquet; save it as CSV"},
       {0, "MATLAB 5.0 MAT", "a MATLAB file; save it as CSV or Matrix Market"}}};
  std::string_view text = source.bytes();
  for (const auto& [offset, bytes, refusal] : signatures) {
    require(text.size() <= offset || !text.substr(offset).starts_with(bytes), "this is ", refusal);
  }
  require(!contains(text.substr(0, 12), '\0'),
          "this is not UTF-8 text: unpack it, or save it as CSV in UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return text;
}

/// The name of a format that opens in its own way, or nothing. Some could pass for an edge list.
inline std::string_view format_by_opening(std::string_view text) {
  if (is_graphml_text(text)) return "GraphML";
  Cells words;
  for (Tokenizer row(text.substr(0, opening_bytes), {.quotes = false}); row.next_row();) {
    if (words.empty() && row[0].text == "c") continue;  // A comment of DIMACS.
    for (const Field& field : row.fields()) words.push_back(lowercase(field.text));
    if (words.size() > 200) break;
  }
  words.resize(words.size() + 4);
  const std::string& first = words[0];
  if (first.starts_with("<?xml") || first.starts_with("<!--") || first.starts_with("<gexf")) {
    return text.substr(0, opening_bytes).find("<gexf") != std::string_view::npos ? "GEXF" : "XML";
  }
  if (is_one_of(first, {"*vertices", "*network", "*arcs", "*edges"})) return "Pajek";
  if (is_one_of(first, {"graph", "digraph", "strict", "graph{", "digraph{"}) &&
      contains(first + words[1] + words[2] + words[3], '{') && !words[2].starts_with("{'") &&
      words[2] != "{}") {
    return "Graphviz DOT";
  }
  if (first == "/*" && text.substr(0, opening_bytes).find("graph {") != std::string_view::npos)
    return "Graphviz DOT";
  const auto opens_graph = [](const std::string& word, const std::string& next) {
    return word.starts_with("graph[") || (word == "graph" && next.starts_with('['));
  };
  const auto last = is_one_of(first, {"creator", "version"}) ? words.end() : words.begin() + 2;
  if (std::adjacent_find(words.begin(), last, opens_graph) != last) return "GML";
  if (is_one_of(first, {"{", "["}) || first.starts_with("{\"") || first.starts_with("[{") ||
      first.starts_with("[[")) {
    return "JSON";
  }
  if (first == "dl" && (words[1].starts_with("n=") || words[2].starts_with('=')))
    return "UCINET DL";
  const bool problem_line =
      first == "p" && whole_number(words[2]) >= 0 && whole_number(words[3]) >= 0;
  return problem_line && is_one_of(words[1], {"edge", "edges", "sp", "col", "max", "min", "tw"})
             ? "DIMACS"
             : "";
}

/// In lower case, with the dot, and from before any ".gz".
inline std::string extension_of(const Source& source) {
  std::string name = lowercase(source.name());
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

inline bool is_matrix_market(const Source& source, std::string_view text,
                             const ReadOptions& options) {
  return options.format == GraphFormat::matrix_market ||
         (options.format == GraphFormat::automatic &&
          (has_matrix_market_banner(text) || extension_of(source) == ".mtx"));
}

/// Runs a reader, and puts the source's name before the message of any error in its content.
template <class Read>
auto naming_source(const Source& source, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    if (source.name().empty()) throw;
    fail(source.name(), ": ", error.what());
  }
}

}  // namespace cheeger::detail
