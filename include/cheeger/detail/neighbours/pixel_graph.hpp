#pragma once

// Graphs of images: each pixel is joined to the four beside it, more weakly across an edge.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include <cheeger/detail/neighbours/affinity.hpp>

namespace cheeger::detail {

inline double median_of_three(double a, double b, double c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// Each channel's median over 3 × 3 pixels, with the border repeated.
inline void median_filter(const Context& context, const Block<double>& image, Index width,
                          Index channels, Block<double>& out) {
  const Index height = image.rows() / width;
  parallel_for(context, height, chunk_count(light_grain, width), [&](Index y) {
    const std::array lines{std::max<Index>(y - 1, 0), y, std::min(y + 1, height - 1)};
    for (Index x = 0; x < width; ++x) {
      const std::array columns{std::max<Index>(x - 1, 0), x, std::min(x + 1, width - 1)};
      for (Index channel = 0; channel < channels; ++channel) {
        // The median of nine is that of the lines' highest low, middle middle and lowest high.
        double low = std::numeric_limits<double>::lowest();
        double high = -low;
        std::array<double, 3> middles{};
        for (int line = 0; line < 3; ++line) {
          const auto at = [&](int c) {
            return image.row(lines[line] * width + columns[c])[channel];
          };
          low = std::max(low, std::min({at(0), at(1), at(2)}));
          high = std::min(high, std::max({at(0), at(1), at(2)}));
          middles[line] = median_of_three(at(0), at(1), at(2));
        }
        out.row(y * width + x)[channel] =
            median_of_three(low, median_of_three(middles[0], middles[1], middles[2]), high);
      }
    }
  });
}

}  // namespace cheeger::detail
