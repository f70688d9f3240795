#pragma once

// Numbers for what the paper judges by eye. docs/report.md defines each.

#include <optional>
#include <span>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/matrix.h"
#include "cda/model.h"

namespace cda {

struct DiagnosticOptions {
  /// With labels, the rows that probes are fitted to. Images lend their shape to a model without one.
  std::optional<Dataset> data;
  /// The labelled rows that errors are measured on. By default, a fifth of `data` is held out.
  std::optional<Dataset> test;
  bool concatenation = true;  ///< It takes one probe for each pair of autoencoders.
};

struct BlockStatistics {
  std::size_t layer = 1;  ///< Counted from 1, as is the block.
  std::size_t block = 1;
  std::size_t units = 0;
  double noise = 0;         ///< The level that the block last learnt at.
  double undertrained = 0;  ///< The share of its units whose weights are still mostly noise; NaN if deep.
  /// In pixels. This and the next are medians over the other units, and are empty if there are none.
  std::optional<double> radius;
  std::optional<double> effective_inputs;
  std::optional<double> probe_error;  ///< From this block's features alone, as a fraction.
};

/// The probe's error from two independently trained autoencoders side by side (the paper's Fig. 5).
struct Concatenation {
  std::vector<double> levels;  ///< Rising.
  /// Levels × levels, symmetric: the error of each pair of different autoencoders at those two levels.
  BasicMatrix<std::vector<double>> errors;

  std::optional<double> mean_error(std::size_t i, std::size_t j) const;
};

struct Diagnostics {
  std::vector<std::vector<BlockStatistics>> blocks;  ///< For each model, layer after layer.
  /// Of the one-layer models that have one level or are `independent`. Empty without labels or any pair.
  std::optional<Concatenation> concatenation;
};

/// Encodes the data once for each model. Throws InputError before any work if it does not suit them all.
Diagnostics diagnose(std::span<const Model> models, const DiagnosticOptions& options = {},
                     const Context& context = {});

}  // namespace cda
