#pragma once

// Exact search in few dimensions, by a k-d tree (Friedman, Bentley and Finkel, 1977). A panel of
// nearby queries walks it together, nearest box first (Hjaltason and Samet, 1999).

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <cheeger/detail/neighbours/panel_search.hpp>

namespace cheeger::detail {

template <class T>
class KdTree {
 public:
  /// Of the `chosen` rows, by their first `dimensions` columns.
  KdTree(const Context& context, const Block<T>& rows, std::span<const Node> chosen,
         Index dimensions)
      : dimensions_(dimensions),
        leaves_(chunk_count(std::ssize(chosen), panel_rows)),
        order_(chosen.begin(), chosen.end()),
        boxes_(2 * std::bit_ceil(static_cast<std::size_t>(leaves_)), 2 * width()) {
    Buffer<Entry> entries(chosen.size());
    for (Index first = 1; first < boxes_.rows(); first *= 2) {
      const Index grain = std::max<Index>(1, light_grain * first / (4 * leaves_ * panel_rows));
      parallel_for(context, first, grain, [&](Index i) { split(rows, first + i, entries); });
    }
  }

  /// The `targets` are the rows that made the tree, and all were chosen.
  template <class Collector>
  void search(const Context& context, const Block<T>& queries, std::span<const Node> asking,
              const Block<T>& targets, Collector& collector) const {
    if (asking.empty()) return;
    const bool everyone = &queries == &targets && asking.size() == order_.size();
    const Buffer<Node> order =
        everyone ? order_ : KdTree(context, queries, asking, dimensions_).order_;
    constexpr Index panels_per_chunk = 4;
    search_chunks(context, chunk_count(std::ssize(order), panel_rows), panels_per_chunk,
                  [&](Chunk chunk) {
                    PanelSearch<T, Collector> search(context, width(), collector);
                    Walk walk{Buffer<PanelValues<T>>(dimensions_)};
                    for (Index panel = chunk.begin; panel < chunk.end; ++panel) {
                      const std::span<const Node> own = panel_of(order, panel);
                      search.open(queries, own);
                      for (Index lane = 0; lane < panel_rows; ++lane) {
                        const T* const row = queries.row(own[std::min(lane, std::ssize(own) - 1)]);
                        for (Index j = 0; j < dimensions_; ++j) walk.columns[j][lane] = row[j];
                      }
                      walk.waiting = {{0, 1}};
                      for (Index leaf = 0; (leaf = next_leaf(context, walk, search.bounds())) >= 0;)
                        search.offer(targets, panel_of(order_, leaf));
                      search.close();
                    }
                  });
  }

 private:
  static constexpr T out_of_reach = std::numeric_limits<T>::max();
  using Entry = std::pair<T, Node>;

  /// A panel's way through the tree.
  struct Walk {
    Buffer<PanelValues<T>> columns;
    std::vector<Entry> waiting = {};  ///< A heap of boxes, by their distance.
  };

  [[nodiscard]] Index width() const { return 4 * chunk_count(dimensions_, 4); }

