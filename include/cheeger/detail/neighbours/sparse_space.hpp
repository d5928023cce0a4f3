#pragma once

// Points that are mostly zeros, searched through an inverted index: each column lists the points
// that have an entry in it. The frequent columns hold nearly all of the work and little of any dot
// product. So the approximate search adds up only a query's largest products, as impact-ordered
// retrieval does, and measures the best candidates in full. A sample sets the budget of products.

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cheeger/detail/neighbours/block_search.hpp>
#include <cheeger/detail/neighbours/point_set.hpp>

namespace cheeger::detail {

/// The nonzero entries of rows or of columns.
struct SparseLines {
  struct Entry {
    Node index;
    float value;

    bool operator==(const Entry&) const = default;
  };

  Buffer<Index> starts = Buffer<Index>(1, 0);
  Buffer<Entry> entries;
  Buffer<double> squared_lengths;  ///< Of rows.

  [[nodiscard]] Index size() const { return std::ssize(starts) - 1; }

  std::span<const Entry> operator[](Index line) const {
    return {entries.data() + starts[line], entries.data() + starts[line + 1]};
  }
};

class SparseSpace final : public Space {
 public:
  SparseSpace(const Context& context, const PointsRef& points, const SpaceOptions& options,
              Labels& point_of)
      : options_(options), width_(points.cols()) {
    require(options.search != Search::tree, "a k-d tree cannot search sparse rows");
    require_memory((16.0 + 4 * context.threads) * static_cast<double>(width_),
                   "an index of these columns");
    context.report("neighbours", 0);
    if (!is_cosine()) {
      double largest = std::numeric_limits<double>::min();
      for (Index i = 0; i < points.rows(); ++i) largest = std::max(largest, largest_in(points, i));
      exponent_ = -std::ilogb(largest);
    }
    rows_ = read_rows(context, points, first_numbers(points.rows()));
    if (point_of.size() == 0) point_of = find_copies(context);
    const Buffer<Node> firsts = first_rows(point_of);
    if (std::ssize(firsts) < points.rows()) rows_ = read_rows(context, points, firsts);
    index_columns(context);
  }

  [[nodiscard]] Index size() const override { return rows_.size(); }
  [[nodiscard]] int exponent() const override { return exponent_; }

  [[nodiscard]] double squared_distance(Node a, Node b) const override {
    double dot = 0;
    auto other = rows_[b].begin();
    for (const auto& [column, value] : rows_[a]) {
      while (other != rows_[b].end() && other->index < column) ++other;
      if (other != rows_[b].end() && other->index == column) dot += double{value} * other->value;
    }
    return distance_of(rows_.squared_lengths[a], b, dot);
  }

  Found nearest_others(const Context& context, Index count) override {
    const Buffer<Node> all = first_numbers(size());
    Found found{{context, size(), std::min(count, size() - 1), all}};
    if (found.lists.count > 0 && !is_exact()) found.recall = set_budget(context, found.lists);
    if (budget_ > 0) found.search = Search::approximate;
    search(context, rows_, all, budget_, found.lists);
    found.lists.group = {};
    return found;
  }

  [[nodiscard]] NearestLists nearest_outside(const Context& context, std::span<const Node> asking,
                                             std::span<const Node> group) const override {
    NearestLists lists(context, size(), 1, group);
    search(context, rows_, asking, 0, lists);
    lists.group = {};
    return lists;
  }

  [[nodiscard]] NearestLists nearest_to(const Context& context, const PointsRef& points,
                                        Index count) const override {
    const Buffer<Node> all = first_numbers(points.rows());
    NearestLists lists(context, points.rows(), std::min(count, size()));
    search(context, read_rows(context, points, all), all, budget_, lists);
    return lists;
  }

 private:
  using Entry = SparseLines::Entry;

  /// The squared distance between unit rows that share no column.
  static constexpr double unrelated = 2;
  static constexpr Index row_grain = 1024;

  /// What is left of a column, and the query's entry in it.
  struct Cursor {
    const Entry* next;
    const Entry* end;
    float value;
  };

