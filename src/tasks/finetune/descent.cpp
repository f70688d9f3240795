#include "tasks/finetune/descent.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "core/chunks.h"
#include "core/moments.h"
#include "core/product.h"
#include "model/parameters.h"
#include "prepare/preparation.h"
#include "tasks/finetune/encoder.h"
#include "train/placement.h"
#include "train/schedule.h"

namespace cda::finetuning {
namespace {

constexpr std::size_t products_in_a_span = 1'000'000'000;  // Multiply-adds of the forward pass.

/// Centres each input, and gives the inputs of each layer a mean variance of 1. Rates and noise then mean the
/// same for any model and data.
Preparation standard_for(const Model& model, const Rows& inputs) {
  std::vector<float> row(inputs.width());
  ColumnMoments moments(row.size());
  for (std::size_t i = 0; i < inputs.count(); ++i) {
    inputs.read(i, row);
    moments.add(row);
  }
  Preparation standard{.width = row.size(), .mean = moments.means(), .spread = Matrix(1, row.size())};
  std::size_t first = 0;
  for (const Layer& layer : model.layers) {
    const std::size_t count = layer.parameters.encoder.cols();
    const double variance = moments.mean_variance(first, count);
    std::fill_n(&standard.spread(0, first), count, variance > 1e-30 ? std::sqrt(variance) : 1);
    first += count;
  }
  return standard;
}

/// W x + b = (W ⊙ spread) x̂ + (b + W mean), where x̂ = (x − mean) / spread.
void enter_standard(const Preparation& standard, Parameters& parameters) {
  for (std::size_t unit = 0; unit < parameters.encoder.rows(); ++unit) {
    double bias = parameters.hidden_bias(0, unit);
    for (std::size_t j = 0; j < standard.mean.cols(); ++j) {
      bias += static_cast<double>(parameters.encoder(unit, j)) * standard.mean(0, j);
      parameters.encoder(unit, j) *= standard.spread(0, j);
    }
    parameters.hidden_bias(0, unit) = static_cast<float>(bias);
  }
}

/// The way back, x = (x̂ + mean / spread) · spread, has the same form.
Preparation inverse_of(Preparation standard) {
  for (std::size_t j = 0; j < standard.mean.cols(); ++j) {
    standard.mean(0, j) /= -standard.spread(0, j);
    standard.spread(0, j) = 1 / standard.spread(0, j);
  }
  return standard;
}

Matrix transposed_times(const Matrix& matrix, double factor) {
  Matrix result = transposed_copy(matrix);
  for (float& value : result.values()) value = static_cast<float>(factor * value);
  return result;
}

Rows class_indices(const Labels& labels) {
  Matrix indices(labels.codes.size(), 1);
  std::ranges::copy(labels.codes, indices.data());
  return Rows(std::move(indices));
}

}  // namespace

Descent::Descent(const Classifier& start, const Rows& inputs, const Labels& labels, std::uint64_t seed,
                 std::string task, const Context& context)
    : run_(start.run),
      seed_(seed),
      task_(std::move(task)),
      context_(context),
      examples_{inputs, class_indices(labels)},
      batches_(divide_up(inputs.count(), run_.batch_size)) {
  const bool is_modern = run_.method == FinetuneMethod::modern;
  double level = run_.noise;
  if (is_modern) {
    standard_ = standard_for(start.model, inputs);
    examples_.inputs = prepare(standard_, inputs, context);
  } else if (level > 0) {
    level *= standard_for(start.model, inputs).spread(0, 0);
  }
  objective_ = layer_groups(start.model, level);

  Parameters parameters = joined_encoder(start.model);
  enter_standard(standard_, parameters);
  // A step sees a share 1 − dropout of the features, where the classifier sees all.
  parameters.decoder = transposed_times(start.head.weights, 1 / (1 - run_.dropout));
  parameters.visible_bias = Matrix(1, start.head.bias.size());
  std::ranges::copy(start.head.bias, parameters.visible_bias.data());
  span_length_ = 1 + products_in_a_span / (run_.batch_size * parameters.encoder.values().size());
  engine_ = make_training_engine({.noise = {Corruption::gaussian, seed},
                                  .optimizer = is_modern ? Optimizer::adam : Optimizer::sgd,
                                  .precision = is_modern ? Precision::automatic : Precision::float32,
                                  .batch_size = run_.batch_size,
                                  .classifies = true,
                                  .dropout = run_.dropout},
                                 {std::move(parameters)}, true, context);
}

double Descent::rate_at(std::uint64_t step) const {
  if (run_.method == FinetuneMethod::paper) return run_.learning_rate;
  return run_.learning_rate * ramp(step, run_.epochs * batches_);
}

void Descent::run_epoch() {
  const std::size_t rows = examples_.inputs.count();
  const std::vector<std::size_t> order = Key(seed_, Purpose::shuffle).at(epoch_).permutation(rows);
  double loss = 0;
  for (std::size_t first = 0; first < batches_; first += span_length_) {
    const std::size_t end = std::min(first + span_length_, batches_);
    std::vector<Step> steps;
    for (std::size_t batch = first; batch < end; ++batch) {
      const std::uint64_t number = epoch_ * batches_ + batch;
      const auto rest = std::span(order).subspan(batch * run_.batch_size);
      steps.push_back({.number = number,
                       .rows = rest.first(std::min(run_.batch_size, rest.size())),
                       .rate = rate_at(number),
                       .age = number + 1,
                       .encoder_share = run_.encoder_rate / run_.learning_rate});
    }
    std::vector<double> losses(steps.size());
    engine_->run(examples_, objective_, steps, losses);
    loss = std::accumulate(losses.begin(), losses.end(), loss);
    if (!std::isfinite(loss)) diverge();
    const std::size_t done = std::min(end * run_.batch_size, rows);
    context_.report({.task = task_,
                     .done = epoch_ * rows + done,
                     .total = run_.epochs * rows,
                     .loss = loss / static_cast<double>(done)});
  }
  ++epoch_;
}

void Descent::store(Classifier& classifier) const {
  auto [parameters, first_moment, second_moment] = engine_->state();
  enter_standard(inverse_of(standard_), parameters);
  if (!all_finite(parameters) || !all_finite(second_moment)) diverge();
  classifier.encoder = std::move(parameters.encoder);
  classifier.hidden_bias = std::move(parameters.hidden_bias);
  classifier.head.weights = transposed_times(parameters.decoder, 1 - run_.dropout);
  std::ranges::copy(parameters.visible_bias.values(), classifier.head.bias.begin());
  classifier.run.epochs = epoch_;
}

void Descent::diverge() const {
  throw DivergedError(
      fmt::format("fine-tuning diverged: the loss or the weights stopped being finite. Lower the learning "
                  "rate from {:.3g} "
                  "and the encoder rate from {:.3g}, to a tenth or less.",
                  run_.learning_rate, run_.encoder_rate));
}

}  // namespace cda::finetuning
