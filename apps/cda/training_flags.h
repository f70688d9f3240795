#pragma once

#include "arguments.h"
#include "cda/options.h"

namespace cda::cli {

/// A flag for each of the library's options, under a heading of their own.
void add_training_flags(Arguments& arguments, Options& options);

}  // namespace cda::cli
