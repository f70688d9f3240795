#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "cda/model.h"

namespace cda {

/// Where training stands. All count from 0.
struct Position {
  std::size_t stage = 0;
  std::size_t epoch = 0;   ///< Within the stage.
  std::size_t batch = 0;   ///< Within the epoch.
  std::uint64_t step = 0;  ///< Since training began.
  std::uint64_t age = 0;   ///< Steps since the optimiser last started afresh.
  double loss = 0;         ///< Summed over the epoch's rows so far.
};

/// All that training needs to go on exactly. The model's last layer is the one that learns.
struct Snapshot {
  Model model;
  Parameters first_moment;
  Parameters second_moment;
  Position position;
  std::uint32_t data_checksum = 0;

  void enter_stage(std::size_t stage) {
    position = {.stage = stage, .step = position.step};
    first_moment = second_moment = {};
  }
};

std::string serialize(const Snapshot& snapshot);
Snapshot deserialize_snapshot(std::string_view bytes, std::string_view name);

}  // namespace cda
