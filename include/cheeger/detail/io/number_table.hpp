#pragma once

// The numbers of a table as a matrix, for points and for dense adjacency.

#include <algorithm>
#include <cstring>
#include <vector>

#include <cheeger/detail/core/memory.hpp>
#include <cheeger/detail/io/name_index.hpp>
#include <cheeger/detail/io/table.hpp>
#include <cheeger/io/read.hpp>

namespace cheeger::detail {

struct NumberTable {
  NumberRows values;
  NodeNames names;  ///< Empty without a column of names.
};

/// Reads `columns` with `read_cell(row, column)`, and `name_column` unless it is −1.
template <class ReadCell>
NumberTable read_number_table(const Context& context, Table& table,
                              const std::vector<Index>& columns, Index name_column,
                              const ReadCell& read_cell) {
  table.settle_decimal_mark(context, columns);
  const Index width = std::ssize(columns);
  const Index needed = std::max(*std::max_element(columns.begin(), columns.end()), name_column) + 1;
  const Pieces pieces = table.split(context, needed);
  require_memory(8.0 * static_cast<double>(pieces.slots()) * static_cast<double>(width),
                 "this table");
  NumberTable result{NumberRows(pieces.slots(), width), {}};
  std::vector<Index> counts(pieces.count());
  std::vector<NodeNames> names(pieces.count());
  pieces.for_each(context, [&](Tokenizer& row, Index piece) {
    Index count = 0;
    for (double* out = &result.values(pieces.first_slot(piece), 0); table.next_row(row, needed);
         ++count) {
      for (const Index column : columns) *out++ = read_cell(row, column);
      if (name_column >= 0) names[piece].push_back(row[name_column].text);
    }
    counts[piece] = count;
  });
  Index rows = 0;
  for (Index piece = 0; piece < pieces.count(); rows += counts[piece++]) {
    std::memmove(&result.values(rows, 0), &result.values(pieces.first_slot(piece), 0),
                 sizeof(double) * counts[piece] * width);
    for (Index i = 0; i < names[piece].size(); ++i) result.names.push_back(names[piece].stored(i));
  }
  result.values.conservativeResize(rows, width);
  return result;
}

}  // namespace cheeger::detail
