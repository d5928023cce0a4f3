#pragma once

// From names to nodes.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/io/numbers.hpp>
#include <cheeger/io/node_names.hpp>

namespace cheeger::detail {

/// Numbers distinct names by first appearance: a hash table with linear probing.
class NameIndex {
 public:
  NameIndex() = default;

  explicit NameIndex(const NodeNames& names) {
    for (Index node = 0; node < names.size(); ++node) {
      if (add(names[node]) != node) fail("two nodes are called ", shown(names[node]));
    }
  }

  /// −1 for an unknown name.
  [[nodiscard]] Node find(std::string_view name) const {
    return slots_[place(name, hash_of(name))].node;
  }

  Node add(std::string_view name) { return add(name, hash_of(name)); }

  /// As `add` for each, but several times faster in a large table, whose memory is fetched ahead.
  std::vector<Node> add_all(const NodeNames& batch) {
    constexpr Index ahead = 8;
    std::vector<std::uint32_t> hashes(batch.size() + 2 * ahead);
    for (Index i = 0; i < batch.size(); ++i) hashes[i] = hash_of(batch.stored(i));
    std::vector<Node> nodes(batch.size());
    for (Index i = 0; i < batch.size(); ++i) {
      const std::size_t mask = slots_.size() - 1;
      __builtin_prefetch(&slots_[hashes[i + 2 * ahead] & mask]);
      const Node likely = slots_[hashes[i + ahead] & mask].node;
      if (likely >= 0) __builtin_prefetch(names_.stored(likely).data());
      nodes[i] = add(batch.stored(i), hashes[i]);
    }
    return nodes;
  }

  [[nodiscard]] Index size() const { return names_.size(); }
  NodeNames release() { return std::move(names_); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Node node = -1;
  };

  static std::uint32_t hash_of(std::string_view name) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
  }

  [[nodiscard]] std::size_t place(std::string_view name, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].node >= 0 &&
           (slots_[at].hash != hash || names_.stored(slots_[at].node) != name)) {
      at = (at + 1) & mask;
    }
    return at;
  }

  Node add(std::string_view name, std::uint32_t hash) {
    Slot& slot = slots_[place(name, hash)];
    if (slot.node >= 0) return slot.node;
    require<LimitError>(size() < INT32_MAX - 1, "there are too many different names");
    const auto node = static_cast<Node>(size());
    slot = {hash, node};
    names_.push_back(name);
    if (3 * size() > std::ssize(slots_)) grow();
    return node;
  }

  void grow() {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.node >= 0) slots_[place(names_.stored(slot.node), slot.hash)] = slot;
    }
  }

  NodeNames names_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

/// Whether every name is there, and no two are the same.
inline bool are_distinct(const NodeNames& names) {
  NameIndex index;
  for (Index i = 0; i < names.size(); ++i) {
    if (names.stored(i).empty() || index.add(names.stored(i)) != i) return false;
  }
  return true;
}

/// The nodes of a two-mode graph.
inline NodeNames join_sides(const NodeNames& first, const NodeNames& second) {
  NodeNames names;
  for (const NodeNames* side : {&first, &second}) {
    for (Index node = 0; node < side->size(); ++node) names.push_back((*side)[node]);
  }
  names.split_sides(first.size());
  return names;
}

/// The node that each line stands for, in a file of one value a line: by rising number if every
/// name is a number, and otherwise in the nodes' own order.
inline std::vector<Node> line_order(const NodeNames& names) {
  std::vector<Node> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  if (names.numbered()) return order;
  std::vector<Index> numbers(names.size());
  for (const Node node : order) {
    numbers[node] = whole_value(names.stored(node));
    if (numbers[node] < 0) return order;
  }
  std::sort(order.begin(), order.end(), [&](Node a, Node b) {
    return std::pair(names.side(a), numbers[a]) < std::pair(names.side(b), numbers[b]);
  });
  return order;
}

/// Whether a spreadsheet would run a name, or the name after its leading apostrophes, as a formula.
inline bool looks_like_formula(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of("' "), name.size()));
  return !name.empty() && contains("=+-@\t\r", name[0]) &&
         !(name[0] == '-' && whole_number(name.substr(1)) >= 0);
}

}  // namespace cheeger::detail
