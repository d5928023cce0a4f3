#include "gunzip.hpp"

#include <algorithm>
#include <istream>
#include <new>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

#define ZLIB_CONST
#include <zlib.h>

#include <cheeger/io/io.hpp>

namespace cli {
namespace {

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

class Inflater : public std::streambuf {
 public:
  explicit Inflater(const cheeger::Source& source) : name_(source.name()), rest_(source.bytes()) {
    constexpr int gzip_window = 16 + MAX_WBITS;
    if (inflateInit2(&zlib_, gzip_window) != Z_OK) throw std::bad_alloc();
  }

  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() override { inflateEnd(&zlib_); }

 private:
  int_type underflow() override {
    while (gptr() == egptr()) {
      if (ended_ && !start_next_member()) return traits_type::eof();
      const std::size_t offered = std::min(rest_.size(), block_.size());
      zlib_.next_in = reinterpret_cast<const Bytef*>(rest_.data());
      zlib_.avail_in = static_cast<uInt>(offered);
      zlib_.next_out = reinterpret_cast<Bytef*>(block_.data());
      zlib_.avail_out = static_cast<uInt>(block_.size());
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      ended_ = status == Z_STREAM_END;
      if (status != Z_OK && !ended_) refuse("the gzip data is damaged or cut short");
      rest_.remove_prefix(offered - zlib_.avail_in);
      setg(block_.data(), block_.data(), block_.data() + block_.size() - zlib_.avail_out);
    }
    return traits_type::to_int_type(*gptr());
  }

  /// Gzip files may be joined end to end, and padded with zeros.
  bool start_next_member() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of('\0'), rest_.size()));
    if (rest_.empty()) return false;
    if (!is_gzip(rest_)) {
      refuse(std::to_string(rest_.size()) +
             " bytes that are not gzipped follow the gzip data; "
             "`gzip -dcf` unpacks the file with them");
    }
    inflateReset(&zlib_);
    return true;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw cheeger::InputError("cannot read " + name_ + ": " + cause);
  }

  std::string name_;
  std::string_view rest_;
  z_stream zlib_{};
  bool ended_ = false;
  std::vector<char> block_ = std::vector<char>(1 << 18);
};

}  // namespace

cheeger::Source gunzip(cheeger::Source source) {
  if (!is_gzip(source.bytes())) return source;
  Inflater inflater(source);
  std::istream stream(&inflater);
  return {stream, source.name()};
}

}  // namespace cli
