#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "cda/classifier.h"
#include "reproduce/reproduce.h"

namespace cda {

using NoiseLevels = std::vector<double>;

/// The sizes and grids of all experiments on one data set, at one scale and with one preset.
struct Protocol {
  Preset preset = Preset::paper;
  std::size_t shrinking = 1;  ///< An image's sides are divided by it.
  std::size_t most_rows = std::numeric_limits<std::size_t>::max();
  std::size_t units = 0;
  std::size_t more_units = 0;  ///< Of Table 1's second row, and of Table 3.

  std::size_t first_epochs = 0;
  std::size_t later_epochs = 0;  ///< Of each stage after the first.
  std::size_t turn_epochs = 0;   ///< Of a block under the alternating schedule.
  std::size_t validate_every = 0;

  SearchGrid grid;  ///< Where its lists are empty, the search has the paper's.
  NoiseLevels concatenated_levels;
  NoiseLevels four_levels;
  NoiseLevels two_levels;

  std::size_t finetune_epochs = 0;
  std::vector<std::optional<double>> finetune_rates;  ///< An empty one leaves the rate to the method.

  /// A ramp's best epochs are its last, so `fast` runs to the end.
  bool stops_early() const { return preset == Preset::paper; }
  /// For the experiments that tune nothing.
  double middle_rate() const { return grid.rates[grid.rates.size() / 2]; }
};

Protocol protocol_for(const Experiment& experiment, const ReproductionOptions& options);

}  // namespace cda