  /// Box 1 holds every leaf, and the halves of box b are 2b and 2b + 1.
  [[nodiscard]] std::pair<Index, Index> leaves_of(Index box) const {
    const int depth = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(box))) - 1;
    const Index place = box - (Index{1} << depth);
    return {place * leaves_ >> depth, (place + 1) * leaves_ >> depth};
  }

  /// Measures a box, and divides its points at the median of its longest side.
  void split(const Block<T>& rows, Index box, Buffer<Entry>& entries) {
    const auto [first, last] = leaves_of(box);
    const Index begin = first * panel_rows;
    const Index end = std::min(last * panel_rows, std::ssize(order_));
    T* const low = boxes_.row(box);
    T* const high = low + width();
    for (Index j = 0; j < width(); j += 4) {
      using Four = Eigen::Array<T, 4, 1>;
      Four least = Four::Constant(out_of_reach);
      Four most = -least;
      for (Index i = begin; i < end; ++i) {
        least = least.min(Four::Map(rows.row(order_[i]) + j));
        most = most.max(Four::Map(rows.row(order_[i]) + j));
      }
      Four::Map(low + j) = least;
      Four::Map(high + j) = most;
    }
    if (last - first < 2) return;
    Index axis = 0;
    for (Index j = 1; j < dimensions_; ++j) {
      if (high[j] - low[j] > high[axis] - low[axis]) axis = j;
    }
    for (Index i = begin; i < end; ++i) entries[i] = {rows.row(order_[i])[axis], order_[i]};
    std::nth_element(&entries[begin], &entries[leaves_of(2 * box).second * panel_rows],
                     entries.data() + end,
                     [](const Entry& a, const Entry& b) { return a.first < b.first; });
    for (Index i = begin; i < end; ++i) order_[i] = entries[i].second;
  }

  /// The squared distance to a box from the nearest query that has it within bounds.
  [[nodiscard]] T distance_to(Isa isa, Index box, const Walk& walk,
                              const PanelValues<T>& bounds) const {
    const T* const low = boxes_.row(box);
    const T* const high = low + width();
    return with_simd(isa,
                     [=, &bounds, columns = std::span(walk.columns)]<int Bytes>() CHEEGER_INLINE {
                       constexpr T room_for_rounding = 0.999F;
                       using Lanes = Pack<T, panel_rows, Bytes>;
                       Lanes sums;
                       Lanes values;
                       for (std::size_t j = 0; j < columns.size(); ++j) {
                         values.load(columns[j].data());
                         CHEEGER_UNROLL
                         for (int p = 0; p < Lanes::parts; ++p) {
                           auto inside = values.part[p] < low[j] ? low[j] : values.part[p];
                           inside = inside > high[j] ? high[j] : inside;
                           sums.part[p] += (values.part[p] - inside) * (values.part[p] - inside);
                         }
                       }
                       sums.scale(room_for_rounding);
                       values.load(bounds.data());
                       auto least = typename Lanes::Part{} + out_of_reach;
                       CHEEGER_UNROLL
                       for (int p = 0; p < Lanes::parts; ++p) {
                         const auto wanted = sums.part[p] <= values.part[p] ? sums.part[p] : least;
                         least = wanted < least ? wanted : least;
                       }
                       T nearest = out_of_reach;
                       CHEEGER_UNROLL
                       for (int lane = 0; lane < Lanes::part_lanes; ++lane)
                         nearest = least[lane] < nearest ? least[lane] : nearest;
                       return nearest;
                     });
  }

  /// A near leaf that some query still has to search, or −1.
  Index next_leaf(const Context& context, Walk& walk, const PanelValues<T>& bounds) const {
    context.check_cancelled();
    std::vector<Entry>& waiting = walk.waiting;
    while (!waiting.empty()) {
      std::pop_heap(waiting.begin(), waiting.end(), std::greater());
      Node box = waiting.back().second;
      waiting.pop_back();
      // Down through the nearer halves, while the farther ones wait.
      for (T distance = distance_to(context.isa, box, walk, bounds); distance < out_of_reach;) {
        const auto [first, last] = leaves_of(box);
        if (last - first == 1) return first;
        const auto half = [&](Node which) {
          return Entry(distance_to(context.isa, which, walk, bounds), which);
        };
        const auto [nearer, farther] = std::minmax({half(2 * box), half(2 * box + 1)});
        std::tie(distance, box) = nearer;
        if (farther.first == out_of_reach) continue;
        waiting.push_back(farther);
        std::push_heap(waiting.begin(), waiting.end(), std::greater());
      }
    }
    return -1;
  }

  Index dimensions_;
  Index leaves_;
  Buffer<Node> order_;  ///< The points, leaf by leaf. Each leaf but the last fills a panel.
  Block<T> boxes_;      ///< The lowest corner of each box, and then the highest.
};

}  // namespace cheeger::detail
