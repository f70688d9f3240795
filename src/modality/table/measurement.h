#pragma once

#include "modality/table/conditionals.h"

namespace cda {

/// If row `i` of the predictions is best explained by Gaussian noise on its numbers, replaces each of them in
/// `row` by its expected true value.
void remove_measurement_noise(const Conditionals& conditionals, const Conditionals::Predictions& predictions,
                              std::size_t i, std::span<float> row);

}  // namespace cda
