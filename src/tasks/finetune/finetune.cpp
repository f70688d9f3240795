#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cda/error.h"
#include "cda/features.h"
#include "core/threads.h"
#include "data/sampling.h"
#include "modality/table/fit.h"
#include "tasks/finetune/descent.h"
#include "tasks/finetune/encoder.h"
#include "tasks/finetune/ensemble.h"
#include "tasks/finetune/plan.h"
#include "tasks/finetune/spreading.h"

namespace cda {
namespace finetuning {
namespace {

constexpr std::size_t most_rows_to_doubt_an_ensemble = 500;

/// Labelled rows, as given and as the encoder sees them.
struct LabelledRows {
  Dataset data;
  Rows inputs;

  const Labels& labels() const { return *data.labels; }
  LabelledRows select(const std::vector<std::size_t>& rows) const {
    return {data.select(rows), inputs.select(rows)};
  }
};

/// A classifier and how it did on the held-out rows.
struct Candidate {
  Classifier classifier;
  /// For each row, the Brier score ½ ‖p − onehot(label)‖², which is less noisy than the error, plus 1 if
  /// wrong.
  std::vector<double> costs;

  double error() const { return *classifier.run.validation_error; }
  double total_cost() const { return std::accumulate(costs.begin(), costs.end(), 0.0); }
};

Candidate judged(Classifier classifier, const Matrix& probabilities, const Labels& labels) {
  const Labels predicted = likeliest_classes(probabilities, labels.classes);
  classifier.run.validation_error = error_rate(predicted, labels);
  std::vector<double> costs;
  for (std::size_t i = 0; i < probabilities.rows(); ++i) {
    double& cost = costs.emplace_back(predicted.codes[i] == labels.codes[i] ? 0 : 1);
    for (std::size_t k = 0; k < probabilities.cols(); ++k)
      cost += std::pow(probabilities(i, k) - (std::cmp_equal(k, labels.codes[i]) ? 1.0 : 0.0), 2) / 2;
  }
  return {std::move(classifier), std::move(costs)};
}

/// The paper goes by the error, so there the cost only breaks ties. Otherwise the run must lead by `margin`
/// standard errors.
bool beats(const Candidate& run, const Candidate& rival, double margin) {
  if (run.classifier.run.method == FinetuneMethod::paper &&
      rival.classifier.run.method != FinetuneMethod::spread)
    return std::pair(run.error(), run.total_cost()) < std::pair(rival.error(), rival.total_cost());
  const double lead = rival.total_cost() - run.total_cost();
  double variance = 0;
  for (std::size_t i = 0; i < run.costs.size(); ++i)
    variance += std::pow(rival.costs[i] - run.costs[i] - lead / static_cast<double>(run.costs.size()), 2);
  return lead >= margin * std::sqrt(variance);
}

/// Throws InputError unless at least two classes have rows.
Dataset with_labels_only(const Dataset& data) {
  const std::string& name = data.rows.name();
  if (!data.labels) throw InputError(fmt::format("{} has no labels. Give some labelled rows.", name));
  data.labels->validate();
  require_aligned(data);
  Dataset chosen = labelled(data);
  if (chosen.rows.count() == 0)
    throw InputError(fmt::format("no row of {} has a label. Give some labelled rows.", name));
  const auto& [codes, classes] = *chosen.labels;
  if (std::ranges::min(codes) == std::ranges::max(codes)) {
    throw InputError(fmt::format("the labels of {} hold only one class, '{}'. Give rows of at least two.",
                                 name, classes[codes[0]]));
  }
  return chosen;
}

void warn_of_marker(const Labels& labels, const Context& context) {
  const auto& [codes, classes] = labels;
  if (classes.size() > 2 && classes[0] == "-1" && 2 * std::ranges::count(codes, 0) > std::ssize(codes))
    context.warn(
        "most labels are -1, which is taken as a class. If it marks rows without a label, leave those empty, "
        "or in Python give missing_label=-1.");
}

Classifier probe_classifier(const Model& model, const Dataset& data, std::uint64_t seed,
                            const Context& context) {
  Probe probe = fit_probe(encode(model, data.rows, context), *data.labels, {.seed = seed}, context);
  return {.model = model,
          .head = std::move(probe.classifier),
          .run = {.validation_error = probe.validation_error}};
}

Classifier ensemble_classifier(const Model& model, const Dataset& data, const FinetuneOptions& options,
                               const Context& context) {
  const auto& [codes, classes] = *data.labels;
  Matrix labels(codes.size(), 1);
  std::ranges::copy(codes, labels.data());
  Ensemble ensemble{fit_categories(labels.values(), classes.size())};
  FinetuneRun run = ensemble_run(options, model, codes.size());
  fit_ensemble(ensemble, run, model, data.rows, labels, options, context);
  return {.model = model,
          .head = {.classes = classes},
          .run = run,
          .ensemble = std::make_shared<Ensemble>(std::move(ensemble))};
}

/// The ensemble, unless a linear head errs less by a standard error. With very few labels it often learns
/// nothing, so there it must lead by one. Both errors are from all rows' folds.
Classifier ensemble_or_head(Classifier ensemble, Classifier head, std::size_t rows, const Context& context) {
  const double error = ensemble.run.validation_error.value_or(0);
  const double margin = std::sqrt(error * (1 - error) / static_cast<double>(rows));
  const bool head_wins = head.run.validation_error.value_or(1) < error + (rows < 100 ? margin : -margin);
  if (head_wins)
    context.note("the ensemble did not beat a linear head on the held-out rows, so that is kept");
  const std::vector candidates{head.run, ensemble.run};
  Classifier kept = std::move(head_wins ? head : ensemble);
  kept.candidates = candidates;
  return kept;
}

/// One call of `finetune`, by a method other than the probe.
class Finetuner {
 public:
  Finetuner(const Model& model, const Dataset& data, const FinetuneOptions& options, const Context& context)
      : model_(model),
        options_(options),
        context_(context),
        plan_(make_plan(options, model, data.rows.count())),
        all_{data, encoder_inputs(model, data.rows, context)} {}

