#pragma once

#include <nlohmann/json.hpp>

#include "cda/search.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialResult::Point, epoch, stage, score)

}  // namespace cda
