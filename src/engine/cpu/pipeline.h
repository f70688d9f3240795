#pragma once

#include <array>
#include <vector>

#include "engine/cpu/multiplier.h"
#include "engine/cpu/sparse_rows.h"
#include "engine/cpu/stepper.h"

namespace cda::cpu {

/// The fused path of a network that has one hidden layer.
///
/// Units are cut into tiles whose weights fit a core's cache, and each thread's lane owns the same tiles
/// throughout. A tile takes step n's update and then step n + 1's forward products at once, so the weights
/// pass through memory once a step, and threads meet twice a step:
///
///   by tiles:  backward(n), forward(n + 1)      by rows:  loss(n + 1), gather(n + 2)
///
/// Where few of a tile's units are active in a step, four of its five products use only those. Where
/// few inputs are set, the two products with them do.
class Pipeline final : public Stepper {
 public:
  Pipeline(const EngineSetup& setup, const Weights& weights, Weights& changed, const Objective& objective);

 private:
  struct Tile {
    std::size_t group;
    std::size_t first;
    Activation activation;
    Panel hidden;       ///< [δ; Y]: twice the batch's rows, and a column for each unit.
    SparseRows active;  ///< Y again, if `is_sparse`.
    bool is_sparse = false;
  };

  struct Lane {
    std::vector<Tile> tiles;
    Multiplier multiplier;
    Panel decoded;                     ///< This lane's part of Y V.
    Panel gradient;                    ///< Of one tile's weights.
    Panel row;                         ///< Room for any two rows.
    SparseRows by_unit;                ///< One tile's Yᵀ.
    std::vector<float> deltas;         ///< Its δ at the same places.
    std::vector<SparseInputs> inputs;  ///< Each group's X̃ again, if the encoder lies by input.
    double loss = 0;
  };

  struct Batch {
    std::vector<Panel> noisy;  ///< For each group X̃, or [X̃; E] if tied.
    Panel errors;              ///< E = dL/da, scaled.
  };

  std::size_t lane_count() const override { return lanes_.size(); }
  void take_steps(std::span<const Step> steps, std::span<double> losses) override;

  /// The rows of the workspace that a step uses.
  std::size_t height(const Step& step) const;
  void gather(Lane& lane, const Step& step, std::size_t row, Batch& batch) const;
  void respond(Lane& lane, Tile& tile, std::size_t rows, const Batch& batch) const;
  void forward(Lane& lane, Tile& tile, const Step& step, const Batch& batch) const;
  void find_error(Lane& lane, const Step& step, std::size_t row, Batch& batch);
  void backward(Lane& lane, Tile& tile, const Step& step, const Batch& batch);
  void backward_sparsely(Lane& lane, const Tile& tile, const Step& step, const Batch& batch);
  void descend(Lane& lane, std::size_t index, std::size_t first, const View& left, const View& right,
               const Step& step) const;
  void descend_by_input(Lane& lane, const Tile& tile, const Step& step) const;
  void descend_bias(Lane& lane, std::size_t index, std::size_t first, const Panel& terms,
                    std::size_t first_col, std::size_t count, const Step& step) const;

  void work_by_rows(std::size_t lane, const Step* finished, const Step* next);
  void work_by_tiles(std::size_t lane, const Step* finished, const Step* next);
  Update update_of(const Step& step, std::size_t index) const {
    return update_for(setup_, step, network_.tensors[index]);
  }
  Batch& batch_of(const Step& step) { return batches_[(&step - steps_.data()) % 2]; }

  const Layer& encoder_ = network_.layers.front();
  const Layer& decoder_ = network_.layers.back();
  const bool is_tied_ = encoder_.weights == decoder_.weights;
  std::vector<Lane> lanes_;
  std::array<Batch, 2> batches_;
  std::span<const Step> steps_;  // Of the current run.
};

}  // namespace cda::cpu
