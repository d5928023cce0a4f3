#pragma once

// Finds a node by its name as another file, or a person, spells it.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <cheeger/detail/io/name_index.hpp>

namespace cheeger::detail {

class NodeFinder {
 public:
  explicit NodeFinder(const NodeNames& names) {
    for (Index node = 0; node < names.size(); ++node) {
      if (!add(names.side(node), names[node], node))
        fail("two nodes are called ", shown(names[node]));
    }
    // 7.0 answers to 7, unless another node is called so.
    for (Index node = 0; node < names.size() && !names.numbered(); ++node) {
      const std::string_view name = names.stored(node);
      if (whole_value(name) != whole_number(name))
        add(names.side(node), message(whole_value(name)), node);
    }
  }

  /// −1 for an unknown name. A `side` other than 0 and 1 stands for the first that has the name.
  [[nodiscard]] Node find(std::string_view name, Index side = -1) const {
    if (side != 0 && side != 1) return find(name, 0) >= 0 ? find(name, 0) : find(name, 1);
    const NameIndex& index = sides_[side].index;
    // `write_labels` marks a formula as text with an apostrophe.
    Node place =
        name.starts_with('\'') && looks_like_formula(name) ? index.find(name.substr(1)) : -1;
    if (place < 0) place = index.find(name);
    if (place < 0 && whole_value(name) >= 0) place = index.find(message(whole_value(name)));
    return place < 0 ? -1 : sides_[side].nodes[place];
  }

 private:
  bool add(int side, const std::string& name, Index node) {
    Side& known = sides_[side];
    if (known.index.add(name) < std::ssize(known.nodes)) return false;
    known.nodes.push_back(static_cast<Node>(node));
    return true;
  }

  struct Side {
    NameIndex index;
    std::vector<Node> nodes;
  };
  std::array<Side, 2> sides_;
};

}  // namespace cheeger::detail
