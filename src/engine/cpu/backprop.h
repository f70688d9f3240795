#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/cpu/multiplier.h"
#include "engine/cpu/stepper.h"

namespace cda::cpu {

/// Steps through any network, in float32. Threads meet twice a step, and no gradient is summed across them:
///
///   by rows:     each lane takes its share of the batch forward through all layers, and back
///   by tensors:  each lane finds the gradient of its share of every tensor, and applies it while it is in
///   cache
class Backprop final : public Stepper {
 public:
  Backprop(const EngineSetup& setup, const Weights& weights, Weights& changed, const Objective& objective);

 private:
  struct Lane {
    Multiplier multiplier;
    Panel gradient;  ///< Of some rows of a tensor.
    Panel row;       ///< Room for any two rows.
    double loss = 0;
  };
  /// Some rows of a step's batch.
  struct Share {
    const Step& step;
    std::size_t first;
    std::size_t end;

    View of(const Panel& panel) const { return panel.operand(first, end - first); }
  };

  std::size_t lane_count() const override { return lanes_.size(); }
  void take_steps(std::span<const Step> steps, std::span<double> losses) override;

  void corrupt(Lane& lane, const Share& rows);
  void forward(Lane& lane, const Share& rows, std::size_t k);
  void find_errors(Lane& lane, const Share& rows);
  void backward(Lane& lane, const Share& rows, std::size_t k);
  void descend(Lane& lane, const Step& step, const Slice& slice);
  std::optional<Key> key_of(const Share& rows, std::size_t k, std::size_t row) const;
  /// A linear layer's weights, as inputs × outputs.
  View weights_of(const Layer& layer) const;

  std::vector<Lane> lanes_;
  std::vector<Panel> noisy_;    // X̃, for each group.
  std::vector<Panel> outputs_;  // Of each layer.
  std::vector<Panel> deltas_;   // dL/dy for those, scaled.
};

}  // namespace cda::cpu
