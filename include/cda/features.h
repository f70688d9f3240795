#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "cda/context.h"
#include "cda/matrix.h"
#include "cda/model.h"
#include "cda/rows.h"

namespace cda {

/// Some of a model's features. Both count from 1; a block without a layer is of the first layer.
struct FeatureChoice {
  std::optional<std::size_t> layer;
  std::optional<std::size_t> block;
};

/// Where chosen features lie among all of a model's.
struct FeatureRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Throws InputError if the model has no such layer or block.
FeatureRange feature_range(const Model& model, const FeatureChoice& choice = {});

/// The features of clean rows: one column for each hidden unit, with all layers side by side.
Matrix encode(const Model& model, const Rows& rows, const Context& context = {},
              const FeatureChoice& choice = {});

/// The same, for more rows than memory holds: `take` gets the features of one chunk of rows after another.
void encode_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                      const Context& context = {}, const FeatureChoice& choice = {});

/// Rows from their features, on the scale of the training data. Only the first layer's are used.
Matrix decode(const Model& model, const Rows& features, const Context& context = {});

/// Rows after one plain pass through the first layer, on the scale that they were given in.
Matrix reconstruct(const Model& model, const Rows& rows, const Context& context = {});

/// Rows under the model's own kind of noise at `level`, on the scale that they were given in.
Matrix corrupt(const Model& model, const Rows& rows, double level, std::uint64_t seed = 0,
               const Context& context = {});

/// The first layer's filters in input space: units × input width.
Matrix filters(const Model& model, const Context& context = {});

/// 1 × input width: each column's standard deviation, by which its filter weights compare with the others'.
/// Empty where the columns share one scale.
Matrix column_spreads(const Model& model);

}  // namespace cda
