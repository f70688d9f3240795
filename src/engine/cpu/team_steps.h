#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cda/team.h"
#include "engine/cpu/stepper.h"

namespace cda::cpu {

/// Steps that stop between gradient and update. Each rank finds the gradient of its own rows of the batch,
/// the team sums those, and every rank makes the same update to its copy of the weights.
class TeamSteps {
 public:
  TeamSteps(const EngineSetup& setup, Weights& weights, Team& team);

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses);

 private:
  double add_own_gradient(const Examples& examples, const Objective& objective, const Step& step);
  void descend(const Slice& slice, const Step& step);

  const EngineSetup& setup_;
  EngineSetup plain_;  // Its steps only add up gradients.
  Weights& weights_;
  Team& team_;
  Weights gradient_;
  std::unique_ptr<Stepper> stepper_;
  std::vector<std::size_t> own_rows_;
};

}  // namespace cda::cpu
