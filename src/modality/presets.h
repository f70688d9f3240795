#pragma once

#include <cstddef>
#include <vector>

#include "cda/rows.h"
#include "model/config.h"

namespace cda {

/// A preset before it meets the caller's choice of blocks.
struct Recipe {
  Config config;  ///< Its `units` are the blocks' shares.
  std::size_t total_units = 0;
  std::size_t least_epochs = 2;
  std::size_t most_epochs = 150;
  std::size_t steps_in_a_stage = 3000;
};

/// The preset that `options` name or the data call for, adapted to the options that are given.
Recipe recipe_for(const Options& options, const DataSummary& data);

/// `count` levels at even steps from the first of `levels` to the last.
std::vector<double> spread_levels(const std::vector<double>& levels, std::size_t count);

DataSummary summary_of(const Rows& rows);

/// Fills in what `options` leave out from their preset and the data, and validates it all.
Config resolve(const Options& options, const DataSummary& data);

}  // namespace cda
