#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "cda/probe.h"
#include "core/threads.h"
#include "engine/cuda/open.h"
#include "tasks/probe/gpu_loss.h"
#include "tasks/probe/path.h"

namespace cda {
namespace {

using namespace probe;

constexpr double final_tolerance = 1e-6;
constexpr double l2_without_validation = 1;
constexpr float never = -1e30F;  // The bias of a class without rows.

void check_options(const ProbeOptions& options) {
  for (const auto& [name, value] : {std::pair("l2", options.l2), std::pair("c", options.c)}) {
    if (value && !(*value > 0 && std::isfinite(*value))) {
      throw InputError(fmt::format(
          "the probe's {} is {}. Give a finite number above 0, or leave it out to have it chosen.", name,
          *value));
    }
  }
  if (options.l2 && options.c) {
    throw InputError("the probe's l2 and c both set the strength of its penalty. Give only one.");
  }
  if (options.c && !options.one_vs_rest) {
    throw InputError(
        "c is LIBLINEAR's C, for the one-vs-rest probe. Ask for one-vs-rest, or give l2 instead.");
  }
}

/// One call of `fit_probe`.
class Fit {
 public:
  Fit(const Matrix& features, const Labels& labels, const ProbeOptions& options, const Context& context)
      : options_(options), context_(context), names_(labels.classes) {
    check_options(options);
    examples_ = labelled_examples(features, labels, "training");
    if (features.cols() == 0) throw InputError("the training rows have no features. Give at least one.");
    check_values(features, "training");
    find_classes();
    examples_ = recoded(examples_);
    problem_ = {.scaling = options.one_vs_rest ? Scaling::uniform(examples_) : Scaling::standard(examples_),
                .classes = present_.size(),
                .one_vs_rest = options.one_vs_rest,
                .poll = [this] { context_.report(progress_); }};
    if (context.device == Device::cuda) problem_.on_gpu = std::make_shared<GpuLoss>(gpu::open_gpu());
  }
  Fit(const Fit&) = delete;
  Fit& operator=(const Fit&) = delete;

  /// Without `validation`, some of the training rows are held out while the strength is chosen.
  Probe run(const Examples* validation) {
    const std::optional<double> given = options_.c ? 1 / (*options_.c * examples_.size()) : options_.l2;
    std::vector<Fold> folds;
    if (!given && validation) folds = {{examples_, recoded(*validation)}};
    if (!given && !validation) folds = stratified_folds(examples_, options_.seed);
    if (!given && (folds.empty() || folds[0].held_out.rows.empty())) {
      context_.note("no rows can be held out to choose the probe's strength, so it takes a default");
      folds.clear();
    }
    progress_.total = folds.empty() ? 1 : path_length(problem_) + 1;
    const Preconditioner preconditioner(problem_, examples_);
    if (folds.empty()) {
      Solver solver(problem_, preconditioner, examples_);
      return finish(solver, given.value_or(l2_without_validation / l2_unit()));
    }
    Choice choice = choose_strength(problem_, preconditioner, folds, [this] { ++progress_.done; });
    if (!validation) choice.solver.use(examples_);
    // The penalty is a prior, whose weight against the mean loss falls as 1 / rows.
    Probe result = finish(choice.solver, choice.l2 / l2_unit() * folds[0].fitted.size() / examples_.size());
    result.validation_error = choice.error;
    return result;
  }

 private:
  void find_classes() {
    present_ = examples_.codes;
    std::ranges::sort(present_);
    present_.erase(std::unique(present_.begin(), present_.end()), present_.end());
    if (present_.size() == 1) {
      throw InputError(
          fmt::format("every labelled training row is of class '{}'. Give rows of at least two classes.",
                      names_[present_[0]]));
    }
  }

  /// Numbers the classes that have training rows from 0, and leaves out the rows of any other.
  Examples recoded(const Examples& examples) const {
    Examples result{examples.features};
    for (std::size_t i = 0; i < examples.size(); ++i) {
      const auto found = std::ranges::lower_bound(present_, examples.codes[i]);
      if (found == present_.end() || *found != examples.codes[i]) continue;
      result.add(examples.rows[i], static_cast<int>(found - present_.begin()));
    }
    return result;
  }

  /// The solver's strength for the caller's l2 = 1. One-vs-rest penalises the weights of unscaled features.
  double l2_unit() const { return options_.one_vs_rest ? std::pow(problem_.scaling.factor[0], 2) : 1; }

  Probe finish(Solver& solver, double l2) {
    progress_.done = progress_.total - 1;
    // Float32 can't tell a strength beyond these from the limit itself.
    if (!solver.minimise(std::clamp(l2 * l2_unit(), 1e-20, 1e20), final_tolerance)) {
      context_.note("the probe stopped short of its optimum. A stronger penalty converges sooner.");
    }
    progress_.done = progress_.total;
    context_.report(progress_);
    Probe result{.classifier = unscaled(solver.weights()), .l2 = l2};
    if (options_.one_vs_rest) result.c = options_.c.value_or(1 / (l2 * examples_.size()));
    return result;
  }

  // w · ((x − mean) · factor) + b = (w · factor) · x + b − (w · factor) · mean
  LinearClassifier unscaled(const Matrix& weights) const {
    const Scaling& scaling = problem_.scaling;
    LinearClassifier classifier{Matrix(names_.size(), scaling.features()),
                                std::vector<float>(names_.size(), never), names_, options_.one_vs_rest};
    for (std::size_t k = 0; k < present_.size(); ++k) {
      const auto out = classifier.weights.row(present_[k]);
      double bias = weights(k, scaling.features()) * scaling.constant;
      for (std::size_t j = 0; j < out.size(); ++j) {
        out[j] = weights(k, j) * scaling.factor[j];
        bias -= static_cast<double>(out[j]) * scaling.mean[j];
      }
      classifier.bias[present_[k]] = static_cast<float>(bias);
    }
    return classifier;
  }

  const ProbeOptions& options_;
  const Context& context_;
  const std::vector<std::string>& names_;
  Progress progress_{.task = "probe", .unit = "fits"};
  Examples examples_;
  std::vector<int> present_;  ///< The codes of the classes that have training rows, in order.
  Problem problem_;
};

}  // namespace

Probe fit_probe(const Matrix& features, const Labels& labels, const ProbeOptions& options,
                const Context& context) {
  const ThreadLimit limit(context.threads);
  return Fit(features, labels, options, context).run(nullptr);
}

Probe fit_probe(const Matrix& features, const Labels& labels, const Matrix& validation_features,
                const Labels& validation_labels, const ProbeOptions& options, const Context& context) {
  const ThreadLimit limit(context.threads);
  Fit fit(features, labels, options, context);
  if (validation_features.cols() != features.cols()) {
    throw InputError(fmt::format(
        "the validation rows have {} features, but the training rows have {}. Encode both in the same way.",
        validation_features.cols(), features.cols()));
  }
  const Examples validation =
      labelled_examples(validation_features, validation_labels, "validation", labels.classes);
  check_values(validation_features, "validation");
  Probe result = fit.run(&validation);
  result.validation_error = error_rate(result.classifier, validation_features, validation_labels, context);
  return result;
}

}  // namespace cda
