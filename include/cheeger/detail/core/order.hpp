#pragma once

// Ranks and quantiles. Each use of std::sort on a new type is compiled anew, so code outside the
// hot loops sorts through here.

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/types.hpp>

namespace cheeger::detail {

/// The places of `keys`, from the least key to the greatest. Equal keys keep their order.
[[gnu::noinline]] inline std::vector<Index> increasing_order(std::span<const double> keys) {
  struct Item {
    double key;
    Index place;
  };
  const Index count = std::ssize(keys);
  std::vector<Item> items(count);
  for (Index i = 0; i < count; ++i) items[i] = {keys[i], i};
  std::sort(items.data(), items.data() + count, [](const Item& a, const Item& b) {
    return a.key < b.key || (a.key == b.key && a.place < b.place);
  });
  std::vector<Index> order(count);
  for (Index i = 0; i < count; ++i) order[i] = items[i].place;
  return order;
}

inline std::vector<Index> decreasing_order(std::span<const double> keys) {
  std::vector<double> negated(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) negated[i] = -keys[i];
  return increasing_order(negated);
}

/// The first place of the greatest of `values`.
inline Index place_of_largest(std::span<const double> values) {
  return std::max_element(values.data(), values.data() + values.size()) - values.data();
}

/// The least of `values` that at least `share` of them do not exceed.
[[gnu::noinline]] inline double quantile(std::vector<double> values, double share) {
  const auto rank = static_cast<Index>(std::ceil(share * static_cast<double>(values.size())));
  double* const place = values.data() + std::max<Index>(rank, 1) - 1;
  std::nth_element(values.data(), place, values.data() + values.size());
  return *place;
}

/// The quantile of `value(i)` over up to `most` evenly spaced i below `size`.
template <class Value>
double sampled_quantile(Index size, Index most, double share, const Value& value) {
  const Index count = std::min(size, most);
  std::vector<double> sample(count);
  for (Index s = 0; s < count; ++s) sample[s] = static_cast<double>(value(s * size / count));
  return quantile(std::move(sample), share);
}

}  // namespace cheeger::detail
