#pragma once

// How well two labellings of the same nodes agree: 1 if they are the same partition, and about 0 if
// they are unrelated. Labels may be any integers.

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/scores.hpp>

namespace cheeger::detail {

/// The contingency table of two labellings: its margins and its non-zero cells.
struct Contingency {
  std::vector<double> rows;
  std::vector<double> columns;
  std::vector<double> cells;
  double total;

  Contingency(Labels a, Labels b) : total(static_cast<double>(a.size())) {
    require(a.size() == b.size(), "the labellings have ", a.size(), " and ", b.size(), " entries");
    rows.resize(number_by_first_appearance(a));
    columns.resize(number_by_first_appearance(b));
    const Groups groups(as_span(a), std::ssize(rows));
    std::vector<double> row(columns.size());
    for (Index r = 0; r < groups.count(); ++r) {
      rows[r] = static_cast<double>(groups[r].size());
      for (const Node node : groups[r]) row[b[node]] += 1;
      for (const Node node : groups[r]) {
        columns[b[node]] += 1;
        if (row[b[node]] > 0) cells.push_back(std::exchange(row[b[node]], 0));
      }
    }
  }

  [[nodiscard]] bool same_partition() const {
    return cells.size() == rows.size() && cells.size() == columns.size();
  }
};

inline double pairs_within(const std::vector<double>& sizes) {
  double pairs = 0;
  for (const double size : sizes) pairs += size * (size - 1) / 2;
  return pairs;
}

inline double entropy(const std::vector<double>& sizes, double total) {
  double sum = 0;
  for (const double size : sizes) sum -= size / total * std::log(size / total);
  return sum;
}

/// What a random cell with margins a and b adds to the mutual information, on average. Its count is
/// hypergeometric; the sum runs outwards from the mode until the probabilities vanish.
inline double expected_cell_information(double a, double b, double total) {
  const auto information = [&](double count) {
    return count > 0 ? count / total * std::log(count * total / (a * b)) : 0;
  };
  const auto ratio_to_next = [&](double count) {
    return (a - count) * (b - count) / ((count + 1) * (total - a - b + count + 1));
  };
  constexpr double negligible = 1e-18;
  const double mode = std::floor((a + 1) * (b + 1) / (total + 2));
  double mass = 1;
  double sum = information(mode);
  for (const double step : {1.0, -1.0}) {
    const double last = step > 0 ? std::min(a, b) : std::max(0.0, a + b - total);
    double count = mode;
    double weight = 1;
    while (step * (last - count) > 0 && weight > negligible) {
      weight *= step > 0 ? ratio_to_next(count) : 1 / ratio_to_next(count - 1);
      count += step;
      mass += weight;
      sum += weight * information(count);
    }
  }
  return sum / mass;
}

/// Calls `visit(size, count)` for each different size. n nodes allow only √(2n) of them, however
/// many clusters there are.
template <class Visit>
void for_each_size(std::span<const double> sizes, const Visit& visit) {
  std::vector<double> counts(static_cast<std::size_t>(sizes[place_of_largest(sizes)]) + 1);
  for (const double size : sizes) counts[static_cast<std::size_t>(size)] += 1;
  for (std::size_t size = 1; size < counts.size(); ++size) {
    if (counts[size] > 0) visit(static_cast<double>(size), counts[size]);
  }
}

inline double expected_mutual_information(const Contingency& table) {
  std::vector<double> sizes;
  std::vector<double> columns;
  for_each_size(table.columns, [&](double size, double count) {
    sizes.push_back(size);
    columns.push_back(count);
  });
  double sum = 0;
  for_each_size(table.rows, [&](double size, double rows) {
    for (std::size_t s = 0; s < sizes.size(); ++s) {
      sum += rows * columns[s] * expected_cell_information(size, sizes[s], table.total);
    }
  });
  return sum;
}

}  // namespace cheeger::detail
