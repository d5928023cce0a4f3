#pragma once

#include <cstddef>
#include <fstream>
#include <new>
#include <string>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <cheeger/detail/core/memory_limit.hpp>
#include <cheeger/types.hpp>

namespace cheeger::detail {

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Asks for huge pages, which take far fewer faults and address translations, or takes the request
/// back, so that it does not apply to what the program keeps there next. Where Linux gives them
/// unasked there is nothing to do, and "no" would not restore that.
inline void want_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes,
                            [[maybe_unused]] bool wanted) {
#ifdef MADV_HUGEPAGE
  static const bool on_request = [] {
    std::string modes;
    std::getline(std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled"), modes);
    return modes.find("[madvise]") != std::string::npos;
  }();
  if (on_request) madvise(memory, bytes, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

/// A request, rounded up to whole cache lines or huge pages.
struct Allocation {
  /// Aligning takes several times as long as a small allocation itself.
  static constexpr std::size_t smallest = 1024;

  std::size_t alignment;
  std::size_t bytes;

  explicit Allocation(std::size_t wanted)
      : alignment(wanted >= huge_page / 2 ? huge_page : cache_line),
        bytes((wanted + alignment - 1) / alignment * alignment) {}

  [[gnu::noinline]] static void* make(std::size_t wanted) {
    const auto [alignment, bytes] = Allocation(wanted);
    if (bytes < smallest) return ::operator new(bytes);
    void* const memory = ::operator new (bytes, std::align_val_t{alignment});
    if (alignment == huge_page) want_huge_pages(memory, bytes, true);
    return memory;
  }

  [[gnu::noinline]] static void release(void* memory, std::size_t wanted) {
    const auto [alignment, bytes] = Allocation(wanted);
    if (bytes < smallest) return ::operator delete(memory);
    if (alignment == huge_page) want_huge_pages(memory, bytes, false);
    ::operator delete (memory, std::align_val_t{alignment});
  }
};

/// Leaves numbers uninitialized, so that the threads which fill an array
/// also share the cost of its first touch.
template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(Allocation::make(bytes(count))); }
  void deallocate(T* memory, std::size_t count) { Allocation::release(memory, bytes(count)); }

  static std::size_t bytes(std::size_t count) {
    constexpr bool needs_aligning = alignof(T) > __STDCPP_DEFAULT_NEW_ALIGNMENT__;
    return count * sizeof(T) + (needs_aligning ? Allocation::smallest : 0);
  }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const BufferAllocator&) const = default;
};

/// A vector for large arrays. `Buffer<T>(n)` is uninitialized; `Buffer<T>(n, 0)` is zeroed.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace cheeger::detail
