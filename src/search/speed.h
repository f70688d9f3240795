#pragma once

#include <span>

#include "search/setup.h"

namespace cda {

/// Foretells seconds from the latest trials, so it follows a machine that slows down. 0 before any finished.
class Speed {
 public:
  Speed(const SearchSetup& setup, std::span<const Trial> trials) : setup_(setup), trials_(trials) {}

  /// As if it shared no stage with another.
  double of_trial(const Trial& trial) const;
  /// On all rows, with room for being wrong. 0 if the search doesn't retrain.
  double of_retraining(const Config& config) const;
  /// What trials must leave for retraining. Past half the budget, the retraining is shortened instead.
  double reserve_for(const Config& config) const;

 private:
  double of_preparation() const;
  double of_training(const Config& config, double rows) const;
  double of_scoring(const Config& config, double effort) const;

  const SearchSetup& setup_;
  std::span<const Trial> trials_;
};

}  // namespace cda
