#pragma once

/// @file
/// The seed, threads, progress and cancellation of a call.

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

#include <cheeger/errors.hpp>

namespace cheeger {

/// What `RunControl::progress` receives.
struct Progress {
  std::string_view stage;  ///< What is running, such as "eigenvectors".
  double fraction;         ///< An estimate, from 0 to 1, for that stage.
};

/// What every long call takes, as the member `run` of its options.
struct RunControl {
  /// For every random choice. The same input and seed give the same bits on one machine.
  std::uint64_t seed = 0;
  /// 0 takes one for each core, within any limit set through `OMP_NUM_THREADS` or OpenMP. They end
  /// with the call, and their count never changes a result.
  int threads = 0;
  /// Called on the calling thread. An exception from it reaches the caller.
  std::function<void(const Progress&)> progress = {};
  /// Set the flag, from any thread or a signal handler, and the call throws `Cancelled`.
  const std::atomic<bool>* cancel = nullptr;
};

}  // namespace cheeger
