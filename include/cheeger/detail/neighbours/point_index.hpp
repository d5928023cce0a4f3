#pragma once

// Holds the points in a frame, and picks the way to search them.

#include <algorithm>
#include <cmath>
#include <memory>
#include <string_view>
#include <utility>

#include <cheeger/detail/neighbours/approximate_search.hpp>
#include <cheeger/detail/neighbours/point_set.hpp>
#include <cheeger/detail/neighbours/tree_search.hpp>

namespace cheeger::detail {

inline constexpr Index most_tree_dimensions = 6;

/// A search's result, in the index's frame.
struct Found {
  NearestLists lists;
  Search search = Search::exact;
  double recall = 1;
};

class PointIndex {
 public:
  template <class Points>
  PointIndex(const Context& context, const Points& points, Search search, double recall)
      : frame_(frame_of(context, points)), search_(search), recall_(recall) {
    require(recall > 0 && recall <= 1, "recall is ", recall, "; it must be above 0 and at most 1");
    if (search == Search::automatic && points.cols() <= most_tree_dimensions)
      search_ = Search::tree;
    context.report("neighbours", 0);
    if (search_ == Search::tree) {
      wide_ = place_points<double>(context, points, frame_);
      tree_ = std::make_unique<KdTree>(context, wide_, points.cols());
    } else {
      narrow_ = place_points<float>(context, points, frame_);
    }
  }

  [[nodiscard]] Index size() const { return std::max(narrow_.rows(), wide_.rows()); }
  [[nodiscard]] const Frame& frame() const { return frame_; }

  /// Each point's nearest others, or all if there are fewer; `points` are those that made the
  /// index. Moves from float to double where neighbours are too close together, for their distance
  /// from the rest, to tell apart.
  template <class Points>
  Found nearest_others(const Context& context, const Points& points, Index count) {
    count = std::min(count, size() - 1);
    const Buffer<Node> itself = first_numbers(size());
    Found found{{context, size(), count, itself}, tree_ ? Search::tree : Search::exact};
    if (count > 0) with_rows([&](const auto& rows) { fill(context, rows, rows, found); });
    if (count > 0 && is_blurred(found.lists)) {
      widen(context, points);
      found.lists = {context, size(), count, itself};
      fill(context, wide_, wide_, found);
    }
    found.lists.group = {};
    return found;
  }

  /// For each of the `asking` points, the very nearest in another group.
  [[nodiscard]] NearestLists nearest_outside(const Context& context, std::span<const Node> asking,
                                             std::span<const Node> group) const {
    NearestLists lists(context, size(), 1, group);
    with_rows([&](const auto& rows) { search_exactly(context, rows, asking, rows, lists); });
    lists.group = {};
    return lists;
  }

  /// The nearest to each of some new points.
  template <class Points>
  [[nodiscard]] Found nearest_to(const Context& context, const Points& points, Index count) const {
    Found found{{context, points.rows(), std::min(count, size())}};
    with_rows([&]<class T>(const Block<T>& targets) {
      Block<T> queries = place_points<T>(context, points, frame_);
      constexpr T horizon = 0x1p52;  // Beyond it, a squared distance could overflow.
      queries.matrix() = queries.matrix().cwiseMax(-horizon).cwiseMin(horizon);
      fill(context, queries, targets, found);
    });
    return found;
  }

  /// The points within a radius of each, itself included: exactly, and in double. First a sample
  /// shows whether a graph of them and their `copies` could fit in memory.
  template <class Points>
  RadiusLists within(const Context& context, const Points& points, double radius,
                     const Groups& copies) {
    if (narrow_.rows() > 0) widen(context, points);
    const double scaled = std::ldexp(radius, frame_.exponent);
    RadiusLists lists{scaled * scaled, decltype(RadiusLists::found)(size())};
    const Index rows = std::ssize(copies.members);
    constexpr Index sample = 32;
    double entries = 0;
    for (Index s = 0; s < sample; ++s) {
      const auto above =
          std::upper_bound(copies.starts.begin(), copies.starts.end(), s * rows / sample);
      const std::array point{static_cast<Node>(above - copies.starts.begin() - 1)};
      search_exactly(without_progress(context), wide_, point, wide_, lists);
      for (const auto& entry : std::exchange(lists.found[point[0]], {})) {
        entries += static_cast<double>(std::ssize(copies[entry.first]) * rows) / sample;
      }
    }
    require_memory(48 * entries, message("a graph of about ", std::llround(entries / 2), " edges"));
    search_exactly(context, wide_, first_numbers(size()), wide_, lists);
    return lists;
  }

  /// Calls `use(block)` with the points, in float or in double.
  template <class Use>
  void with_rows(const Use& use) const {
    if (narrow_.rows() > 0) {
      use(narrow_);
    } else {
      use(wide_);
    }
  }

 private:
  template <class Points>
  void widen(const Context& context, const Points& points) {
    narrow_ = {};
    wide_ = place_points<double>(context, points, frame_);
  }

  [[nodiscard]] bool is_blurred(const NearestLists& lists) const {
    for (Index i = 0; i < narrow_.rows(); ++i) {
      if (lists.bound(i) <= 1e-8 * squared_length(narrow_.width(), narrow_.row(i))) return true;
    }
    return false;
  }

  template <class T, class Collector>
  void search_exactly(const Context& context, const Block<T>& queries, std::span<const Node> asking,
                      const Block<T>& targets, Collector& collector) const {
    if constexpr (std::is_same_v<T, double>) {
      if (tree_) return tree_->search(context, queries, asking, collector);
    }
    block_search(context, queries, asking, targets, collector);
  }

  template <class T>
  void fill(const Context& context, const Block<T>& queries, const Block<T>& targets,
            Found& found) const {
    // Setting up the cells costs as much as a few thousand exact queries.
    const double work = static_cast<double>(queries.rows() * targets.rows()) *
                        static_cast<double>(targets.width() + 16);
    const bool takes_long = work > 4e10 && std::min(queries.rows(), targets.rows()) > 5000;
    found.search = search_ != Search::automatic ? search_
                   : takes_long                 ? Search::approximate
                                                : Search::exact;
    if (found.search == Search::approximate) {
      found.recall = approximate_search(context, queries, targets, recall_, found.lists);
    } else {
      search_exactly(context, queries, first_numbers(queries.rows()), targets, found.lists);
    }
  }

  Frame frame_;
  Search search_;
  double recall_;
  Block<float> narrow_;  ///< The points are here or in `wide_`.
  Block<double> wide_;
  std::unique_ptr<KdTree> tree_;
};

}  // namespace cheeger::detail
