#pragma once

#include <array>

#include "cda/classifier.h"
#include "modality/table/distribution.h"
#include "model/tensor_file.h"

namespace cda {

struct Ensemble {
  Marginal label;
  double origin = 0;  ///< Taken off a quantity, so that float32 keeps its digits.
  Network network;
  std::vector<Parameters> members;
  float trust = 1;  ///< p ∝ marginal · (network / marginal)^trust, with the members' logits averaged.
  /// For each of `interval_coverages`, what widens an interval at both ends, in the warped scale.
  std::vector<float> margins;
};

inline constexpr std::array interval_coverages{0.0, 0.5, 0.8, 0.9, 0.95, 0.99, 1.0};

namespace finetuning {

/// The encoder of the model's first layers, as many as make one network, under a head for the label.
Network ensemble_network(const Model& model, const Marginal& label, double dropout);

/// Those layers alone.
Model encoding_layers(const Model& model);

/// Trains on `rows`, each of which has a label: a class, or a quantity less its origin. Sets the run's epochs
/// and its validation error.
void fit_ensemble(Ensemble& ensemble, FinetuneRun& run, const Model& model, const Rows& rows,
                  const Matrix& labels, const FinetuneOptions& options, const Context& context);

/// Calls visit(row, its label's distribution) for each row.
void for_each_prediction(const Ensemble& ensemble, const Model& model, const Rows& rows,
                         const Context& context,
                         const std::function<void(std::size_t, const Distribution&)>& visit);

void put_ensemble(TensorFile& file, const Ensemble& ensemble);
std::shared_ptr<const Ensemble> take_ensemble(TensorFile& file, const Model& model, const FinetuneRun& run);

}  // namespace finetuning

}  // namespace cda
