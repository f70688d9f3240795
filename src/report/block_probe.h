#pragma once

#include <optional>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/matrix.h"
#include "cda/model.h"

namespace cda {

/// What some units make of the rows that a probe is fitted to, and of those that it is tested on.
struct BlockFeatures {
  Matrix training;
  Matrix test;

  bool operator==(const BlockFeatures&) const = default;
};

/// Measures the features of any blocks on the same labelled rows.
class BlockProbe {
 public:
  /// Without `test`, a fifth of `data` is held out. Throws InputError if labels are missing or don't match.
  BlockProbe(const Dataset& data, const std::optional<Dataset>& test, const Context& context);

  /// The features of each of the model's blocks, layer after layer, from one pass over the rows.
  std::vector<BlockFeatures> encode_blocks(const Model& model) const;
  double error(const BlockFeatures& features) const;
  /// From all of the model's features.
  double error(const Model& model) const;

  bool has_test_labels() const { return std::ranges::max(test_.labels->codes) != Labels::missing; }

 private:
  Dataset training_;
  Dataset test_;
  Context context_;  ///< Silent, since the caller counts whole probes.
};

}  // namespace cda
