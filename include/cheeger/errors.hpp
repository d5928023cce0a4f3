#pragma once

/// @file
/// What the calls throw. An exception from a callback, or a failed allocation, passes through
/// unchanged. Failure to converge is no exception: results have a `converged` member.

#include <stdexcept>

namespace cheeger {

/// Bad data or a bad argument. The message names the entry, line or option.
struct InputError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// A request past a stated limit, or too large for the memory that the process may use.
struct LimitError : std::length_error {
  using std::length_error::length_error;
};

/// The caller set `RunControl::cancel`.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace cheeger
