#pragma once

// Running one trial. Its score and curve depend on the trial, the setup and the rows alone: the store only
// saves time.

#include <string>
#include <vector>

#include "search/scorer.h"
#include "search/setup.h"
#include "search/store.h"

namespace cda {

/// What all trials of a search run on.
struct TrialEnvironment {
  const SearchSetup& setup;
  const SearchRows& rows;
  const TrialScorer& scorer;
  const ModelStore& store;
};

struct TrialOutcome {
  TrialResult result;
  std::optional<Model> model;  ///< Unless it diverged.
};

/// Throws Cancelled if the context says so.
TrialOutcome run_trial(const Trial& trial, const TrialEnvironment& bench, const Context& context);

/// What the trial would take from the store: its preparation, then the model at the end of each stage.
std::vector<std::string> store_keys(const Trial& trial);

/// The epochs between points of a curve, in a stage that has `epochs` at full effort.
std::size_t validation_interval(const SearchSetup& setup, std::size_t epochs);
/// A curve that decides nothing makes do with a quick probe.
double curve_effort(const SearchSetup& setup, const Trial& trial);
inline bool curve_gives_score(const SearchSetup& setup, const Trial& trial) {
  return trial.has_curve && curve_effort(setup, trial) == trial.effort;
}

}  // namespace cda
