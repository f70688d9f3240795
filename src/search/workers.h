#pragma once

// The search's side of what passes between it and a TrialWorker.

#include <string>
#include <string_view>
#include <utility>

#include "search/trial.h"

namespace cda {

/// With the furthest model of the store that the trial goes through. The worker stops it `seconds` from now.
std::string trial_order(const Trial& trial, const ModelStore& store, double seconds);

/// The trial's number and outcome. What later trials may build on goes into the store.
std::pair<std::size_t, TrialOutcome> read_trial_report(std::string_view bytes, const ModelStore& store);

}  // namespace cda
