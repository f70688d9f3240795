#pragma once

#include <string>
#include <vector>

#include "cda/search.h"

namespace cda {

/// A line for each trial that ran.
std::string trials_csv(const std::vector<Trial>& trials);

}  // namespace cda
