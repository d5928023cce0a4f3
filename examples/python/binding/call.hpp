#pragma once

// How every call runs: without the GIL, and so that Ctrl-C ends it.

#include <atomic>
#include <functional>
#include <optional>

#include "matrix.hpp"
#include "options.hpp"
#include "results.hpp"

namespace binding {

/// Runs `work` without the GIL. If a signal's handler raises meanwhile, it sets `cancel`, waits for
/// the work to end, and passes that exception on.
void run_interruptibly(const std::function<void()>& work, std::atomic<bool>& cancel);

/// What `work(options)` returns, with the options read from the keywords.
template <class Options = NoOptions, class Work>
nb::object call(const nb::dict& keywords, const Work& work) {
  std::atomic<bool> cancel = false;
  auto options = options_from<Options>(keywords);
  options.run.cancel = &cancel;
  std::optional<decltype(work(options))> result;
  run_interruptibly([&] { result.emplace(work(options)); }, cancel);
  return to_python(*result);
}

/// The same for work that takes about linear time, and has no options and no way to cancel it.
template <class Work>
nb::object call(const Work& work) {
  auto result = [&] {
    const nb::gil_scoped_release unlocked;
    return work();
  }();
  return to_python(result);
}

void bind_graphs(nb::module_& module);
void bind_clusters(nb::module_& module);
void bind_cuts(nb::module_& module);
void bind_spectra(nb::module_& module);
void bind_points(nb::module_& module);
void bind_files(nb::module_& module);
void bind_pictures(nb::module_& module);

}  // namespace binding
