#pragma once

// The priority queue of FM refinement.

#include <bit>
#include <cstdint>
#include <vector>

#include <cheeger/detail/core/simd.hpp>
#include <cheeger/types.hpp>

namespace cheeger::detail {

/// A binary heap of nodes by gain, to six digits. The later of two equal gains goes first. A gain
/// and a ticket share one integer, so that sifting needs few branches.
class GainQueue {
 public:
  using Ticket = std::uint32_t;

  void clear() {
    heap_.assign(1, top_of_all);
    nodes_.clear();
  }

  [[nodiscard]] bool empty() const { return heap_.size() == 1; }
  [[nodiscard]] Node node_of(Ticket ticket) const { return nodes_[ticket]; }

  [[nodiscard]] bool holds_more_than(double gain) const {
    return !empty() && heap_[1] > (rank(gain) | ticket_bits);
  }

  CHEEGER_INLINE Ticket push(Node node, double gain) {
    const auto ticket = static_cast<Ticket>(nodes_.size());
    nodes_.push_back(node);
    heap_.push_back(0);
    sift_up(heap_.size() - 1, rank(gain) | ticket);
    return ticket;
  }

  CHEEGER_INLINE Ticket pop() {
    Key* const heap = heap_.data();
    const Key top = heap[1];
    const std::size_t last = heap_.size() - 1;
    std::size_t hole = 1;
    for (std::size_t child = 2; child < last; child = 2 * hole) {
      child += static_cast<std::size_t>(heap[child + 1] > heap[child]);
      heap[hole] = heap[child];
      hole = child;
    }
    sift_up(hole, heap[last]);
    heap_.pop_back();
    return static_cast<Ticket>(top);
  }

 private:
  using Key = std::uint64_t;
  static constexpr Key top_of_all = ~Key{0};
  static constexpr Key ticket_bits = ~Ticket{0};

  /// The leading bits of `gain`, in an order that integers keep.
  static Key rank(double gain) {
    const auto bits = std::bit_cast<Key>(gain);
    return (bits ^ (-(bits >> 63) | Key{1} << 63)) & ~ticket_bits;
  }

  CHEEGER_INLINE void sift_up(std::size_t hole, Key key) {
    Key* const heap = heap_.data();
    for (; heap[hole / 2] < key; hole /= 2) heap[hole] = heap[hole / 2];
    heap[hole] = key;
  }

  std::vector<Key> heap_ = {top_of_all};  ///< The root is at 1.
  std::vector<Node> nodes_;
};

}  // namespace cheeger::detail
