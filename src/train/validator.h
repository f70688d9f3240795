#pragma once

#include "train/material.h"

namespace cda {

/// Measures a layer in training on rows that it does not learn from.
class Validator {
 public:
  Validator(const Layer& layer, const Material& training, const Material& validation, const Context& context);

  /// Fills in the epoch's validation loss and, where the rows have labels, the probe's error.
  /// Returns the one that early stopping goes by: the error if there is one.
  double measure(const Layer& layer, Epoch& epoch) const;

 private:
  double loss(const Layer& layer) const;
  double probe_error(const Layer& layer) const;

  Dataset training_;
  Dataset validation_;
  Context context_;
  Examples examples_;
};

}  // namespace cda
