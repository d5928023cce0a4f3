#pragma once

// Exact search in few dimensions, by nanoflann's k-d tree.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <nanoflann.hpp>

#include <cheeger/detail/core/block.hpp>
#include <cheeger/detail/neighbours/collectors.hpp>

namespace cheeger::detail {

class KdTree {
 public:
  /// Reads the first `dimensions` columns of `rows`, whose memory must outlive the tree.
  KdTree(const Context& context, const Block<double>& rows, Index dimensions)
      : source_{{rows.row(0), rows.rows(), rows.width()}, context.cancel},
        tree_(static_cast<int>(dimensions), source_,
              nanoflann::KDTreeSingleIndexAdaptorParams(leaf_size)) {}

  template <class Collector>
  void search(const Context& context, const Block<double>& queries, std::span<const Node> asking,
              Collector& collector) const {
    // Queries that follow one another through the leaves find their part of the tree in cache.
    const bool everyone = queries.row(0) == source_.first && std::ssize(asking) == source_.count;
    const std::vector<Node> order = everyone ? leaf_order() : std::vector<Node>();
    search_chunks(context, std::ssize(asking), everyone ? 1024 : 32, [&](Chunk chunk) {
      for (Index rank = chunk.begin; rank < chunk.end; ++rank) {
        const Index query = everyone ? order[rank] : asking[rank];
        Results<Collector> results{collector, query};
        tree_.findNeighbors(results, queries.row(query), {});
      }
    });
  }

 private:
  static constexpr std::size_t leaf_size = 24;

  // nanoflann dictates the names in the next three types.
  struct Source {
    const double* first;
    Index count;
    Index width;

    [[nodiscard]] std::size_t kdtree_get_point_count() const { return count; }
    [[nodiscard]] double kdtree_get_pt(Index point, std::size_t axis) const {
      return first[point * width + static_cast<Index>(axis)];
    }
    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
      return false;
    }
  };

  /// The build reads through this, and searches do not. nanoflann's nodes are in a pool that frees
  /// itself, so an exception may pass through it.
  struct CancellableSource : Source {
    const std::atomic<bool>* cancel;

    [[nodiscard]] double kdtree_get_pt(Index point, std::size_t axis) const {
      throw_if_set(cancel);
      return Source::kdtree_get_pt(point, axis);
    }
  };

  template <class Collector>
  struct Results {
    using DistanceType = double;
    using IndexType = std::uint32_t;
    Collector& collector;
    Index query;

    /// A little beyond the bound, so that ties are offered too.
    [[nodiscard]] double worstDist() const {
      return collector.bound(query) * (1 + 1e-12) + std::numeric_limits<double>::min();
    }
    bool addPoint(double distance, Index target) {
      collector.offer(query, static_cast<Node>(target), distance);
      return true;
    }
    [[nodiscard]] bool full() const { return true; }
    void sort() {}
  };

  /// The order in which a search without a bound meets the points.
  [[nodiscard]] std::vector<Node> leaf_order() const {
    struct Everything {
      std::vector<Node> met;
      static double bound(Index /*query*/) { return std::numeric_limits<double>::max(); }
      void offer(Index /*query*/, Node target, double /*distance*/) { met.push_back(target); }
    } everything;
    Results<Everything> results{everything, 0};
    tree_.findNeighbors(results, source_.first, {});
    return std::move(everything.met);
  }

  CancellableSource source_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Source>,
                                      CancellableSource>
      tree_;
};

}  // namespace cheeger::detail
