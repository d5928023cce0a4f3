#pragma once

#include <cheeger/io/source.hpp>

namespace cli {

/// The content of a gzipped source, or any other source as it is. Throws if the data is damaged, or
/// is followed by more, which zlib's own `gzread` would drop without a word.
cheeger::Source gunzip(cheeger::Source source);

}  // namespace cli
