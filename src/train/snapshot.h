#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cda/model.h"

namespace cda {

/// Where a layer's training stands. All count from 0.
struct Position {
  bool retraining = false;
  std::size_t stage = 0;
  std::size_t epoch = 0;              ///< Within the stage.
  std::size_t batch = 0;              ///< Within the epoch.
  std::vector<std::uint64_t> ages;    ///< The steps of each of the stage's turns.
  double loss = 0;                    ///< Summed over the epoch's rows so far.
  std::size_t stale_validations = 0;  ///< In this stage, since the last new best.
};

/// The state that validation has liked most. It has no parameters before the first validation.
struct Best {
  Parameters parameters;
  double score = 0;
  std::uint64_t steps = 0;
  std::uint64_t passes = 0;
};

/// All that training needs to go on exactly. The model's last layer is the one that learns.
struct Snapshot {
  Model model;
  Parameters first_moment;  ///< Of the stage's part.
  Parameters second_moment;
  Position position;
  Best best;
  std::uint64_t steps_taken = 0;  ///< In all layers, with those that early stopping dropped.
  std::optional<std::uint32_t> data_checksum;

  Layer& layer() { return model.layers.back(); }
  void enter_stage(std::size_t stage) {
    position = {.retraining = position.retraining, .stage = stage};
    first_moment = second_moment = {};
  }
};

std::string serialize(const Snapshot& snapshot);
Snapshot deserialize_snapshot(std::string_view bytes, std::string_view name);

}  // namespace cda
