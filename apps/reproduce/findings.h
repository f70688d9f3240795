#pragma once

// From values over seeds to verdicts.

#include <functional>
#include <string>

#include "reproduce/reproduce.h"

namespace cda {

/// `measure` of each seed from 0 on.
std::vector<double> over_seeds(std::size_t seeds, const std::function<double(std::uint64_t)>& measure);

/// Two-sided, by Student's t-test for two samples of one size. Empty without two finite values in each.
std::optional<double> p_value(const Quantity& a, const Quantity& b);

/// The claim that `lower` is below `higher`.
Finding is_lower(std::string claim, const Quantity& lower, const Quantity& higher);
/// The claim that they are equal. Seeds can refute it but never prove it, so at best it is within noise.
Finding are_equal(std::string claim, const Quantity& a, const Quantity& b);

}  // namespace cda
