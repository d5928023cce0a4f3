#pragma once

// Seeded tables of points, with the groups that made them.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include <cheeger/detail/core/random.hpp>
#include <cheeger/detail/core/run_control.hpp>
#include <cheeger/detail/graph/labels.hpp>

struct LabelledPoints {
  Eigen::MatrixXd points;
  cheeger::Labels truth;  ///< Numbered by first appearance.
};

inline Eigen::MatrixXd normal_points(long count, long dimensions, std::uint64_t seed) {
  cheeger::detail::Random random(seed, 7);
  Eigen::MatrixXd points(count, dimensions);
  for (long i = 0; i < points.size(); ++i) points(i) = random.normal();
  return points;
}

/// `sizes[c]` points around row c of `centres`, one group after another.
inline LabelledPoints blobs(const Eigen::MatrixXd& centres, const std::vector<long>& sizes,
                            double deviation, std::uint64_t seed) {
  std::vector<int> truth;
  for (int c = 0; c < centres.rows(); ++c) truth.insert(truth.end(), sizes[c], c);
  const long count = std::ssize(truth);
  LabelledPoints result{normal_points(count, centres.cols(), seed),
                        cheeger::Labels::Map(truth.data(), count)};
  for (long i = 0; i < count; ++i) {
    for (long j = 0; j < centres.cols(); ++j) {
      result.points(i, j) = centres(truth[i], j) + deviation * result.points(i, j);
    }
  }
  return result;
}

/// Circles of radius 1, 2, …, each with `count` points at random angles.
inline LabelledPoints noisy_rings(int rings, long count, double noise, std::uint64_t seed) {
  cheeger::detail::Random random(seed);
  LabelledPoints result{Eigen::MatrixXd(rings * count, 2), cheeger::Labels(rings * count)};
  for (long i = 0; i < rings * count; ++i) {
    result.truth[i] = static_cast<int>(i / count);
    const double radius = 1 + result.truth[i] + noise * random.normal();
    const double angle = 2 * std::numbers::pi * random.uniform();
    result.points(i, 0) = radius * std::cos(angle);
    result.points(i, 1) = radius * std::sin(angle);
  }
  return result;
}

/// A context for each instruction set that this machine has.
inline std::vector<cheeger::detail::Context> context_for_each_isa() {
  using cheeger::detail::Isa;
  std::vector<cheeger::detail::Context> contexts;
  for (const Isa isa : {Isa::portable, Isa::avx2, Isa::avx512}) {
    if (isa <= cheeger::detail::best_isa()) contexts.emplace_back().isa = isa;
  }
  return contexts;
}
