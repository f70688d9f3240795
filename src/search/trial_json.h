#pragma once

#include <nlohmann/json.hpp>

#include "cda/search.h"
#include "model/config.h"

namespace cda {

// nlohmann/json finds these by the types' namespace.
inline void to_json(nlohmann::json& json, const Config& config) {
  json = nlohmann::json::parse(to_json(config));
}

inline void from_json(const nlohmann::json& json, Config& config) {
  config = config_from_json(json.dump());
}

NLOHMANN_JSON_SERIALIZE_ENUM(TrialResult::Status, {{TrialResult::Status::planned, "planned"},
                                                   {TrialResult::Status::finished, "finished"},
                                                   {TrialResult::Status::diverged, "diverged"},
                                                   {TrialResult::Status::stopped, "stopped"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialResult::Point, epoch, stage, score)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialResult::Timing, preparation, training, scoring, rows_trained)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialResult, status, score, curve, kept_epochs, seconds, timing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, number, round, step, config, effort, has_curve, parent, change,
                                   result)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SearchGrid, levels, rates, pair_levels, level_sets)

}  // namespace cda
