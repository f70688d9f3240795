#pragma once

// The paper's equations for one row, in float64, written to be read rather than to be quick.

#include <span>
#include <vector>

#include "engine/engine.h"

namespace cda::reference {

using Vector = std::vector<double>;
using Weights = BasicParameters<double>;

/// Equations 3 and 5: y = h(W x + b), for one unit.
double encode_unit(Activation activation, const Weights& weights, std::size_t unit, const Vector& x, Use use);

/// Equation 6 before h′: a = Σ_s V_sᵀ y_s + b′, over the units of `objective`.
Vector decoder_input(const Weights& weights, const Objective& objective, const Vector& y);

/// h′: the sigmoid under cross-entropy, the softmax of each field's classes, and else the identity.
Vector output_function(const Network& network, Vector a);

/// Equation 7 on one batch: returns the sum of the rows' losses, and fills `gradient` with that of their
/// mean. It is 0 for whatever does not learn.
double loss_and_gradient(const Network& network, const Weights& weights, const Examples& examples,
                         const Objective& objective, const Step& step, Weights& gradient);

}  // namespace cda::reference
