#pragma once

#include <nanobind/nanobind.h>

namespace cda::python {

/// Runs Python's signal handlers. What they raise, such as KeyboardInterrupt, unwinds the C++ call.
inline bool raise_pending_signals() {
  const nanobind::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
  return false;
}

}  // namespace cda::python
