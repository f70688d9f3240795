#pragma once

#include <functional>

#include "cda/model.h"
#include "engine/engine.h"

namespace cda {

/// The mean loss of the examples, with a noise that no training step has. Where they have folds, each member
/// is measured on the one that it never learnt from.
double held_out_loss(const Network& network, std::span<const Parameters> members, const Noise& noise,
                     const Objective& objective, const Examples& examples, const Context& context);

/// Measures members in training by that loss, on a sample of their own `examples`. `members` must outlive it.
std::function<double(Epoch&)> fold_validator(const Network& network, const std::vector<Parameters>& members,
                                             const Noise& noise, const Objective& objective,
                                             const Examples& examples, const Context& context);

}  // namespace cda
