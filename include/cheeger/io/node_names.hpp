#pragma once

/// \file
/// What a file calls its nodes.

#include <string>
#include <string_view>
#include <vector>

#include <cheeger/detail/core/errors.hpp>
#include <cheeger/types.hpp>

namespace cheeger {

/// A name for each node, stored end to end.
class NodeNames {
 public:
  NodeNames() = default;

  /// The numbers 1 … count.
  explicit NodeNames(Index count) : size_(count) {}

  /// These names, in the nodes' order.
  explicit NodeNames(const std::vector<std::string>& names) {
    for (const auto& name : names) push_back(name);
  }

  /// The number of nodes.
  [[nodiscard]] Index size() const { return size_; }

  /// Whether node i is called i + 1, for want of names.
  [[nodiscard]] bool numbered() const { return ends_.empty(); }

  /// A node's name. Throws `InputError` if there is no such node.
  std::string operator[](Index node) const {
    detail::require(node >= 0 && node < size_, "node ", node, " is outside 0 to ", size_ - 1);
    return numbered() ? detail::message(node + 1) : std::string(stored(node));
  }

  /// A name with no copy and no check. The nodes must not be `numbered()`.
  [[nodiscard]] std::string_view stored(Index node) const {
    const std::size_t begin = node == 0 ? 0 : ends_[node - 1];
    return {letters_.data() + begin, ends_[node] - begin};
  }

  /// Names one more node. Throws `InputError` if the others have only numbers.
  void push_back(std::string_view name) {
    detail::require(size_ == std::ssize(ends_), "numbered nodes cannot be given more names");
    letters_ += name;
    ends_.push_back(letters_.size());
    ++size_;
  }

  /// Says that the graph has two kinds of node, and that the first `count` are of one kind. A name
  /// may then occur on both sides.
  void split_sides(Index count) {
    detail::require(count >= 0 && count <= size_, "a side cannot have ", count, " of ", size_,
                    " nodes");
    first_side_ = count;
  }

  /// Whether the graph has two kinds of node.
  [[nodiscard]] bool has_sides() const { return first_side_ >= 0; }

  /// 1 for a column of a two-mode matrix or a second end in a two-mode edge list, and otherwise 0.
  [[nodiscard]] int side(Index node) const { return has_sides() && node >= first_side_ ? 1 : 0; }

 private:
  Index size_ = 0;
  Index first_side_ = -1;
  std::string letters_;
  std::vector<std::size_t> ends_;
};

}  // namespace cheeger
