// cheeger._core: the library's public calls, for the Python package around it.

#include <chrono>
#include <exception>
#include <future>

#include "call.hpp"

namespace binding {

// Python runs signal handlers only on its main thread and under the GIL. So the work gets a thread
// of its own, and the caller's stays free for them. If no thread can start, the work is deferred.
void run_interruptibly(const std::function<void()>& work, std::atomic<bool>& cancel) {
  constexpr std::chrono::milliseconds between_checks{50};
  const nb::gil_scoped_release unlocked;
  std::future<void> task = std::async(std::launch::async | std::launch::deferred, work);
  while (task.wait_for(between_checks) == std::future_status::timeout) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() == 0) continue;
    cancel = true;
    throw nb::python_error();  // The destructor of `task` waits, once `gil` is released.
  }
  task.get();
}

namespace {

template <class Error>
void bind_error(nb::module_& module, const char* name, const char* description) {
  PyObject* const type = PyErr_NewExceptionWithDoc(message("cheeger.", name).c_str(), description,
                                                   PyExc_ValueError, nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr(name) = nb::handle(type);
  // nanobind's own translator fails on a message that quotes bytes which are not UTF-8.
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetObject(static_cast<PyObject*>(python_type), text_of(error.what()).ptr());
        }
      },
      type);
}

}  // namespace
}  // namespace binding

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): in the macro
  using namespace binding;
  // A program may well end with a graph still held by a daemon thread or another extension.
  nb::set_leak_warnings(false);
  module.attr("version") = cheeger::version;
  bind_error<cheeger::InputError>(module, "InputError",
                                  "Bad data or a bad argument. The message names the cause.");
  bind_error<cheeger::LimitError>(module, "LimitError",
                                  "A request past a stated limit, or too large for the memory.");
  bind_graphs(module);
  bind_clusters(module);
  bind_cuts(module);
  bind_spectra(module);
  bind_points(module);
  bind_files(module);
  bind_pictures(module);
}
