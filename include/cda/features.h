#pragma once

#include <cstddef>
#include <cstdint>

#include "cda/context.h"
#include "cda/matrix.h"
#include "cda/model.h"
#include "cda/rows.h"

namespace cda {

/// The features of clean rows: one column for each hidden unit.
Matrix encode(const Model& model, const Rows& rows, const Context& context = {});

/// Rows from their features, on the scale of the training data.
Matrix decode(const Model& model, const Rows& features, const Context& context = {});

/// Rows as they come back through the first layer, on the scale that they were given in.
Matrix denoise(const Model& model, const Rows& rows, const Context& context = {});

/// Rows under the model's own kind of noise at `level`, on the scale that they were given in.
Matrix corrupt(const Model& model, const Rows& rows, double level, std::uint64_t seed = 0,
               const Context& context = {});

/// The first layer's filters in input space: units × input width.
Matrix filters(const Model& model, const Context& context = {});

}  // namespace cda
