#pragma once

// Lloyd's iteration cannot carry a centre across empty space, so it can leave two centres in one
// group and one centre for two groups. A swap merges two clusters and splits a third.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <cheeger/detail/graph/labels.hpp>
#include <cheeger/detail/kmeans/lloyd.hpp>

namespace cheeger::detail {

struct CentreMerge {
  double cost;  ///< The rise in inertia.
  Index kept;
  Index freed;
};

template <class T>
struct CentreSplit {
  double gain = 0;        ///< The fall in inertia.
  Block<T> centres = {};  ///< One row for each half.
  std::array<std::span<Node>, 2> members = {};
};

/// Each cluster's cheapest merge (Ward's cost), cheapest first.
template <class T>
std::vector<CentreMerge> cheapest_merges(const Context& context, const Clusters<T>& clusters) {
  const Index k = clusters.centres.rows();
  std::vector<double> costs(k, std::numeric_limits<double>::max());
  std::vector<Index> partners(k);
  parallel_chunks(context, k, distance_grain(k, clusters.centres.width()), [&](Chunk chunk) {
    Buffer<PanelValues<T>> distances(k);
    const auto compare = [&](const Panel<T>& panel, Index first, Index count) {
      panel.distances(k, clusters.centres, distances.data());
      for (Index b = 0; b < k; ++b) {
        for (Index a = first; a < first + count; ++a) {
          const double cost = distances[b][a - first] * clusters.sizes[a] * clusters.sizes[b] /
                              (clusters.sizes[a] + clusters.sizes[b]);
          if (a == b || cost >= costs[a]) continue;
          costs[a] = cost;
          partners[a] = b;
        }
      }
    };
    for_each_panel(context.isa, clusters.centres, chunk.begin, chunk.end, compare);
  });
  std::vector<CentreMerge> merges(k);
  const std::vector<Index> order = increasing_order(costs);
  for (Index m = 0; m < k; ++m) merges[m] = {costs[order[m]], order[m], partners[order[m]]};
  return merges;
}

inline constexpr int height_bins = 33;

/// For a height within ±1.
template <class T>
int bin_of(T height) {
  constexpr int middle = height_bins / 2;
  return std::clamp(static_cast<int>((height + 1) * middle), 0, height_bins - 1);
}

/// The first bin of the upper half, in the split that lowers the scatter most. `heights` has mean
/// 0.
template <class T>
int best_threshold(const Buffer<T>& heights) {
  std::array<double, height_bins> counts{};
  std::array<double, height_bins> sums{};
  for (const T height : heights) {
    counts[bin_of(height)] += 1;
    sums[bin_of(height)] += height;
  }
  const auto total = static_cast<double>(heights.size());
  double count = 0;
  double sum = 0;
  double best_gain = 0;
  int best_bin = height_bins / 2;
  for (int bin = height_bins - 1; bin > 0; --bin) {
    count += counts[bin];
    sum += sums[bin];
    const double gain = count > 0 && count < total ? sum * sum / (count * (total - count)) : 0;
    if (gain > best_gain) {
      best_gain = gain;
      best_bin = bin;
    }
  }
  return best_bin;
}

/// Cuts a cluster across the line to its farthest row, then across the line between the two means.
/// The free threshold finds a tiny distant group as well as two equal halves. Reorders `members`.
template <class T>
CentreSplit<T> split_cluster(Isa isa, const Block<T>& rows, std::span<Node> members,
                             const T* centre) {
  const Index width = rows.width();
  const Index size = std::ssize(members);
  Block<T> offsets(size, width);
  Buffer<T> heights(size);
  for (Index m = 0; m < size; ++m) {
    add_multiple(width, rows.row(members[m]), T{-1}, centre, offsets.row(m));
    heights[m] = squared_length(width, offsets.row(m));
  }
  const Index farthest = std::max_element(heights.begin(), heights.end()) - heights.begin();
  const T radius = std::sqrt(heights[farthest]);
  Buffer<T> direction(width);
  std::copy_n(offsets.row(farthest), width, direction.data());

  CentreSplit<T> best{.centres = Block<T>(2, width)};
  Buffer<int> side(size);
  Buffer<int> best_side(size, 0);
  for (int round = 0; round < 3; ++round) {
    const T squares = squared_length(width, direction.data());
    if (squares < std::numeric_limits<T>::min()) break;
    const T scale = 1 / std::sqrt(squares) / radius;
    for (Index m = 0; m < size; ++m)
      heights[m] = scale * dot(width, offsets.row(m), direction.data());
    const int threshold = best_threshold(heights);
    Index beyond = 0;
    for (Index m = 0; m < size; ++m) beyond += side[m] = bin_of(heights[m]) < threshold ? 0 : 1;
    if (beyond == 0 || beyond == size) break;
    std::vector<double> sums(2 * width);
    add_rows_by_group(isa, size, width, offsets.row(0), side.data(), sums.data());
    const auto count = static_cast<double>(beyond);
    const double odds = count / static_cast<double>(size - beyond);
    const double gain = squared_length(width, &sums[width]) / count * (1 + odds);
    if (gain <= best.gain) break;
    best.gain = gain;
    side.swap(best_side);
    for (Index j = 0; j < width; ++j) direction[j] = static_cast<T>(sums[width + j] / count);
    add_multiple(width, centre, static_cast<T>(-odds), direction.data(), best.centres.row(0));
    add_multiple(width, centre, T{1}, direction.data(), best.centres.row(1));
  }
  Index near = 0;
  for (Index m = 0; m < size; ++m) {
    if (best_side[m] == 0) std::swap(members[near++], members[m]);
  }
  best.members = {members.first(near), members.subspan(near)};
  return best;
}

/// Makes swaps, best first, while they lower the inertia. Only the centres change, so run `lloyd`
/// afterwards if the answer is true.
template <class T>
bool swap_centres(const Context& context, const Block<T>& rows, Clusters<T>& clusters) {
  const Index k = clusters.centres.rows();
  if (k < 3) return false;
  const std::vector<CentreMerge> merges = cheapest_merges(context, clusters);
  if (clusters.scatter[place_of_largest(clusters.scatter)] <= merges[0].cost) return false;
  Groups groups(as_span(clusters.labels), k);
  std::vector<CentreSplit<T>> splits(k);
  parallel_for(context, k, chunk_count(8 * light_grain * k, rows.rows() * rows.width()),
               [&](Index c) {
                 if (clusters.scatter[c] <= merges[0].cost) return;
                 const std::span<Node> members(&groups.members[groups.starts[c]], groups[c].size());
                 splits[c] = split_cluster(context.isa, rows, members, clusters.centres.row(c));
               });

  std::vector<int> changed(k);  // The cost of merging such a cluster is no longer known.
  bool swapped = false;
  while (true) {  // Each turn uses up a split, and only the k / 2 merges bring new ones.
    context.check_cancelled();
    Index divided = 0;
    for (Index c = 1; c < k; ++c) {
      if (splits[c].gain > splits[divided].gain) divided = c;
    }
    if (splits[divided].gain <= merges[0].cost) return swapped;
    const CentreSplit<T> split = std::exchange(splits[divided], {});
    const auto is_free = [&](Index c) { return changed[c] == 0 && c != divided; };
    const CentreMerge* merge = merges.data();
    while (merge < merges.data() + k && !(is_free(merge->kept) && is_free(merge->freed))) ++merge;
    if (merge == merges.data() + k || merge->cost >= split.gain) continue;
    const auto share = static_cast<T>(clusters.sizes[merge->freed] /
                                      (clusters.sizes[merge->kept] + clusters.sizes[merge->freed]));
    T* kept = clusters.centres.row(merge->kept);
    const T* freed = clusters.centres.row(merge->freed);
    for (Index j = 0; j < rows.width(); ++j) kept[j] += share * (freed[j] - kept[j]);
    changed[merge->kept] = 1;
    splits[merge->kept].gain = 0;
    swapped = true;
    // One centre may have served many groups, so each half may split again.
    for (const int half : {0, 1}) {
      const Index cluster = half == 0 ? divided : merge->freed;
      changed[cluster] = 1;
      std::copy_n(split.centres.row(half), rows.width(), clusters.centres.row(cluster));
      splits[cluster] =
          split_cluster(context.isa, rows, split.members[half], split.centres.row(half));
    }
  }
}

}  // namespace cheeger::detail
