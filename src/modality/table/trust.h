#pragma once

#include "modality/table/distribution.h"

namespace cda {

/// The trust that best predicts the `classes` of some held-out cells. It is 0 unless that clearly beats the
/// marginal alone.
Trust fit_trust(const Marginal& marginal, std::span<const Evidence> evidence,
                std::span<const std::size_t> classes);

}  // namespace cda
