#include "search/changes.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cda/error.h"
#include "model/config.h"
#include "model/option_table.h"
#include "search/plan.h"

namespace cda {
namespace {

/// The probe holds the features of all rows, so memory sets a limit that the clock does not.
constexpr std::size_t most_growth_in_units = 4;

struct Change {
  const char* name;
  void (*apply)(Config& config, double factor);
  double factor = 1;
};

double rounded(double level) {
  return std::round(100 * level) / 100;
}

void scale(std::size_t& count, double factor) {
  if (count > 0) count = std::max(std::lround(static_cast<double>(count) * factor), 1L);
}

void scale_noise(Config& config, double factor) {
  for (double& level : config.noise) level = rounded(level * factor);
}

void scale_first_level(Config& config, double factor) {
  config.noise.front() = rounded(config.noise.front() * factor);
}

void scale_last_level(Config& config, double factor) {
  config.noise.back() = rounded(config.noise.back() * factor);
}

void scale_first_share(Config& config, double factor) {
  std::vector<std::size_t> shares = config.units;
  scale(shares.front(), factor);
  config = with_levels(config, config.noise, shares);
}

void add_level(Config& config, double factor) {
  std::vector<double> levels = config.noise;
  levels.push_back(rounded(levels.back() * factor));
  config = with_levels(config, levels, std::vector<std::size_t>(levels.size(), 1));
}

void drop_level(Config& config, double /*factor*/) {
  const std::size_t count = config.noise.size() - 1;
  if (count == 0) return;
  config =
      with_levels(config, {config.noise.begin(), config.noise.end() - 1}, std::vector<std::size_t>(count, 1));
}

// A standard deviation σ and a share of cells ν correspond roughly as ν = σ / (1 + σ).
void swap_corruption(Config& config, double /*factor*/) {
  const bool was_gaussian = config.corruption == Corruption::gaussian;
  config.corruption = was_gaussian ? Corruption::mask : Corruption::gaussian;
  for (double& level : config.noise) level = rounded(level / (was_gaussian ? 1 + level : 1 - level));
}

void scale_units(Config& config, double factor) {
  for (std::size_t& units : config.units) scale(units, factor);
}

void scale_epochs(Config& config, double factor) {
  for (std::size_t& epochs : config.epochs) scale(epochs, factor);
}

void scale_rate(Config& config, double factor) {
  config.learning_rate *= factor;
}

void scale_components(Config& config, double factor) {
  scale(config.components, factor);
}

void scale_batch(Config& config, double factor) {
  scale(config.batch_size, factor);
}

bool keeps_fixed_options(Config config, const SearchSetup& setup) {
  const Config& defaults = setup.defaults;
  const Options& fixed = setup.fixed;
  // One figure of units is their total, and one of epochs is for every stage, however many levels there are.
  if (fixed.units && fixed.units->size() == 1 && total_units(config) == total_units(defaults))
    config.units = defaults.units;
  if (fixed.epochs && fixed.epochs->size() == 1 && config.epochs.front() == defaults.epochs.front())
    config.epochs = defaults.epochs;
  bool kept = true;
  for_each_option([&](const char*, const char*, const auto& given, const auto& usual,
                      const auto& now) { kept = kept && (!given || now == usual); },
                  fixed, defaults, config);
  return kept;
}

bool is_allowed(const Config& config, const SearchSetup& setup) {
  try {
    validate(config, setup.width);
  } catch (const InputError&) {
    return false;
  }
  return total_units(config) <= most_growth_in_units * total_units(setup.defaults) &&
         keeps_fixed_options(config, setup);
}

std::vector<Neighbour> changed(const Config& config, const SearchSetup& setup,
                               std::initializer_list<Change> changes) {
  std::vector<Neighbour> found;
  for (const Change& change : changes) {
    Config next = config;
    change.apply(next, change.factor);
    next.components = std::min(next.components, setup.width);
    const bool is_new = next != config && std::ranges::find(found, next, &Neighbour::config) == found.end();
    if (is_new && is_allowed(next, setup)) found.push_back({change.name, std::move(next)});
  }
  return found;
}

}  // namespace

std::vector<Neighbour> neighbours(const Config& config, const SearchSetup& setup) {
  return changed(config, setup,
                 {{"more noise", scale_noise, 1.5},
                  {"less noise", scale_noise, 1 / 1.5},
                  {"higher rate", scale_rate, 2},
                  {"more units", scale_units, 1.5},
                  {"lower last level", scale_last_level, 0.5},
                  {"smaller first block", scale_first_share, 0.4},
                  {"larger first block", scale_first_share, 2.5},
                  {"lower rate", scale_rate, 0.5},
                  {"fewer components", scale_components, 1 / 1.5},
                  {"higher last level", scale_last_level, 1.6},
                  {"one more level", add_level, 0.5},
                  {"other corruption", swap_corruption},
                  {"higher first level", scale_first_level, 1.5},
                  {"lower first level", scale_first_level, 1 / 1.5},
                  {"more components", scale_components, 1.5},
                  {"smaller batch", scale_batch, 0.5},
                  {"one level fewer", drop_level},
                  {"fewer units", scale_units, 1 / 1.5},
                  {"larger batch", scale_batch, 2}});
}

std::vector<Neighbour> other_lengths(const Config& config, const SearchSetup& setup) {
  return changed(config, setup, {{"more epochs", scale_epochs, 2}, {"fewer epochs", scale_epochs, 0.5}});
}

}  // namespace cda
