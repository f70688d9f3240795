#include "train/validator.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "cda/error.h"
#include "cda/probe.h"
#include "train/schedule.h"
#include "train/stack.h"

namespace cda {
namespace {

/// Every validation gets the same noise, which no training step has.
constexpr std::uint64_t validation_step = std::numeric_limits<std::uint64_t>::max();

/// The probe has no use for rows without a label, so they need no features.
Dataset labelled_rows(const Dataset& data) {
  std::vector<std::size_t> labelled;
  for (std::size_t row = 0; data.labels && row < data.labels->codes.size(); ++row) {
    if (data.labels->codes[row] != Labels::missing) labelled.push_back(row);
  }
  return data.select(labelled);
}

}  // namespace

Validator::Validator(const Layer& layer, const Material& training, const Material& validation,
                     const Context& context)
    : training_(labelled_rows(training.data)),
      validation_(labelled_rows(validation.data)),
      context_(context.silent()),
      examples_(validation.examples_for(layer, context)) {}

double Validator::measure(const Layer& layer, Epoch& epoch) const {
  epoch.validation_loss = loss(layer);
  if (training_.rows.count() > 0 && validation_.rows.count() > 0) epoch.validation_error = probe_error(layer);
  return epoch.validation_error.value_or(*epoch.validation_loss);
}

double Validator::loss(const Layer& layer) const {
  std::vector<std::size_t> rows(examples_.inputs.count());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  const std::size_t batch = inference_batch_size(layer);
  std::vector<Step> steps;
  for (std::size_t first = 0; first < rows.size(); first += batch) {
    steps.push_back({validation_step, std::span(rows).subspan(first, std::min(batch, rows.size() - first))});
  }
  std::vector<double> losses(steps.size());
  make_inference_engine(layer, context_)->run(examples_, validation_objective(layer.config), steps, losses);
  const double mean = std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(rows.size());
  if (!std::isfinite(mean)) {
    throw DivergedError(
        "the validation loss is not finite. Lower the learning rate, or look for huge values in the "
        "validation rows.");
  }
  return mean;
}

double Validator::probe_error(const Layer& layer) const {
  const auto features = [&](const Dataset& data) {
    return encode_stack({&layer, 1}, data.rows, 0, layer.parameters.encoder.rows(), context_);
  };
  return fit_probe(features(training_), *training_.labels, features(validation_), *validation_.labels,
                   {.seed = layer.config.seed}, context_)
      .validation_error.value();
}

}  // namespace cda