  /// One thread's arrays, which are all zeros between queries.
  struct Scratch {
    Buffer<double> dots;
    Buffer<float> partial_dots;
    Buffer<float> query;
    Buffer<Cursor> cursors;
    Buffer<Node> met;
    Buffer<std::uint64_t> ranked;
  };

  [[nodiscard]] bool is_cosine() const { return options_.metric == Metric::cosine; }

  /// Orders entries by their size, in one comparison of integers.
  static std::uint64_t key_of(Node index, float value) {
    return std::uint64_t{std::bit_cast<std::uint32_t>(value)} << 33 |
           static_cast<std::uint64_t>(index) << 1 | static_cast<std::uint64_t>(value < 0);
  }

  static Entry entry_of(std::uint64_t key) {
    return {static_cast<Node>(static_cast<std::uint32_t>(key) >> 1),
            std::bit_cast<float>(static_cast<std::uint32_t>((key >> 33) | ((key & 1) << 31)))};
  }

  static double largest_in(const PointsRef& points, Index row) {
    double largest = 0;
    points.for_each_entry(row, [&](Index column, double value) {
      require_coordinate(value, row, column);
      largest = std::max(largest, std::abs(value));
    });
    return largest;
  }

  /// At unit length under cosine, and otherwise times 2^exponent.
  [[nodiscard]] SparseLines read_rows(const Context& context, const PointsRef& points,
                                      std::span<const Node> chosen) const {
    const Index count = std::ssize(chosen);
    SparseLines rows{Buffer<Index>(count + 1, 0), {}, Buffer<double>(count, 0)};
    parallel_for(context, count, row_grain, [&](Index i) {
      points.for_each_entry(chosen[i],
                            [&](Index, double value) { rows.starts[i + 1] += value != 0 ? 1 : 0; });
    });
    std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
    require_memory(16.0 * static_cast<double>(rows.starts.back()), "an index of these points");
    rows.entries.resize(rows.starts.back());
    parallel_for(context, count, row_grain, [&](Index i) {
      const double largest = largest_in(points, chosen[i]);
      if (largest == 0) return;
      double squares = 0;
      points.for_each_entry(chosen[i], [&](Index, double value) {
        squares += (value / largest) * (value / largest);
      });
      constexpr double farthest = 0x1p60;  // For a new point. Its products must fit a float.
      const double factor =
          is_cosine() ? 1 / std::sqrt(squares) : std::min(std::ldexp(largest, exponent_), farthest);
      Entry* out = rows.entries.data() + rows.starts[i];
      points.for_each_entry(chosen[i], [&](Index column, double value) {
        if (value == 0) return;
        const auto scaled = static_cast<float>(value / largest * factor);
        *out++ = {static_cast<Node>(column), scaled};
        rows.squared_lengths[i] += double{scaled} * scaled;
      });
    });
    return rows;
  }

  [[nodiscard]] Labels find_copies(const Context& context) const {
    Buffer<std::uint64_t> hashes(size(), 0);
    parallel_for(context, size(), row_grain, [&](Index i) {
      for (const auto& [column, value] : rows_[i]) hashes[i] += scramble(key_of(column, value));
    });
    return number_equal_rows(hashes, [&](Index a, Index b) {
      return std::equal(rows_[a].begin(), rows_[a].end(), rows_[b].begin(), rows_[b].end());
    });
  }

  /// Each column's entries, from the largest down.
  void index_columns(const Context& context) {
    Buffer<Index>& starts = columns_.starts;
    starts.assign(width_ + 2, 0);
    for (const Entry& entry : rows_.entries) ++starts[entry.index + 2];
    for (const Index points : starts) exact_work_ += std::pow(static_cast<double>(points), 2);
    exact_work_ += std::pow(static_cast<double>(size()), 2);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    columns_.entries.resize(rows_.entries.size());
    for (Node point = 0; point < size(); ++point) {
      for (const auto& [column, value] : rows_[point])
        columns_.entries[starts[column + 1]++] = {point, value};
    }
    starts.pop_back();
    parallel_chunks(context, is_exact() ? 0 : width_, 64, [&](Chunk chunk) {
      Buffer<std::uint64_t> keys;
      for (Index column = chunk.begin; column < chunk.end; ++column) {
        keys.clear();
        for (const auto& [point, value] : columns_[column]) keys.push_back(key_of(point, value));
        std::sort(keys.begin(), keys.end(), std::greater());
        std::transform(keys.begin(), keys.end(), columns_.entries.data() + starts[column],
                       entry_of);
      }
    });
  }

