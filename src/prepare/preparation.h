#pragma once

// The way from conformed rows (see cda/schema.h) to a network's inputs, and back.

#include <span>
#include <vector>

#include "cda/context.h"
#include "cda/model.h"

namespace cda {

/// Added to a row's mean square, so that evening its contrast doesn't blow up a flat row.
constexpr double contrast_floor = 0.1;

/// Fits the steps that `config` asks for to `rows`.
Preparation fit_preparation(const Rows& rows, const Config& config, const Context& context);

/// At most `count` of the rows, picked by the seed.
Rows sample_of(const Rows& rows, std::size_t count, std::uint64_t seed);

/// Some rows as the network sees them.
struct Prepared {
  Matrix inputs;
  std::vector<float>
      contrasts;  ///< What each row was divided by, or its total count. Empty stands for the typical one.
};

/// With the variance of each row's own white noise, principal components are damped to their clean variance.
Prepared prepare(const Preparation& preparation, const Rows& scaled_rows, std::size_t first,
                 std::size_t count, std::span<const float> noise_variances = {});

/// All rows as the network sees them. Where the preparation only scales, they share the values given.
Rows prepare(const Preparation& preparation, const Rows& scaled_rows, const Context& context);

/// Clean rows as the loss takes them: with the noisy rows' contrast, hardly clipped, or as raw counts.
Rows prepare_targets(const Preparation& preparation, const Rows& scaled_targets, const Rows& scaled_inputs,
                     const Context& context);

/// The way back from the network's outputs to scaled rows. Only what the components leave out is lost.
Matrix restore(const Preparation& preparation, Prepared prepared);

/// What each column is divided by on its way in: 1 × width, or empty if none is.
Matrix column_spreads(const Preparation& preparation);

/// The directions in the space of rows that the rows of `weights` respond to.
Matrix in_input_space(const Preparation& preparation, Matrix weights);

}  // namespace cda
