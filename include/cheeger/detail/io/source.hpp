#pragma once

#include <concepts>
#include <filesystem>
#include <fstream>
#include <istream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <cheeger/detail/core/memory.hpp>

namespace cheeger {

/// What a reader reads: a path, a stream, or `Source::text(…)`.
class Source {
 public:
  template <std::convertible_to<std::filesystem::path> Path>
  Source(const Path& file) {
    const std::filesystem::path& path = file;
    name_ = path.string();
    std::error_code error;
    detail::require(std::filesystem::exists(path, error), name_, ": there is no such file");
    detail::require(!std::filesystem::is_directory(path, error), name_, ": this is a folder");
    std::ifstream stream(path, std::ios::binary);
    detail::require(stream.is_open(), name_, ": the file cannot be opened");
    const auto size = std::filesystem::file_size(path, error);
    load(stream, error ? 0 : size);
  }

  Source(std::istream& stream, std::string name = {})  // NOLINT(google-explicit-constructor)
      : name_(std::move(name)) {
    load(stream, 0);
  }

  /// Bytes in memory, which are not copied. `name` is for messages, and its extension for format.
  static Source text(std::string_view bytes, std::string name = {}) {
    Source source;
    source.borrowed_ = bytes;
    source.name_ = std::move(name);
    return source;
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] std::string_view bytes() const {
    return owned_.empty() ? borrowed_ : std::string_view(owned_.data(), owned_.size());
  }

 private:
  Source() = default;

  void load(std::istream& stream, std::size_t expected_size) {
    detail::require(!stream.fail(), name_, name_.empty() ? "" : ": ", "the stream cannot be read");
    std::size_t size = 0;
    for (std::size_t room = expected_size + 4096; stream.good(); room *= 2) {
      detail::require_memory(static_cast<double>(room + size), "reading this file");
      owned_.resize(room);
      stream.read(owned_.data() + size, static_cast<std::streamsize>(room - size));
      size += static_cast<std::size_t>(stream.gcount());
    }
    detail::require(!stream.bad(), name_, name_.empty() ? "" : ": ", "reading failed");
    owned_.resize(size);
  }

  std::string name_;
  std::string_view borrowed_ = "";  // NOLINT(readability-redundant-string-init): never null
  detail::Buffer<char> owned_;
};

namespace detail {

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

}  // namespace detail
}  // namespace cheeger