  [[nodiscard]] bool is_exact() const {
    constexpr double most_exact_work = 4e8;  // About half a second.
    return options_.search == Search::exact ||
           (options_.search == Search::automatic && exact_work_ <= most_exact_work);
  }

  /// A row of zeros has no direction, and is like nothing but itself.
  [[nodiscard]] double distance_of(double squared_length, Node target, double dot) const {
    const double other = rows_.squared_lengths[target];
    if (!is_cosine()) return std::max(0.0, squared_length + other - 2 * dot);
    if (dot == 0) return squared_length + other == 0 ? 0 : unrelated;
    return std::max(0.0, 2 - 2 * dot / std::sqrt(squared_length * other));
  }

  void search_exactly(const SparseLines& queries, Node query, Scratch& scratch,
                      NearestLists& lists) const {
    scratch.dots.resize(size(), 0);
    double* const dots = scratch.dots.data();
    for (const auto& [column, value] : queries[query]) {
      for (const Entry& entry : columns_[column]) dots[entry.index] += double{value} * entry.value;
    }
    lists.clear(query);
    for (Node target = 0; target < size(); ++target) {
      const double distance =
          distance_of(queries.squared_lengths[query], target, std::exchange(dots[target], 0));
      if (distance < lists.bound(query)) lists.offer(query, target, distance);
    }
  }

  /// Adds up about `budget` of a row's largest products, in rounds with a falling threshold.
  /// Returns the point of each.
  std::span<const Node> add_products(std::span<const Entry> row, Index budget,
                                     Scratch& scratch) const {
    constexpr float step = 0.8F;
    const Index most = 4 * budget;  // Where many products are equal.
    scratch.partial_dots.resize(size(), 0);
    scratch.met.resize(most);
    scratch.cursors.clear();
    float largest = 0;
    for (const auto [column, value] : row) {
      const std::span<const Entry> rest = columns_[column];
      if (rest.empty()) continue;
      scratch.cursors.push_back({rest.data(), rest.data() + rest.size(), value});
      largest = std::max(largest, std::abs(value * rest[0].value));
    }
    float* const dots = scratch.partial_dots.data();
    Node* const first = scratch.met.data();
    Node* met = first;
    while (met < first + budget && largest > 0) {
      const float threshold = step * largest;
      largest = 0;
      for (auto& [next, end, value] : scratch.cursors) {
        const Entry* const stop = next + std::min(end - next, first + most - met);
        const Entry* entry = next;
        for (const float factor = value; entry < stop; ++entry) {
          const float product = factor * entry->value;
          if (std::abs(product) < threshold) break;
          dots[*met++ = entry->index] += product;
        }
        next = entry;
        if (next < end) largest = std::max(largest, std::abs(value * next->value));
      }
    }
    return {first, met};
  }

  /// Leaves in `scratch.ranked` the `count` of these points whose products add up highest.
  static void shortlist(std::span<const Node> met, Index count, Scratch& scratch) {
    float* const dots = scratch.partial_dots.data();
    Buffer<std::uint64_t>& ranked = scratch.ranked;
    ranked.clear();
    float least = 0;
    const auto prune = [&] {
      std::nth_element(ranked.begin(), ranked.begin() + count - 1, ranked.end(), std::greater());
      ranked.resize(count);
      least = entry_of(ranked.back()).value;
    };
    for (const Node point : met) {
      const float dot = std::exchange(dots[point], 0);
      if (dot <= least) continue;
      ranked.push_back(key_of(point, dot));
      if (std::ssize(ranked) == 3 * count) prune();
    }
    if (std::ssize(ranked) > count) prune();
  }

