#include "tasks/finetune/descent.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "cda/error.h"
#include "core/moments.h"
#include "core/product.h"
#include "data/computed.h"
#include "model/network.h"
#include "model/transforms/scaling.h"
#include "tasks/finetune/encoder.h"
#include "train/trainer.h"

namespace cda::finetuning {
namespace {

/// Centres each input, and gives the inputs of each layer a mean variance of 1. Rates and noise then mean the
/// same for any model and data.
Standardize standard_for(const Model& model, const Rows& inputs) {
  std::vector<float> row(inputs.width());
  ColumnMoments moments(row.size());
  for (std::size_t i = 0; i < inputs.count(); ++i) {
    inputs.read(i, row);
    moments.add(row);
  }
  Standardize standard(moments.means(), Matrix(1, row.size()));
  for (std::size_t first = 0; const Autoencoder& layer : model.layers) {
    const double variance = moments.mean_variance(first, layer.network.inputs);
    std::fill_n(&standard.spread(0, first), layer.network.inputs, variance > 1e-30 ? std::sqrt(variance) : 1);
    first += layer.network.inputs;
  }
  return standard;
}

/// W x + b = (W ⊙ spread) x̂ + (b + W mean), where x̂ = (x − mean) / spread.
void enter_standard(const Standardize& standard, const Network& network, Parameters& parameters) {
  for (std::size_t unit = 0; unit < network.units(); ++unit) {
    float* weights = &parameters[unit * network.inputs];
    float& bias = parameters[network.tensors[1].offset + unit];
    bias += static_cast<float>(inner_product(standard.mean.values(), {weights, standard.mean.cols()}));
    for (std::size_t j = 0; j < standard.mean.cols(); ++j) weights[j] *= standard.spread(0, j);
  }
}

/// The way back, x = (x̂ + mean / spread) · spread, has the same form.
Standardize inverse_of(Standardize standard) {
  for (std::size_t j = 0; j < standard.mean.cols(); ++j) {
    standard.mean(0, j) /= -standard.spread(0, j);
    standard.spread(0, j) = 1 / standard.spread(0, j);
  }
  return standard;
}

Rows one_hot(const Labels& labels) {
  return Rows(computed_source({labels.codes.size(), labels.classes.size()},
                              [codes = labels.codes](std::size_t row, std::span<float> out) {
                                std::ranges::fill(out, 0.0F);
                                out[codes[row]] = 1;
                              }));
}

/// The encoder at its own rate, then dropout and a softmax head.
Network with_head(Network network, const FinetuneRun& run, std::size_t classes) {
  for (Tensor& tensor : network.tensors) tensor.rate = run.encoder_rate / run.learning_rate;
  network.layers.push_back({.type = LayerType::dropout,
                            .width = network.output_width(),
                            .dropout = static_cast<float>(run.dropout)});
  add_linear(network, classes, {.is_by_unit = network.code == 2}, {}, true);
  network.outputs = {{Loss::multinomial, 0, classes}};
  return network;
}

}  // namespace

void descend(Classifier& classifier, const Rows& inputs, const Labels& labels, std::uint64_t seed,
             const std::string& task, const Context& context,
             const std::function<double(const Classifier&)>& validate) {
  const FinetuneRun run = classifier.run;
  LinearClassifier& head = classifier.head;
  const bool is_modern = run.method == FinetuneMethod::modern;
  const Network network = with_head(encoder_network(classifier.model), run, head.classes.size());
  const Standardize standard = is_modern ? standard_for(classifier.model, inputs) : Standardize({}, {});
  const Examples examples{
      is_modern ? transformed({std::make_shared<Standardize>(standard)}, inputs, context) : inputs,
      one_hot(labels)};
  const double level =
      run.noise * (is_modern || run.noise == 0 ? 1 : standard_for(classifier.model, inputs).spread(0, 0));

  // A step sees a share 1 − dropout of the features, where the classifier sees all.
  const auto kept = static_cast<float>(1 - run.dropout);
  const Tensor& weights = network.tensors.end()[-2];
  std::vector<Parameters> members{pretrained_encoder(classifier.model)};
  enter_standard(standard, network, members[0]);
  members[0].resize(weights.offset + weights.size());
  copy_to(transposed(head.weights), &members[0][weights.offset]);
  for (float& weight : std::span(members[0]).last(weights.size())) weight /= kept;
  members[0].insert(members[0].end(), head.bias.begin(), head.bias.end());
  const auto store = [&] {
    const float* learnt = members[0].data();
    classifier.encoder.assign(learnt, learnt + weights.offset);
    enter_standard(inverse_of(standard), network, classifier.encoder);
    head.weights = copy_of(transposed({learnt + weights.offset, weights.rows, weights.cols}));
    for (float& weight : head.weights.values()) weight *= kept;
    head.bias.assign(learnt + weights.offset + weights.size(), learnt + network.size());
  };

  TrainerOptions options{
      .engine = {.noise = {Corruption::gaussian, seed},
                 .optimizer = is_modern ? Optimizer::adam : Optimizer::sgd,
                 .precision = is_modern ? Precision::automatic : Precision::float32,
                 .batch_size = run.batch_size},
      .stages = {{task, network, {{{0, network.units(), level}}}, run.epochs}},
      .learning_rate = run.learning_rate,
      .rate_schedule = is_modern ? RateSchedule::ramp : RateSchedule::constant,
      .validate_every = is_modern ? run.epochs : 1,  // A ramp's best epoch is its last.
      .early_stopping = true,
      .advice = fmt::format(", and the encoder rate from {:.3g} likewise", run.encoder_rate)};
  if (validate)
    options.validate = [&](Epoch& /*epoch*/) {
      store();
      return validate(classifier);
    };
  History history{.kept_epochs = {run.epochs}};
  TrainerState state;
  Trainer trainer(options, examples, members, history, state, context);
  try {
    trainer.run();
  } catch (const DivergedError&) {
    if (state.best.members.empty()) throw;
    trainer.return_to_best();
  }
  store();
  classifier.run.epochs = history.kept_epochs[0];
}

}  // namespace cda::finetuning
