#pragma once

#include <optional>
#include <vector>

#include "search/setup.h"

namespace cda {

/// Scores any model on the validation rows in one way, whatever its noise and preparation. Lower is better.
class TrialScorer {
 public:
  TrialScorer(const SearchSetup& setup, const SearchRows& rows);

  /// The probe is fitted to the share `effort` of the labelled training rows.
  double score(const Model& model, double effort, const Context& context) const;

 private:
  double probe_error(const Model& model, double effort, const Context& context) const;
  double denoising_error(const Model& model, const Context& context) const;

  std::uint64_t seed_;
  Dataset training_;  ///< For the probe, only the rows that have a label.
  Dataset validation_;
  std::optional<Rows> corrupted_;  ///< Only without labels.
  std::vector<double> weights_;    ///< Of each column's error.
  std::vector<Column> columns_;
};

}  // namespace cda
