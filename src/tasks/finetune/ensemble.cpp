#include "tasks/finetune/ensemble.h"

#include <fmt/format.h>

#include "core/product.h"
#include "data/sampling.h"
#include "modality/table/trust.h"
#include "model/autoencoder.h"
#include "model/folds.h"
#include "model/likelihood.h"
#include "model/model_file.h"
#include "model/network.h"
#include "model/transforms/cell_coding.h"
#include "tasks/finetune/encoder.h"
#include "tasks/predictor.h"
#include "train/trainer.h"
#include "train/validation.h"

namespace cda::finetuning {
namespace {

constexpr std::size_t most_calibrated_rows = 10'000;
constexpr float least_trust = 0.05F;  // Even unproven, the network's ranking is better than none.

bool is_of_cells(const Model& model) {
  return model.layers.size() == 1 && model.layers[0].config.loss == Loss::conditional;
}

std::vector<Parameters> starting_members(const Ensemble& ensemble, const Model& model) {
  std::vector<Parameters> members =
      is_of_cells(model) ? model.layers[0].members : std::vector(1, pretrained_encoder(model));
  for (Parameters& parameters : members) {
    parameters.resize(ensemble.network.tensors.end()[-2].offset);
    parameters.resize(ensemble.network.size());
    ensemble.label.set_initial_outputs(std::span(parameters).last(ensemble.network.output_width()));
  }
  return members;
}

/// Without Gaussian noise, a table's cells are hidden now and then, so that any may be missing later.
TrainerOptions trainer_options_for(const Ensemble& ensemble, const FinetuneRun& run, std::uint64_t seed,
                                   std::size_t rows) {
  Network network = ensemble.network;
  for (Tensor& tensor : std::span(network.tensors).first(network.tensors.size() - 2))
    tensor.rate = run.encoder_rate / run.learning_rate;
  const bool hides_cells = !network.fields.empty() && run.noise == 0;
  return {.engine = {.noise = {.kind = hides_cells ? Corruption::mask : Corruption::gaussian,
                               .seed = seed,
                               .max_level = hides_cells ? 0.7F : 0},
                     .optimizer = Optimizer::adam,
                     .weight_decay = std::min(0.05, 0.1 / std::max(run.learning_rate, run.encoder_rate)),
                     .average = 100,
                     .batch_size = run.batch_size},
          .stages = {{"fine-tuning", network, {{{0, network.units(), run.noise}}}, run.epochs}},
          .learning_rate = run.learning_rate,
          .rate_schedule = RateSchedule::ramp,
          .validate_every =
              divide_up(std::clamp<std::size_t>(rows / 200, 20, 50), divide_up(rows, run.batch_size)),
          .early_stopping = true,
          .patience = 10};
}

/// Rows × the label's classes: the members' mean of log(network / marginal).
Matrix mean_log_ratios(const Ensemble& ensemble, std::span<const Forward> members, const Matrix& inputs) {
  Matrix mean(inputs.rows(), ensemble.label.shares.size());
  for (const Forward& member : members) {
    Matrix outputs = member(inputs);
    for (std::size_t i = 0; i < inputs.rows(); ++i) {
      std::ranges::transform(to_log_ratios(ensemble.label, outputs.row(i), ensemble.network.positions),
                             mean.row(i), mean.row(i).begin(), [&](float own, float sum) {
                               return sum + own / static_cast<float>(members.size());
                             });
    }
  }
  return mean;
}

/// Conformalised quantile regression (Romano et al., 2019): each interval grows until it holds its share of
/// the held-out values.
std::vector<float> margins_for(const Marginal& label, std::span<const Distribution> predicted,
                               std::span<const float> truth) {
  std::vector<float> margins;
  for (const double coverage : interval_coverages) {
    std::vector<float> misses;
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const auto warped = [&](double share) {
        return label.warp(static_cast<float>(predicted[i].quantile(share)));
      };
      misses.push_back(std::max(warped((1 - coverage) / 2) - label.warp(truth[i]),
                                label.warp(truth[i]) - warped((1 + coverage) / 2)));
    }
    std::ranges::sort(misses);
    const auto rank = static_cast<std::size_t>(coverage * static_cast<double>(misses.size() + 1));
    margins.push_back(coverage == 0 ? 0 : std::max(misses[std::min(rank, misses.size() - 1)], 0.0F));
  }
  return margins;
}

/// Fits the trust and the margins on rows that their members never saw, and returns the error there.
std::optional<double> calibrate_ensemble(Ensemble& ensemble, const Examples& examples, const Matrix& labels,
                                         const Context& context) {
  const Marginal& label = ensemble.label;
  std::vector<Matrix> ratios;
  std::vector<Evidence> evidence;
  std::vector<float> truth;
  std::vector<std::size_t> classes;
  for (std::size_t k = 0; k < ensemble.members.size(); ++k) {
    std::vector<std::size_t> unseen = rows_by_fold(examples.folds, k, true);
    if (unseen.empty() || unseen.size() == examples.folds.size()) continue;
    const std::size_t stride =
        divide_up(unseen.size() * ensemble.members.size(),
                  std::min(most_calibrated_rows, 100'000'000 / examples.inputs.width()));
    std::erase_if(unseen, [&, n = std::size_t{0}](std::size_t /*i*/) mutable { return n++ % stride != 0; });
    const Forward member(ensemble.network, ensemble.members[k], context);
    const Matrix& own = ratios.emplace_back(
        mean_log_ratios(ensemble, {&member, 1}, examples.inputs.select(unseen).to_matrix()));
    for (std::size_t n = 0; n < unseen.size(); ++n) {
      evidence.push_back({own.row(n)});
      classes.push_back(label.class_of(truth.emplace_back(labels(unseen[n], 0))));
    }
  }
  if (truth.empty()) return {};
  ensemble.trust = std::max(fit_trust(label, evidence, classes).network, least_trust);
  std::vector<Distribution> predicted;
  double error = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const Distribution& own = predicted.emplace_back(label, evidence[i], Trust{ensemble.trust});
    error += label.is_number() ? std::pow(own.mean() - truth[i], 2) : own.estimate() != truth[i];
  }
  error /= static_cast<double>(truth.size());
  if (label.is_number()) ensemble.margins = margins_for(label, predicted, truth);
  return label.is_number() ? std::sqrt(error) : error;
}

}  // namespace

