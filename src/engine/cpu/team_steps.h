#pragma once

#include <optional>
#include <vector>

#include "cda/engine.h"
#include "engine/cpu/pipeline.h"

namespace cda::cpu {

/// Steps that stop between gradient and update. Each rank finds the gradient of its own rows of the batch,
/// the team sums those, and every rank makes the same update to its copy of the weights.
class TeamSteps {
 public:
  TeamSteps(const Network& network, Weights& weights, bool bf16, Team& team);

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses);

 private:
  double add_own_gradient(const Examples& examples, const Objective& objective, const Step& step);
  void descend(Trainable Weights::*tensor, std::size_t first, std::size_t count, const Step& step);
  void descend_bias(Trainable Weights::*bias, std::size_t first, std::size_t count, const Step& step);

  Network network_;
  Weights& weights_;
  bool bf16_;
  Team& team_;
  std::size_t capacity_;  // Of the pipeline, in rows.
  Weights gradient_;
  std::optional<Pipeline> pipeline_;
  std::vector<std::size_t> own_rows_;
};

}  // namespace cda::cpu