  Classifier run(const std::optional<Spread>& spread) {
    const std::optional<Split> split = held_out();
    if (!split) return trained_on_all(plan_.runs.front(), "fine-tuning");
    const LabelledRows training = all_.select(split->training);
    const LabelledRows validation = all_.select(split->validation);
    const Candidate probe = validated_probe(training, validation);
    Candidate best = probe;
    std::vector<FinetuneRun> candidates{probe.classifier.run};
    // The probe's strength was chosen on these very rows, so a run may trail it a little. But with few
    // labels fine-tuning seldom gains, and a few rows cannot show that it has lost.
    double margin = options_.method == FinetuneMethod::automatic && split->validation.size() < 100 ? 2 : -1;
    if (spread) {
      const Rows held_out =
          Rows(spread->held_out.values(), spread->held_out.cols()).select(split->validation);
      best = judged(spread->classifier, held_out.to_matrix(), validation.labels());
      candidates.push_back(best.classifier.run);
      margin = std::max(margin, 0.0);
    }
    for (const FinetuneRun& run : plan_.runs) {
      std::optional<Candidate> candidate = validated(run, probe.classifier.head, training, validation);
      if (!candidate) continue;
      candidates.push_back(candidate->classifier.run);
      if (beats(*candidate, best, margin)) best = std::move(*candidate);
    }
    const bool is_spread = spread && best.classifier.run.method == FinetuneMethod::spread;
    const FinetuneRun chosen = is_spread ? spread->classifier.run : best.classifier.run;
    note_choice(chosen);
    Classifier classifier =
        options_.retrain && !is_spread ? trained_on_all(chosen, "retraining") : std::move(best.classifier);
    classifier.run = chosen;
    classifier.candidates = std::move(candidates);
    return classifier;
  }

 private:
  std::optional<Split> held_out() const {
    if (plan_.validation == 0) return {};
    try {
      return hold_out(all_.data, plan_.validation, options_.seed);
    } catch (const InputError&) {
      if (options_.validation) throw;
      context_.note("no rows can be held out, so fine-tuning goes without validation");
      return {};
    }
  }

  Candidate validated_probe(const LabelledRows& training, const LabelledRows& validation) const {
    const Matrix features = encode(model_, validation.data.rows, context_);
    const Probe probe = fit_probe(encode(model_, training.data.rows, context_), training.labels(), features,
                                  validation.labels(), {.seed = options_.seed}, context_);
    context_.note(fmt::format("the probe: validation error {:.2f}%", 100 * *probe.validation_error));
    return judged({.model = model_, .head = probe.classifier},
                  class_probabilities(probe.classifier, features, context_), validation.labels());
  }

