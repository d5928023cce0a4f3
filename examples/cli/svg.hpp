#pragma once

// The few SVG shapes that the pictures need.

#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "findings.hpp"
#include "words.hpp"

namespace cli {

inline constexpr const char* ink = "#222222";
inline constexpr const char* grey = "#6b6b6b";
inline constexpr const char* faint = "#e4e4e4";

/// Okabe and Ito's colours, which stay apart for colour-blind readers, with the yellow darkened
/// to show on white. Past them, the shapes change.
inline constexpr std::array palette{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                    "#56b4e9", "#d55e00", "#b5a800", "#444444"};

inline const char* colour_of(Index cluster) { return palette.at(cluster % palette.size()); }

struct Box {
  double left;
  double top;
  double width;
  double height;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }

  /// From shares of the width and of the height, upwards.
  [[nodiscard]] double x(double share) const { return left + share * width; }
  [[nodiscard]] double y(double share) const { return bottom() - share * height; }
};

struct TextStyle {
  const char* anchor = "start";
  const char* colour = ink;
  int size = 12;
  const char* more = "";
};

/// Draws the same on every standard library, which the distributions of <random> do not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

class Svg {
 public:
  /// Adds markup. Each double is a coordinate, and is rounded to a tenth.
  template <class... Parts>
  void add(const Parts&... parts) {
    markup_ += message(to_tenth(parts)...);
  }

  void text(double x, double y, const std::string& words, const TextStyle& style = {}) {
    add("<text x='", x, "' y='", y, "' font-size='", style.size, "' text-anchor='", style.anchor,
        "' fill='", style.colour, "' ", style.more, ">", escaped(words), "</text>\n");
  }

  void line(double x1, double y1, double x2, double y2, const char* colour, const char* more = "") {
    add("<path d='M", x1, ' ', y1, 'L', x2, ' ', y2, "' stroke='", colour, "' ", more, "/>\n");
  }

  void rectangle(const Box& box, const char* colour, const char* more = "") {
    add("<rect x='", box.left, "' y='", box.top, "' width='", box.width, "' height='", box.height,
        "' fill='", colour, "' ", more, "/>\n");
  }

  /// A dot in a cluster's colour and shape. A browser shows `tip` under the pointer.
  void marker(double x, double y, double radius, Index cluster, const std::string& tip = {}) {
    const Index shape = cluster / std::ssize(palette) % 4;
    const double r = radius * 1.25;
    if (shape == 0) add("<circle cx='", x, "' cy='", y, "' r='", radius);
    if (shape == 1) add("<path d='M", x, ' ', y - r, 'l', r, ' ', 1.9 * r, 'h', -2 * r, 'z');
    if (shape == 2)
      add("<path d='M", x - radius, ' ', y - radius, 'h', 2 * radius, 'v', 2 * radius, 'h',
          -2 * radius, 'z');
    if (shape == 3)
      add("<path d='M", x, ' ', y - r, 'l', r, ' ', r, ' ', -r, ' ', r, ' ', -r, ' ', -r, 'z');
    add("' fill='", colour_of(cluster));
    if (tip.empty()) return add("'/>\n");
    add("'><title>", escaped(tip), "</title></", shape == 0 ? "circle" : "path", ">\n");
  }

  [[nodiscard]] const std::string& markup() const { return markup_; }

 private:
  static double to_tenth(double value) { return std::round(value * 10) / 10; }

  template <class Part>
  static const Part& to_tenth(const Part& part) {
    return part;
  }

  static std::string escaped(const std::string& words) {
    std::string safe;
    for (const char letter : printable(words)) {
      safe += letter == '<'   ? "&lt;"
              : letter == '>' ? "&gt;"
              : letter == '&' ? "&amp;"
                              : std::string(1, letter);
      // U+FFFE and U+FFFF are valid UTF-8, but not XML.
      if (safe.ends_with("\xEF\xBF\xBE") || safe.ends_with("\xEF\xBF\xBF")) safe.back() = '\xBD';
    }
    return safe;
  }

  std::string markup_;
};

using Positions = Eigen::Array<float, Eigen::Dynamic, 2>;

// layout.cpp
Positions lay_out(const cheeger::Graph& graph, const cheeger::Labels& labels,
                  const cheeger::RunControl& run);
Positions project(const Points& points, const std::vector<Index>& rows);

// charts.cpp; each returns its caption
std::string draw_spectrum(Svg& svg, const Box& panel, const Eigen::VectorXd& values,
                          Index gap_after);
std::string draw_sweep(Svg& svg, const Box& panel, const Sweep& sweep);

}  // namespace cli
