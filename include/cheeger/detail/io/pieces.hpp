#pragma once

// A file's rows in pieces, for threads to read side by side.

#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include <cheeger/detail/core/parallel.hpp>
#include <cheeger/detail/io/tokenizer.hpp>

namespace cheeger::detail {

class Pieces {
 public:
  /// Splits the rows from offset `begin` on. A good row takes at least `shortest_row` bytes.
  Pieces(const Context& context, std::string_view file, Dialect dialect, std::size_t begin,
         Index shortest_row = 1)
      : file_(file), dialect_(std::move(dialect)), offsets_{begin} {
    const bool quoted = dialect_.quotes && contains(file.substr(begin), '"');
    while (offsets_.back() < file.size()) {
      context.check_cancelled();
      offsets_.push_back(piece_end(offsets_.back(), quoted));
    }
    slots_.resize(offsets_.size());
    parallel_for(context, count(), 1, [&](Index piece) {
      const auto text = file.substr(offsets_[piece], offsets_[piece + 1] - offsets_[piece]);
      slots_[piece + 1] = 1 + std::min(count_line_ends(text), std::ssize(text) / shortest_row);
    });
    std::partial_sum(slots_.begin(), slots_.end(), slots_.begin());
  }

  [[nodiscard]] Index count() const { return std::ssize(offsets_) - 1; }

  /// Each piece has a slot for each row that it may hold, so all can write into one array.
  [[nodiscard]] Index first_slot(Index piece) const { return slots_[piece]; }
  [[nodiscard]] Index slots() const { return slots_.back(); }

  /// Calls `read(tokenizer, piece)` for each piece; on one thread, in order.
  template <class Read>
  void for_each(const Context& context, const Read& read) const {
    parallel_chunks(context, count(), 1, [&](Chunk chunk) {
      if (chunk.worker == 0) {
        context.report("reading", static_cast<double>(chunk.index) / static_cast<double>(count()));
      }
      Tokenizer rows(file_, dialect_, offsets_[chunk.begin], offsets_[chunk.end]);
      read(rows, chunk.index);
    });
  }

 private:
  [[nodiscard]] std::size_t piece_end(std::size_t begin, bool quoted) const {
    constexpr std::size_t piece_bytes = 1 << 18;
    if (file_.size() - begin <= piece_bytes) return file_.size();
    if (quoted) {
      // A line end may lie within quotes, so only reading every row shows where one starts.
      Tokenizer rows(file_, dialect_, begin, begin + piece_bytes);
      rows.skip_rows();
      return rows.next_offset();
    }
    const std::size_t end = file_.find_first_of("\r\n", begin + piece_bytes);
    if (end == std::string_view::npos) return file_.size();
    return end + (file_.substr(end).starts_with("\r\n") ? 2 : 1);
  }

  std::string_view file_;
  Dialect dialect_;
  std::vector<std::size_t> offsets_;
  std::vector<Index> slots_;
};

/// The same call on one thread, for a reader that must see the rows in order.
inline Context in_order(Context context) {
  context.threads = 1;
  return context;
}

}  // namespace cheeger::detail
