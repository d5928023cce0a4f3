#pragma once

// The one parallel loop. Chunks depend on the size of the job and never on the thread count, and
// their results are combined in order, so every thread count gives the same bits.

#include <algorithm>
#include <atomic>
#include <exception>
#include <type_traits>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include <cheeger/detail/core/run_control.hpp>
#include <cheeger/detail/core/types.hpp>

namespace cheeger::detail {

struct Chunk {
  Index begin;
  Index end;
  Index index;  ///< Its place among the chunks.
  int worker;   ///< Below `Context::threads`; for choosing scratch space only.
};

/// A grain for loops that do a few nanoseconds of work an item.
inline constexpr Index light_grain = 8192;

/// A job of up to `grain` items is one chunk, and runs on the calling thread.
inline Index chunk_count(Index items, Index grain) { return (items + grain - 1) / grain; }

#ifdef _OPENMP
/// Linux may start a worker on its parent's core, where the two then spin in turn for tens of
/// milliseconds. This moves such a worker off, and leaves its affinity as it was.
inline void spread_workers([[maybe_unused]] int threads) {
#if defined(__linux__) && defined(CPU_CLR)
  // With more threads than cores, libgomp sleeps while new ones start, and does not spin on them.
  thread_local int spare = 1;
  [[maybe_unused]] const int extra = threads == omp_get_num_procs() ? std::exchange(spare, 0) : 0;
  const int home = sched_getcpu();
#pragma omp parallel num_threads(threads + extra)
  {
    cpu_set_t allowed;
    if (omp_get_thread_num() > 0 && home >= 0 && sched_getcpu() == home &&
        sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
      cpu_set_t elsewhere = allowed;
      CPU_CLR(home, &elsewhere);
      if (sched_setaffinity(0, sizeof(elsewhere), &elsewhere) == 0)
        sched_setaffinity(0, sizeof(allowed), &allowed);
    }
  }
#endif
}
#endif

inline void run_chunks(const Context& context, Index items, Index grain, const void* body,
                       void (*call)(const void*, Chunk)) {
  const Index chunks = chunk_count(items, grain);
  const auto run = [&](Index index, int worker) {
    context.check_cancelled();
    call(body, {items * index / chunks, items * (index + 1) / chunks, index, worker});
  };
#ifdef _OPENMP
  if (context.threads > 1 && chunks > 1) {
    if (!std::exchange(context.workers_spread, true)) spread_workers(context.threads);
    // Each worker starts on its own stretch of the chunks, which it has in cache from the last
    // loop, and then helps the others.
    struct alignas(64) Stretch {
      std::atomic<Index> taken = 0;
    };
    const int workers = context.threads;
    std::vector<Stretch> stretches(workers);
    // The earliest chunk's exception wins, as it would on one thread.
    std::exception_ptr error;
    std::atomic<Index> failed_chunk = chunks;
#pragma omp parallel num_threads(workers)
    for (int turn = 0; turn < workers; ++turn) {
      const int worker = omp_get_thread_num();
      const int owner = (worker + turn) % workers;
      for (;;) {
        const Index index = chunks * owner / workers + stretches[owner].taken++;
        if (index >= std::min<Index>(chunks * (owner + 1) / workers, failed_chunk)) break;
        try {
          run(index, worker);
        } catch (...) {
#pragma omp critical(cheeger_error)
          if (index < failed_chunk) {
            failed_chunk = index;
            error = std::current_exception();
          }
        }
      }
    }
    if (error) std::rethrow_exception(error);
    return;
  }
#endif
  for (Index index = 0; index < chunks; ++index) run(index, 0);
}

/// Calls `body(chunk)` on equal chunks of at most `grain` items. Checks for cancellation between
/// chunks, and carries an exception to the caller.
template <class Body>
void parallel_chunks(const Context& context, Index items, Index grain, const Body& body) {
  run_chunks(context, items, grain, &body,
             [](const void* erased, Chunk chunk) { (*static_cast<const Body*>(erased))(chunk); });
}

/// Calls `body(i)` for each item.
template <class Body>
void parallel_for(const Context& context, Index items, Index grain, const Body& body) {
  parallel_chunks(context, items, grain, [&](Chunk chunk) {
    for (Index i = chunk.begin; i < chunk.end; ++i) body(i);
  });
}

/// What `body(chunk)` returns for each chunk, in order.
template <class Body>
auto parallel_map(const Context& context, Index items, Index grain, const Body& body) {
  using Result = std::invoke_result_t<Body, Chunk>;
  static_assert(!std::is_same_v<Result, bool>, "threads cannot share a std::vector<bool>");
  std::vector<Result> results(chunk_count(items, grain));
  parallel_chunks(context, items, grain, [&](Chunk chunk) { results[chunk.index] = body(chunk); });
  return results;
}

/// `total` plus what `body(chunk)` returns for each chunk.
template <class Total, class Body>
Total parallel_sum(const Context& context, Index items, Index grain, Total total,
                   const Body& body) {
  for (const auto& part : parallel_map(context, items, grain, body)) total += part;
  return total;
}

}  // namespace cheeger::detail
