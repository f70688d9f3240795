#pragma once

// A layer's history as lines of a chart.

#include <cstddef>
#include <optional>
#include <vector>

#include "cda/model.h"
#include "report/chart.h"

namespace cda {

/// The place in the history of the epoch whose state was kept: early stopping's best, or else the last.
std::optional<std::size_t> kept_epoch(const Autoencoder& layer);

/// Where a stage starts, or under the alternating schedule a block's turn.
std::vector<LineChart::Mark> stage_marks(const Autoencoder& layer);

}  // namespace cda