  /// Plain SGD at the paper's rates would take hundreds of epochs to find the probe's head, so it starts
  /// there. Adam starts from 0.
  Classifier start_of(const FinetuneRun& run, const LinearClassifier& probe_head) const {
    if (run.method == FinetuneMethod::paper) return {.model = model_, .head = probe_head, .run = run};
    const std::vector<std::string>& classes = all_.labels().classes;
    return {.model = model_,
            .head = {Matrix(classes.size(), encoder_network(model_).units()),
                     std::vector<float>(classes.size()), classes},
            .run = run};
  }

  /// The run's best epoch. A ramp's is its last. Nothing if one rate of a grid diverges at once.
  std::optional<Candidate> validated(const FinetuneRun& run, const LinearClassifier& probe_head,
                                     const LabelledRows& training, const LabelledRows& validation) const {
    const bool is_paper = run.method == FinetuneMethod::paper;
    const std::string task =
        is_paper ? fmt::format("fine-tuning at rate {:g}", run.learning_rate) : "fine-tuning";
    Classifier current = start_of(run, probe_head);
    const auto judge = [&](const Classifier& classifier) {
      return judged(classifier, probabilities_from_inputs(classifier, validation.inputs, context_.silent()),
                    validation.labels());
    };
    try {
      // A row costs at most 2, so the cost only breaks ties of the error.
      descend(current, training.inputs, training.labels(), options_.seed, task, context_,
              [&](const Classifier& classifier) {
                const Candidate now = judge(classifier);
                return now.error() + now.total_cost() / std::pow(2 * now.costs.size(), 2);
              });
    } catch (const DivergedError&) {
      if (plan_.runs.size() == 1) throw;
      context_.note(task + ": diverged");
      return {};
    }
    Candidate best = judge(current);
    context_.note(fmt::format("{}: validation error {:.2f}% after epoch {}", task, 100 * best.error(),
                              current.run.epochs));
    return best;
  }

  void note_choice(const FinetuneRun& chosen) const {
    if (chosen.method == FinetuneMethod::probe) {
      context_.note("fine-tuning did not beat the probe on the held-out rows, so the probe is kept");
    } else if (chosen.method == FinetuneMethod::paper && chosen.epochs == plan_.runs.front().epochs) {
      context_.note("the last epoch was the best, so more epochs may do better still");
    }
  }

  Classifier trained_on_all(const FinetuneRun& run, const std::string& task) const {
    Classifier probe;
    if (run.method != FinetuneMethod::modern)
      probe = probe_classifier(model_, all_.data, options_.seed, context_);
    if (run.method == FinetuneMethod::probe) return probe;
    Classifier classifier = start_of(run, probe.head);
    descend(classifier, all_.inputs, all_.labels(), options_.seed, task, context_);
    return classifier;
  }

  const Model& model_;
  const FinetuneOptions& options_;
  const Context& context_;
  Plan plan_;
  LabelledRows all_;
};

}  // namespace
}  // namespace finetuning

Classifier finetune(const Model& model, const Dataset& data, const FinetuneOptions& options,
                    const Context& context) {
  using namespace finetuning;
  const ThreadLimit limit(context.threads);
  validate(options);
  const Dataset labelled = with_labels_only(data);
  if (!options.are_classes) labelled.labels->require_classes();
  warn_of_marker(*labelled.labels, context);
  const bool is_free = options.method == FinetuneMethod::automatic && options.validation != 0;
  const std::optional<Spread> spread =
      is_free ? spread_labels(model, data, options.seed, context) : std::nullopt;
  const auto linear_head = [&] {
    return spread ? spread->classifier : probe_classifier(model, labelled, options.seed, context);
  };
  const bool is_modern =
      options.method == FinetuneMethod::automatic || options.method == FinetuneMethod::modern;
  if (is_modern && model.layers.size() == 1 && model.layers[0].config.loss == Loss::conditional) {
    Classifier ensemble = ensemble_classifier(model, labelled, options, context);
    if (!is_free || (!spread && labelled.rows.count() > most_rows_to_doubt_an_ensemble)) return ensemble;
    return ensemble_or_head(std::move(ensemble), linear_head(), labelled.rows.count(), context);
  }
  if (!has_encoder_network(model))
    context.note(
        "a stack with a deep layer, or a model of batches, keeps its features, so only the head is fitted");
  if (options.method == FinetuneMethod::probe || !has_encoder_network(model)) return linear_head();
  return Finetuner(model, labelled, options, context).run(spread);
}

}  // namespace cda
