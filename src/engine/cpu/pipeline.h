#pragma once

#include <array>
#include <exception>
#include <vector>

#include "engine/cpu/multiplier.h"
#include "engine/cpu/sparse_rows.h"
#include "engine/cpu/weights.h"

namespace cda::cpu {

/// Runs training steps on one objective, in workspace that it allocates once.
///
/// Units are cut into tiles whose weights fit a core's cache, and each thread's lane owns the same tiles
/// throughout. A tile takes step n's update and then step n + 1's forward products at once, so the weights
/// pass through memory once a step, and threads meet twice a step:
///
///   by tiles:  backward(n), forward(n + 1)      by rows:  loss(n + 1), gather(n + 2)
///
/// Where few of a tile's units are active in a step, four of its five products use only those. Where
/// few inputs are set, the two products with them do.
class Pipeline {
 public:
  /// Updates go to `changed`: the weights themselves, or a sum of updates of the same shape.
  Pipeline(const Network& network, const Weights& weights, Weights& changed, const Objective& objective,
           bool bf16);

  /// Whether the workspace fits `objective`, which may differ in its levels and in what learns.
  bool fits(const Objective& objective) const;
  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses);

 private:
  struct Tile {
    std::size_t group;
    std::size_t first;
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
    std::vector<float> deltas;         ///< One unit's δ, where it is active.
    std::vector<SparseInputs> inputs;  ///< Each group's X̃ again, if the encoder lies by input.
    double loss = 0;
    std::exception_ptr failure;
  };

  struct Batch {
    std::vector<Panel> noisy;  ///< For each group X̃, or [X̃; E] if tied.
    Panel errors;              ///< E = dL/da, scaled.
  };

  /// The rows of the workspace that a step uses.
  std::size_t height(const Step& step) const;
  void gather(Lane& lane, const Step& step, std::size_t row, Batch& batch) const;
  void respond(Lane& lane, Tile& tile, std::size_t rows, const Batch& batch) const;
  void forward(Lane& lane, Tile& tile, const Step& step, const Batch& batch) const;
  void find_error(Lane& lane, const Step& step, std::size_t row, Batch& batch);
  float loss_and_error(Lane& lane, const Step& step, std::size_t row, const Batch& batch, float* a) const;
  void backward(Lane& lane, Tile& tile, const Step& step, const Batch& batch);
  void backward_sparsely(Lane& lane, const Tile& tile, const Step& step, const Batch& batch);
  void descend(Lane& lane, Trainable& tensor, std::size_t first, const Operand& left, const Operand& right,
               const Step& step) const;
  void descend_by_input(Lane& lane, const Tile& tile, const Step& step) const;
  void descend_bias(Lane& lane, Trainable& bias, std::size_t first, const Panel& terms, std::size_t first_col,
                    std::size_t count, const Step& step) const;

  void work_by_rows(std::size_t lane, const Step* finished, const Step* next);
  void work_by_tiles(std::size_t lane, const Step* finished, const Step* next);
  template <class Work>
  void in_each_lane(const Work& work);
  Activation activation_of(const Tile& tile) const {
    return objective_.groups[tile.group].activation.value_or(network_.activation);
  }
  Batch& batch_of(const Step& step) { return batches_[(&step - steps_.data()) % 2]; }

  Network network_;
  const Weights& weights_;
  Weights& changed_;
  Objective objective_;
  std::vector<Lane> lanes_;
  std::array<Batch, 2> batches_;
  const Examples* examples_ = nullptr;  // These two are the arguments of the current run.
  std::span<const Step> steps_;
};

}  // namespace cda::cpu
