#include "engine/cpu/stepper.h"

#include <utility>

#include "core/signals.h"
#include "core/threads.h"
#include "engine/cpu/backprop.h"
#include "engine/cpu/pipeline.h"

namespace cda::cpu {

void Stepper::run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
                  std::span<double> losses) {
  if (objective != objective_) slices_ = learning_slices(setup_, objective_ = objective);
  examples_ = &examples;
  const ThreadLimit products_stay_on_their_thread(1);
#pragma omp parallel num_threads(lane_count())
  {
    const SignalsDeferred deferred;
    take_steps(steps, losses);
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

bool has_fused_path(const EngineSetup& setup) {
  const std::vector<Layer>& layers = setup.network.layers;
  const bool drops = layers.size() == 4 && layers[2].type == LayerType::dropout && setup.is_training;
  return layers.size() == (drops ? 4U : 3U) && layers[1].type == LayerType::activation &&
         layers.back().is_transposed &&
         std::ranges::count(layers[1].segments, Activation::silu, &Segment::activation) == 0 &&
         (setup.optimizer != Optimizer::sgd || adds_gradients(setup));
}

std::unique_ptr<Stepper> make_stepper(const EngineSetup& setup, const Weights& weights, Weights& changed,
                                      const Objective& objective) {
  if (has_fused_path(setup)) return std::make_unique<Pipeline>(setup, weights, changed, objective);
  return std::make_unique<Backprop>(setup, weights, changed, objective);
}

}  // namespace cda::cpu
