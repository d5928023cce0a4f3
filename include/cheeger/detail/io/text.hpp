#pragma once

// From a source to its text.

#include <string_view>

#include <cheeger/io/source.hpp>

namespace cheeger::detail {

/// The source's bytes as UTF-8 text, after any byte-order mark.
inline std::string_view text_of(const Source& source) {
  std::string_view text = source.bytes();
  require(text.substr(0, 12).find('\0') == std::string_view::npos && !text.starts_with("\x1F\x8B"),
          "this is not UTF-8 text: unpack it, or save it as CSV in UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return text;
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
