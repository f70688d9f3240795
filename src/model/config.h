#pragma once

#include <cstddef>
#include <numeric>

#include "cda/options.h"
#include "cda/rows.h"

namespace cda {

/// The best preset is a stack, unless more layers are asked for.
constexpr std::size_t layers_of_best = 2;

/// What a layer's defaults may depend on.
struct DataSummary {
  std::size_t rows = 0;
  std::size_t width = 0;
  bool are_images = false;
  bool are_pixels = false;  ///< The columns share one scale, rather than having units of their own.
  bool are_counts = false;
  bool are_cells = false;  ///< Their source says so.
  bool have_categories = false;
  bool have_gaps = false;
  double typical_total = 0;  ///< The median sum of a row.
  bool have_labels = false;
  bool have_targets = false;
  bool have_validation_rows = false;
  const Config* below = nullptr;  ///< Of the layer that makes the rows.
  const Config* start = nullptr;  ///< Of the layer that training goes on from.
  const Config* resumed =
      nullptr;  ///< Of the same layer in a checkpoint, whose defaults may have been others.
};

/// Throws InputError unless `config` can train on rows of `width` columns.
void validate(const Config& config, std::size_t width);
/// Throws InputError unless it also suits its circumstances.
void validate(const Config& config, const DataSummary& data);
void require_layer_count(std::size_t count);

inline std::size_t stage_count(Schedule schedule, std::size_t levels) {
  return schedule == Schedule::joint || schedule == Schedule::alternating ? 1 : levels;
}

/// Whether it takes categories and gaps.
inline bool is_for_tables(Loss loss) {
  return loss == Loss::conditional || loss == Loss::by_column;
}

inline std::size_t decoder_count(const Config& config) {
  return config.schedule == Schedule::independent ? config.units.size() : 1;
}

/// `config` with every option that `options` give.
Config overridden(Config config, const Options& options);

/// The way back from `to_json`. An option that the text lacks is switched off.
Config config_from_json(std::string_view json);

/// Options that leave nothing to the preset.
Options as_options(const Config& config);

inline std::size_t total_units(const Config& config) {
  return std::accumulate(config.units.begin(), config.units.end(), std::size_t{0});
}

/// The width of the rows that a layer hands to the one above, if its network has so many `inputs`.
inline std::size_t handed_up_width(const Config& config, std::size_t inputs) {
  return total_units(config) + (config.relay > 0 ? inputs : 0);
}

/// Splits `total` in the ratio of `shares`, rounding so that the total is kept and no part is empty.
std::vector<std::size_t> split_units(std::size_t total, std::vector<std::size_t> shares);

}  // namespace cda
