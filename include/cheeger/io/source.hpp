#pragma once

/// \file
/// Where a reader's bytes come from.

#include <concepts>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>
#include <utility>

#include <cheeger/detail/core/api.hpp>
#include <cheeger/detail/core/memory.hpp>

namespace cheeger {

/// What a reader reads: a path, a stream, or `Source::text(…)`. The whole of it is held in memory.
/// A source that cannot be read throws `InputError`, and one that would not fit `LimitError`.
class Source {
 public:
  /// A file. Its extension may say its format.
  template <std::convertible_to<std::filesystem::path> Path>
  Source(const Path& file) {
    load(file);
  }

  /// The rest of a stream, whose state and exception mask stay as they were. `name` is for
  /// messages, and its extension for the format.
  Source(std::istream& stream, std::string name = {}) : name_(std::move(name)) { load(stream, 0); }

  /// Bytes in memory, which are not copied. `name` is as for a stream.
  static Source text(std::string_view bytes, std::string name = {}) {
    Source source;
    source.borrowed_ = bytes;
    source.name_ = std::move(name);
    return source;
  }

  /// What messages call the source.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// The content, which lives as long as the source.
  [[nodiscard]] std::string_view bytes() const {
    return owned_.empty() ? borrowed_ : std::string_view(owned_.data(), owned_.size());
  }

 private:
  Source() = default;

  CHEEGER_API void load(const std::filesystem::path& path);
  CHEEGER_API void load(std::istream& stream, std::size_t expected_size);

  std::string name_;
  std::string_view borrowed_ = "";  // NOLINT(readability-redundant-string-init): never null
  detail::Buffer<char> owned_;
};

}  // namespace cheeger
