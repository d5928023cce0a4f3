#pragma once

// NumPy's .npy: a magic string, a version, the length of a header, the header as a Python
// dictionary with the keys descr, fortran_order and shape, and then the array's bytes.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include <cheeger/detail/core/finite.hpp>
#include <cheeger/detail/io/number_table.hpp>

namespace cheeger::detail {

struct NpyArray {
  std::string_view type;  ///< Such as "f8".
  bool swapped = false;   ///< Whether its byte order is not this machine's.
  bool by_column = false;
  Index rows = 0;
  Index columns = 1;
  std::string_view data;
};

/// The text after a key of the header, up to one of `ends`.
inline std::string_view npy_value(std::string_view header, std::string_view key,
                                  std::string_view ends) {
  const std::size_t at = header.find(key);
  require(at != std::string_view::npos, "the .npy header has no ", key);
  header.remove_prefix(
      std::min(header.find_first_not_of("'\": (", at + key.size()), header.size()));
  return header.substr(0, header.find_first_of(ends));
}

inline NpyArray read_npy_header(std::string_view bytes) {
  require(bytes.size() >= 12 && bytes[6] >= 1 && bytes[6] <= 3,
          "the .npy file is cut short, or its version is not 1, 2 or 3");
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = start; i-- > 8;)
    length = 256 * length + static_cast<unsigned char>(bytes[i]);
  require(length <= bytes.size() - start, "the .npy header is cut short");
  const std::string_view header = bytes.substr(start, length);

  const std::string_view descr = npy_value(header, "descr", "'\"");
  require(descr.size() > 1 && contains("<>|=", descr[0]),
          "the array holds records; save plain numbers");
  std::vector<Index> shape;
  Tokenizer sizes(npy_value(header, "shape", ")"),
                  {.separator = ',', .comments = "", .quotes = false});
  sizes.next_row();
  for (const Field& size : sizes.fields()) {
    if (!size.text.empty()) shape.push_back(size.whole);
  }
  require(shape.size() == 1 || shape.size() == 2, "the array has ", shape.size(),
          " dimensions; save one row for each point");
  require(shape.front() > 0 && shape.back() > 0, "the array is empty, or its shape is unreadable");
  return {.type = descr.substr(1),
          .swapped = descr[0] == (std::endian::native == std::endian::little ? '>' : '<'),
          .by_column = npy_value(header, "fortran_order", ",} ") == "True",
          .rows = shape[0],
          .columns = shape.size() == 2 ? shape[1] : 1,
          .data = bytes.substr(start + length)};
}

/// IEEE 754's 16-bit number, in which embeddings are often kept.
struct Float16 {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double size =
        std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return (bits >> 15) != 0 ? -size : size;
  }
};

template <class Scalar>
double load_scalar(const char* at, bool swapped) {
  std::array<char, sizeof(Scalar)> bytes{};
  std::memcpy(bytes.data(), at, sizeof(Scalar));
  if (swapped) std::reverse(bytes.begin(), bytes.end());
  return static_cast<double>(std::bit_cast<Scalar>(bytes));
}

/// With `keep_missing`, NaN is no error.
inline NumberRows read_npy(const Context& context, std::string_view bytes, bool keep_missing) {
  struct Type {
    std::string_view name;
    double (*load)(const char*, bool);
  };
  constexpr std::array<Type, 12> types{{{"f8", load_scalar<double>},
                                        {"f4", load_scalar<float>},
                                        {"f2", load_scalar<Float16>},
                                        {"i8", load_scalar<std::int64_t>},
                                        {"i4", load_scalar<std::int32_t>},
                                        {"i2", load_scalar<std::int16_t>},
                                        {"i1", load_scalar<std::int8_t>},
                                        {"u8", load_scalar<std::uint64_t>},
                                        {"u4", load_scalar<std::uint32_t>},
                                        {"u2", load_scalar<std::uint16_t>},
                                        {"u1", load_scalar<std::uint8_t>},
                                        {"b1", load_scalar<std::uint8_t>}}};
  const NpyArray array = read_npy_header(bytes);
  const auto* const type = std::find_if(
      types.begin(), types.end(), [&](const Type& known) { return known.name == array.type; });
  require(type != types.end(), "the array's type is ", shown(array.type),
          "; save real numbers or integers");
  const Index size = array.type[1] - '0';
  const Index held = std::ssize(array.data) / size;
  require(held / array.rows == array.columns && held % array.rows == 0, "the .npy header declares ",
          array.rows, " x ", array.columns, " numbers, and the file holds ", held);
  require_memory(8.0 * static_cast<double>(held), "this array");

  NumberRows values(array.rows, array.columns);
  parallel_for(context, array.rows, 1 + 8 * light_grain / array.columns, [&](Index i) {
    for (Index j = 0; j < array.columns; ++j) {
      const Index place = array.by_column ? j * array.rows + i : i * array.columns + j;
      const double value = values(i, j) = type->load(&array.data[place * size], array.swapped);
      if (!is_finite(value) && !(keep_missing && is_nan(value))) {
        fail("row ", i + 1, ", column ", j + 1, " is ", value, ", which is not a finite number");
      }
    }
  });
  return values;
}

/// An array as a table between spaces, for the readers whose rules are those of tables.
inline std::string as_text(const NumberRows& array) {
  std::string text;
  for (Index i = 0; i < array.rows(); ++i) {
    for (const double& value : array.row(i)) {
      const bool whole = is_finite(value) && std::abs(value) < 0x1p53 && value == std::floor(value);
      text += is_nan(value) ? "NA "
              : whole       ? message(static_cast<Index>(value), ' ')
                            : message(value, ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace cheeger::detail
