#pragma once

#include <dlfcn.h>

#include <string>

#include "cda/error.h"
#include "core/message.h"

namespace cda {

/// The entry point of a module that one build can run with or without, since it needs CUDA or MPI. The
/// system's loader looks for it beside the program, and in LD_LIBRARY_PATH. It stays loaded.
/// Throws InputError, which says that `what` is missing, and why.
template <class Function>
Function* entry_of(const char* library, const char* symbol, const char* what) {
  void* module = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (entry == nullptr)
    throw InputError(message("this copy of cda cannot load ", what, " (", dlerror(), ")."));
  return reinterpret_cast<Function*>(entry);
}

}  // namespace cda
