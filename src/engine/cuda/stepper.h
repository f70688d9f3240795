#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "engine/cuda/device_network.h"
#include "engine/cuda/feed.h"
#include "engine/updates.h"

namespace cda::gpu {

/// Takes training steps on one set of examples and one split of the units. It records a step once for each
/// objective, and then only replays it.
class Stepper {
 public:
  Stepper(const DeviceNetwork& network, const Examples& examples, const Objective& objective);

  /// The objective may differ in its levels and in what learns.
  bool fits(const Examples& examples, const Objective& objective) const {
    return feed_.holds(examples) && objective.size() == values_.inputs.size();
  }

  /// The host waits only for the losses, at the end.
  void run(const Objective& objective, std::span<const Step> steps, std::span<double> losses);

 private:
  void take_step(const Objective& objective) const;
  void find_errors(const Objective& objective) const;
  void backward(std::size_t k) const;
  void descend(const Slice& slice) const;

  const DeviceNetwork& network_;
  Gpu& gpu_ = network_.gpu;
  const EngineSetup& setup_ = network_.setup;
  const std::vector<Layer>& layers_ = setup_.network.layers;
  /// A product then adds the update straight to the weights, which have no moments and no rounded copy.
  bool needs_no_gradient_ = adds_gradients(setup_) && !network_.has_bf16();
  DeviceValues values_;
  std::vector<DeviceMatrix> deltas_;  // dL/dy of each layer, scaled.
  DeviceMatrix run_losses_;
  std::vector<DeviceMatrix> gradients_;  // Of each tensor.
  Array<double> column_losses_;
  Array<double> step_losses_;
  Feed feed_;  // It comes last, since it takes what memory is left.
  std::vector<std::pair<Objective, std::function<void()>>> recordings_;
};

}  // namespace cda::gpu
