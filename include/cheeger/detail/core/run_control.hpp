#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include <cheeger/detail/core/errors.hpp>
#include <cheeger/detail/core/simd.hpp>
#include <cheeger/detail/core/thread_team.hpp>
#include <cheeger/run_control.hpp>

namespace cheeger::detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_cancelled() { throw Cancelled(); }

inline void throw_if_set(const std::atomic<bool>* cancel) {
  if (cancel != nullptr && cancel->load(std::memory_order_relaxed)) throw_cancelled();
}

/// A call's RunControl, resolved for this machine. Every internal stage takes one first.
struct Context {
  std::uint64_t seed;
  int threads = 1;  ///< It may be lowered.
  Isa isa = best_isa();
  std::function<void(const Progress&)> progress;
  const std::atomic<bool>* cancel;
  std::shared_ptr<ThreadTeam> team;  ///< For the parallel loop. Copies share it.
  bool is_task = false;              ///< Runs inside a parallel loop, whatever the threads.

  [[gnu::noinline]] explicit Context(const RunControl& run = {})
      : seed(run.seed), progress(run.progress), cancel(run.cancel) {
    require(run.threads >= 0, "threads is ", run.threads, "; it must be 0 (the default) or more");
    constexpr int most_threads = 256;
    threads = std::min(run.threads > 0 ? run.threads : default_threads(), most_threads);
    if (threads > 1) team = std::make_shared<ThreadTeam>(threads);
  }

  /// For a task that runs inside a parallel loop: one thread, no progress, a seed of its own.
  [[nodiscard]] Context serial(std::uint64_t task_seed) const {
    Context task({.seed = task_seed, .threads = 1, .cancel = cancel});
    task.isa = isa;
    task.is_task = true;
    return task;
  }

  void check_cancelled() const { throw_if_set(cancel); }

  [[gnu::noinline]] void report(std::string_view stage, double fraction) const {
    if (progress) progress({stage, std::clamp(fraction, 0.0, 1.0)});
    check_cancelled();
  }
};

inline Context without_progress(Context context) {
  context.progress = nullptr;
  return context;
}

}  // namespace cheeger::detail
