#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <cheeger/detail/core/run_control.hpp>
#include <cheeger/detail/core/types.hpp>

namespace cheeger {

enum class GraphFormat { automatic, edge_list, matrix_market, metis, adjacency_table };

/// What is left unset is found from the file. Where the file is ambiguous, the error names the
/// member that settles it as the command line spells it: `--decimal` for `decimal`.
/// A column is given by its name in the header, or by its number from 1.
struct ReadOptions {
  GraphFormat format = GraphFormat::automatic;
  /// A space stands for any run of spaces and tabs.
  std::optional<char> separator = {};
  /// '.' or ','. Once it is given, the other mark may group thousands.
  std::optional<char> decimal = {};
  std::optional<bool> header = {};
  /// The characters that start a comment line; unset, they are # and %.
  std::optional<std::string> comments = {};
  /// The columns of an edge list.
  std::string source = {};
  std::string target = {};
  std::string weight = {};
  /// Leaves an edge list's weights unread.
  bool unweighted = false;
  /// The columns of a table of points that hold coordinates.
  std::vector<std::string> columns = {};
  /// A larger graph is refused. A header of a few bytes can ask for gigabytes.
  Index max_nodes = std::numeric_limits<Node>::max() - 1;
  RunControl run = {};
};

/// What a reader decided, in sentences for the file's owner.
struct Remarks {
  std::vector<std::string> notes = {};     ///< Which columns were used, and what was skipped.
  std::vector<std::string> warnings = {};  ///< Where the owner may have meant something else.
};

}  // namespace cheeger
