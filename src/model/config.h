#pragma once

#include <cstddef>
#include <numeric>

#include "cda/options.h"
#include "cda/rows.h"

namespace cda {

/// Fills in what `options` leave out from their preset and the size and type of `rows`, and validates it all.
Config resolve(const Options& options, const Rows& rows);

/// Throws InputError unless `config` can train on rows of `width` columns.
void validate(const Config& config, std::size_t width);

/// `config` with every option that `options` give.
Config overridden(Config config, const Options& options);

inline std::size_t total_units(const Config& config) {
  return std::accumulate(config.units.begin(), config.units.end(), std::size_t{0});
}

/// Whether the values could be pixels, which share one scale, rather than columns with units of their own.
bool looks_like_pixels(const Rows& rows);

}  // namespace cda
