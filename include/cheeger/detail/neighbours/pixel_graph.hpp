#pragma once

// Graphs of images: each pixel is joined to the four beside it, more weakly across an edge.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include <cheeger/detail/neighbours/affinity.hpp>

namespace cheeger {

struct PixelOptions {
  /// Rounds of a 3 × 3 median filter. They quiet noise and texture and keep edges sharp, but erase
  /// lines one pixel wide and the tips of corners.
  int smoothing = 5;
  /// The difference in colour that counts as an edge. Unset, half the root mean square difference
  /// between neighbouring pixels.
  std::optional<double> contrast = {};
  RunControl run = {};
};

namespace detail {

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
        double low = -std::numeric_limits<double>::infinity();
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

}  // namespace detail

/// `pixels` has one row for each pixel, line by line from the top, and one column for each channel.
/// Node y · width + x is the pixel at (x, y). The graph is always connected.
template <class Derived>
Graph pixel_graph(const Eigen::MatrixBase<Derived>& pixels, Index height, Index width,
                  const PixelOptions& options = {}) {
  using namespace detail;
  const Context context(options.run);
  const auto& table = evaluated(pixels);
  const Index count = table.rows();
  require(height > 0 && width > 0 && count % width == 0 && count / width == height, "an image of ",
          height, " lines of ", width, " needs one row for each pixel, and there are ", count);
  require(options.contrast.value_or(1) > 0, "the contrast must be above 0");
  require(options.smoothing >= 0, "smoothing cannot be ", options.smoothing);
  require_memory(200.0 * static_cast<double>(count), "the pixel graph");
  check_points(context, table);
  const Frame frame = frame_of(context, table);
  Block<double> colours = place_points<double>(context, table, frame);
  Block<double> filtered = colours;
  for (int round = 0; round < options.smoothing; ++round) {
    median_filter(context, colours, width, table.cols(), filtered);
    std::swap(colours, filtered);
  }

  const auto list = [&](Index pixel, DistanceRow& row) {
    const auto join = [&](Index other) {
      row.emplace_back(other,
                       (colours.matrix().row(pixel) - colours.matrix().row(other)).squaredNorm());
    };
    if (pixel >= width) join(pixel - width);
    if (pixel % width > 0) join(pixel - 1);
    if (pixel % width < width - 1) join(pixel + 1);
    if (pixel + width < count) join(pixel + width);
  };
  const auto mean_square = [&] {
    const double sum = parallel_sum(context, count, light_grain, 0.0, [&](Chunk chunk) {
      DistanceRow row;
      for (Index pixel = chunk.begin; pixel < chunk.end; ++pixel) list(pixel, row);
      double part = 0;
      for (const auto& edge : row) part += edge.second;
      return part;
    });
    return sum / static_cast<double>(4 * count - 2 * height - 2 * width);
  };
  const double unit = options.contrast ? std::pow(std::ldexp(*options.contrast, frame.exponent), 2)
                                       : mean_square() / 4;

  // A Gaussian would underflow at sharp edges and cut specks loose. This weight falls as a power,
  // to a floor at which a speck costs more to cut off, for its size, than a region does.
  return graph_of_rows(context, count, list, [&](Index /*a*/, Index /*b*/, double difference) {
    constexpr double floor = 1e-5;
    const double likeness = difference > 0 ? 1 / (1 + difference / unit) : 1;
    return std::max(likeness * likeness * likeness, floor);
  });
}

/// For a grey image, held as a matrix of height × width.
template <class Derived>
Graph pixel_graph(const Eigen::MatrixBase<Derived>& image, const PixelOptions& options = {}) {
  const detail::RowMatrix<double> lines = image.template cast<double>();
  return pixel_graph(Eigen::VectorXd::Map(lines.data(), lines.size()), lines.rows(), lines.cols(),
                     options);
}

}  // namespace cheeger
