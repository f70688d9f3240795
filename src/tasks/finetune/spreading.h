#pragma once

// Labels spread from the few rows that have one to the many that don't.

#include <cstdint>
#include <optional>

#include "cda/classifier.h"

namespace cda::finetuning {

struct Spread {
  Classifier classifier;  ///< A linear head that learnt from the spread labels.
  Matrix
      held_out;  ///< Such a head's class probabilities for each labelled row, while its fold had no labels.
};

/// Nothing unless the labels are few, at least as many rows have none, and neighbours tell more of held-out
/// labels than the probe does alone.
std::optional<Spread> spread_labels(const Model& model, const Dataset& data, std::uint64_t seed,
                                    const Context& context);

}  // namespace cda::finetuning
