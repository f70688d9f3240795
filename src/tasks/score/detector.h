#pragma once

// Fits what anomaly scores are made with. No row is taken from the model's own training for it.

#include "cda/train.h"

namespace cda {

/// A small network for scores alone, which learns from some conformed rows and is calibrated on others.
/// `first` is the model's first layer, or one that will have its seed.
Detector train_detector(const Autoencoder& first, const Rows& all, const Context& context);

/// Fits what a model needs after its layers have trained on the `job`: a table's `column_fits`, and the
/// detector, unless it has one with a network of its own. That is calibrated on rows that were not learnt
/// from, if any.
void calibrate(Model& model, const TrainingJob& job, const Context& context);

/// Its `validation` are the rows of the option `held_out`.
Split p_value_split(const Rows& rows, const Config& config);

}  // namespace cda
