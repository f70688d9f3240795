#pragma once

#include <span>
#include <vector>

#include "cda/features.h"
#include "tasks/predictor.h"

namespace cda {

/// How rows pass up through layers. A layer takes the features of the one below, except that of thresholded
/// units it takes  log(|W x + b| / response_spread + 0.3).  After them come relay · x, if there is a relay,
/// where x are the network's inputs in the layer below.
class Stack {
 public:
  /// What one layer makes of some rows.
  struct Values {
    Matrix inputs;
    Matrix outputs;  ///< Its features; or if it hands up magnitudes, the responses that they follow from.
  };

  /// The layers must outlive it.
  Stack(std::span<const Autoencoder> layers, const Context& context);

  /// What `for_each_chunk` is to take for the width of a row.
  std::size_t chunk_width() const;

  std::vector<Values> pass(const Rows& rows, std::size_t first, std::size_t count) const;

  /// Fills `features` with those from `offset` on, of all layers side by side, for `count` rows from `first`
  /// on.
  void encode(const Rows& rows, std::size_t first, std::size_t count, std::size_t offset,
              std::span<float> features) const;

  /// The same for all rows.
  Matrix encode(const Rows& rows, FeatureRange range, const Context& context) const;

 private:
  std::span<const Autoencoder> layers_;
  std::vector<Forward> encoders_;
};

/// What the layer above `layer` takes for its `rows`. Fits the layer's response_spread, if it lacks one.
Rows rows_above(Autoencoder& layer, const Rows& rows, const Context& context);

}  // namespace cda