Model encoding_layers(const Model& model) {
  const std::size_t count = has_encoder_network(model) ? model.layers.size() : 1;
  return {{model.layers.data(), model.layers.data() + count}, model.schema};
}

Network ensemble_network(const Model& model, const Marginal& label, double dropout) {
  Network network = encoder_network(encoding_layers(model));
  const std::size_t units = network.output_width();
  if (is_of_cells(model)) {
    network.fields = model.layers[0].network.fields;
    network.layers.push_back({.type = LayerType::norm, .width = units});
  }
  for (Layer& layer : network.layers)
    layer.dropout = layer.type == LayerType::dropout ? static_cast<float>(dropout) : 0;
  if (std::ranges::count(network.layers, LayerType::dropout, &Layer::type) == 0)
    network.layers.push_back(
        {.type = LayerType::dropout, .width = units, .dropout = static_cast<float>(dropout)});
  network.outputs.clear();
  network.positions.clear();
  label.add_outputs(network);
  add_linear(network, network.outputs[0].size, {.name = "head", .is_by_unit = network.layers.size() == 3},
             {.name = "head_bias"}, true);
  return network;
}

void fit_ensemble(Ensemble& ensemble, FinetuneRun& run, const Model& whole, const Rows& rows,
                  const Matrix& labels, const FinetuneOptions& options, const Context& context) {
  const Model model = encoding_layers(whole);
  ensemble.network = ensemble_network(model, ensemble.label, run.dropout);
  ensemble.members = starting_members(ensemble, model);
  ensemble.margins.resize(ensemble.label.is_number() ? interval_coverages.size() : 0);
  Examples examples{encoder_inputs(model, rows, context),
                    class_targets({ensemble.label}, Rows(labels.values(), 1))};
  TrainerOptions trainer = trainer_options_for(ensemble, run, options.seed, rows.count());
  if (options.epochs) trainer.patience = 0;
  if (options.validation != 0) {
    // The folds are pretraining's, so that a member has never seen even the cells of its own.
    examples.folds =
        folds_of(input_of(model, rows, context.silent()).rows, fold_count(ensemble.members.size()));
    // Cells are hidden in validation too, or training would stop before it has learnt what a gap costs.
    const Noise noise{.max_level = trainer.engine.noise.max_level};
    trainer.validate = fold_validator(ensemble.network, ensemble.members, noise,
                                      {{0, ensemble.network.units(), 0}}, examples, context);
  }
  History history{.kept_epochs = {run.epochs}};
  TrainerState state;
  Trainer(trainer, examples, ensemble.members, history, state, context).run();
  run.epochs = history.kept_epochs[0];
  run.validation_error = calibrate_ensemble(ensemble, examples, labels, context);
}

void for_each_prediction(const Ensemble& ensemble, const Model& model, const Rows& rows,
                         const Context& context,
                         const std::function<void(std::size_t, const Distribution&)>& visit) {
  const ThreadLimit limit(context.threads);
  const Rows inputs = encoder_inputs(encoding_layers(model), rows, context);
  std::vector<Forward> members;
  for (const Parameters& parameters : ensemble.members)
    members.emplace_back(ensemble.network, parameters, context);
  for_each_chunk(inputs.count(), std::max(ensemble.network.units(), inputs.width()), "predicting", context,
                 [&](std::size_t first, std::size_t count) {
                   const Matrix ratios =
                       mean_log_ratios(ensemble, members, read_in_parallel(inputs, first, count));
                   for (std::size_t i = 0; i < count; ++i)
                     visit(first + i, {ensemble.label, {ratios.row(i)}, {ensemble.trust}});
                 });
}

void put_ensemble(TensorFile& file, const Ensemble& ensemble) {
  for (std::size_t k = 0; k < ensemble.members.size(); ++k)
    put_parameters(file, member_prefix("ensemble.", k), ensemble.network, ensemble.members[k]);
  file.description["ensemble"] = {{"label", ensemble.label},
                                  {"origin", ensemble.origin},
                                  {"members", ensemble.members.size()},
                                  {"trust", ensemble.trust},
                                  {"margins", ensemble.margins}};
}

std::shared_ptr<const Ensemble> take_ensemble(TensorFile& file, const Model& model, const FinetuneRun& run) {
  const nlohmann::json& json = file.description.at("ensemble");
  Ensemble ensemble{.label = json.at("label"),
                    .origin = json.at("origin"),
                    .trust = json.at("trust"),
                    .margins = json.at("margins")};
  ensemble.network = ensemble_network(model, ensemble.label, run.dropout);
  for (std::size_t k = 0; k < json.at("members"); ++k)
    ensemble.members.push_back(take_parameters(file, member_prefix("ensemble.", k), ensemble.network));
  if (ensemble.members.empty() || !std::ranges::all_of(ensemble.members, all_finite) ||
      ensemble.margins.size() != (ensemble.label.is_number() ? interval_coverages.size() : 0))
    throw Damage("its members are wrong");
  return std::make_shared<Ensemble>(std::move(ensemble));
}

}  // namespace cda::finetuning