  void search_roughly(const SparseLines& queries, Node query, Index budget, Scratch& scratch,
                      NearestLists& lists) const {
    constexpr Index candidates_per_neighbour = 4;
    constexpr Index products_per_candidate = 128;
    const Index candidates =
        std::max(candidates_per_neighbour * (lists.count + 1), budget / products_per_candidate);
    const double squared_length = queries.squared_lengths[query];
    shortlist(add_products(queries[query], budget, scratch), candidates, scratch);
    scratch.query.resize(width_, 0);
    float* const dense = scratch.query.data();
    for (const auto& [column, value] : queries[query]) dense[column] = value;
    lists.clear(query);
    const auto candidate = [&](std::size_t place) {
      return entry_of(scratch.ranked[std::min(place, scratch.ranked.size() - 1)]).index;
    };
    for (std::size_t place = 0; place < scratch.ranked.size(); ++place) {
      constexpr std::size_t lookahead = 2;
      __builtin_prefetch(&rows_.starts[candidate(place + 2 * lookahead)]);
      const std::span<const Entry> coming = rows_[candidate(place + lookahead)];
      for (std::size_t at = 0; at < coming.size(); at += cache_line / sizeof(Entry))
        __builtin_prefetch(&coming[at]);
      const Node target = candidate(place);
      double dot = 0;
      for (const auto& [column, value] : rows_[target]) dot += double{value} * dense[column];
      lists.offer(query, target, distance_of(squared_length, target, dot));
    }
    for (const Entry& entry : queries[query]) dense[entry.index] = 0;
  }

  /// A budget of 0 gives the true neighbours.
  void search(const Context& context, const SparseLines& queries, std::span<const Node> asking,
              Index budget, NearestLists& lists) const {
    if (is_cosine()) lists.horizon = unrelated;
    std::vector<Scratch> scratch(context.threads);
    search_chunks(context, lists.count > 0 ? std::ssize(asking) : 0, 32, [&](Chunk chunk) {
      for (const Node query : asking.subspan(chunk.begin, chunk.end - chunk.begin)) {
        if (budget > 0) search_roughly(queries, query, budget, scratch[chunk.worker], lists);
        if (budget == 0 || lists.of(query).back() == NearestLists::nobody)
          search_exactly(queries, query, scratch[chunk.worker], lists);
      }
    });
  }

  /// Raises the budget until a sample finds enough of its true neighbours, and returns their share.
  /// If none does, the search is exact.
  double set_budget(const Context& context, NearestLists& lists) {
    constexpr Index sample_size = 128;
    constexpr Index usual_budget = 16384;
    // Many points lie about as near as the nearest, and serve clusters as well as those do. The
    // rest of the true neighbours would take ten times as long to find.
    constexpr double enough_for_clusters = 0.5;
    const bool settles = options_.for_clusters && options_.search == Search::automatic;
    const double wanted =
        settles ? std::min(options_.recall, enough_for_clusters) : options_.recall;
    const Context quiet = without_progress(context);
    Random random(context.seed, 1);
    const std::vector<Index> drawn = spread_sample(size(), std::min(size(), sample_size), random);
    const Buffer<Node> sample(drawn.begin(), drawn.end());
    search(quiet, rows_, sample, 0, lists);
    Buffer<double> bounds;
    for (const Node point : sample) bounds.push_back(lists.bound(point));
    // An exact search streams through its products, and takes about a third of the time for each.
    const auto most = static_cast<Index>(exact_work_ / static_cast<double>(3 * size()));
    for (budget_ = std::min(usual_budget, most / 2 + 1); budget_ < most; budget_ *= 2) {
      search(quiet, rows_, sample, budget_, lists);
      double found = 0;
      for (Index slot = 0; slot < std::ssize(sample) * lists.count; ++slot) {
        const Index s = slot / lists.count;
        if (lists.distances[sample[s] * lists.count + slot % lists.count] <= bounds[s]) ++found;
      }
      const double recall = found / static_cast<double>(std::ssize(sample) * lists.count);
      if (recall >= wanted) return recall;
    }
    budget_ = 0;
    return 1;
  }

  SpaceOptions options_;
  Index width_;
  int exponent_ = 0;
  SparseLines rows_;
  SparseLines columns_;
  double exact_work_ = 0;  ///< The products and comparisons of an exact search.
  Index budget_ = 0;
};

}  // namespace cheeger::detail
