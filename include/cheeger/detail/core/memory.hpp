#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <cheeger/detail/core/errors.hpp>
#include <cheeger/detail/core/types.hpp>

namespace cheeger::detail {

/// The bytes that this process may use: the machine's memory, or its address-space cap if lower.
inline double memory_limit() {
  double limit = std::numeric_limits<double>::infinity();
#if __has_include(<sys/mman.h>)
  limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  rlimit cap{};
  if (getrlimit(RLIMIT_AS, &cap) == 0) limit = std::min(limit, static_cast<double>(cap.rlim_cur));
#endif
  return limit;
}

/// Refuses a job up front, where the system would grant its memory and kill the process later.
inline void require_memory(double bytes, std::string_view job) {
  constexpr double megabyte = 1e6;
  if (bytes < 64 * megabyte) return;
  const double limit = memory_limit();
  require<LimitError>(bytes <= limit, job, " needs about ", std::llround(bytes / megabyte),
                      " MB of memory, and this process may use ", std::llround(limit / megabyte),
                      " MB");
}

/// Aligns to cache lines, asks for huge pages and leaves numbers uninitialized, so that the threads
/// which fill an array also share the cost of its first touch.
template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  [[gnu::noinline]] T* allocate(std::size_t count) {
    const auto [bytes, alignment] = layout(count);
    void* memory = ::operator new (bytes, std::align_val_t{alignment});
#ifdef MADV_HUGEPAGE
    if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, std::size_t count) {
    ::operator delete (memory, std::align_val_t{layout(count).second});
  }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const BufferAllocator&) const = default;

 private:
  static constexpr std::size_t cache_line = 64;
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  static std::pair<std::size_t, std::size_t> layout(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    const std::size_t alignment = bytes >= huge_page / 2 ? huge_page : cache_line;
    return {(bytes + alignment - 1) / alignment * alignment, alignment};
  }
};

/// A vector for large arrays. `Buffer<T>(n)` is uninitialized; `Buffer<T>(n, 0)` is zeroed.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace cheeger::detail
