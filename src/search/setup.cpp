#include "search/setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cda/error.h"
#include "search/plan.h"
#include "tasks/pretrain/plan.h"

namespace cda {
namespace {

constexpr double default_budget = 600;
constexpr double default_validation_share = 0.2;
constexpr double enough_validation_rows = 10'000;

bool has_labels(const Dataset& data) {
  return data.labels &&
         std::ranges::any_of(data.labels->codes, [](int code) { return code != Labels::missing; });
}

/// Validation belongs to the search, and leaves no trace in a trial's own options.
Options without_validation(Options options) {
  options.validation.reset();
  options.validate_every.reset();
  options.early_stopping.reset();
  options.patience.reset();
  options.retrain.reset();
  options.held_out = 0;
  return options;
}

/// The paper trains its first level for 2000 epochs, and each later one for 500.
Options as_in_the_paper(Options options) {
  if (options.noise) {
    throw InputError(
        "the paper's strategy searches the noise, so it cannot be fixed. Give levels to try instead.");
  }
  if (options.units && options.units->size() > 1) {
    throw InputError("the paper's strategy searches the split of the units. Give one figure, their total.");
  }
  if (options.epochs && options.epochs->size() > 2) {
    throw InputError(
        "the paper's strategy takes one figure of epochs, or two: for the first stage, and for each later "
        "one.");
  }
  if (options.preset.value_or(Preset::automatic) == Preset::automatic) options.preset = Preset::paper;
  options.epochs = options.epochs.value_or(std::vector<std::size_t>{2000, 500});
  options.epochs->resize(2, options.epochs->front());
  return options;
}

}  // namespace

SearchJob conformed(SearchJob job, const Context& context) {
  const Schema schema = infer_schema(job.data.rows, context);
  job.data.rows = conform(schema, job.data.rows).rows;
  if (job.validation) job.validation->rows = conform(schema, job.validation->rows, context).rows;
  if (job.data.labels && job.data.labels->is_quantity()) {
    context.warn("the labels are a quantity, not classes, so trials are compared by denoising.");
    job.data.labels.reset();
  }
  return job;
}

SearchRows rows_of(const SearchJob& job) {
  if (job.validation && job.fixed.validation.value_or(0) > 0) {
    throw InputError(
        "there are validation rows and also a share of rows to hold out. Give one or the other.");
  }
  if (job.validation) return {job.data, *job.validation};
  if (job.fixed.validation == 0.0) {
    throw InputError("validation is 0, but a search needs rows to compare trials on. Give a share above 0.");
  }
  const double enough = enough_validation_rows / static_cast<double>(job.data.rows.count());
  const Split split =
      hold_out(job.data, job.fixed.validation.value_or(std::min(default_validation_share, enough)),
               job.fixed.seed.value_or(0));
  return {job.data.select(split.training), job.data.select(split.validation)};
}

SearchSetup set_up(const SearchJob& job, const SearchRows& rows, const Context& context) {
  const bool is_paper = job.options.strategy == Strategy::paper;
  if (!is_paper && job.options.grid != SearchGrid{}) {
    throw InputError("grids of levels and rates are for the paper's strategy. Choose it, or leave them out.");
  }
  const double budget =
      job.options.budget.value_or(is_paper ? std::numeric_limits<double>::infinity() : default_budget);
  if (!(budget > 0)) throw InputError(fmt::format("the budget is {}. Give seconds above 0.", budget));

  const Options fixed = without_validation(is_paper ? as_in_the_paper(job.fixed) : job.fixed);
  const Context silent{.threads = context.threads, .device = context.device};
  TrainingJob checked{.data = rows.training, .layers = {fixed}, .validation = rows.validation};
  checked.layers[0].validate_every = job.fixed.validate_every;
  if (plan_training(checked, silent).configs.size() > 1)
    throw InputError(
        "a search takes one layer, and the best preset is a stack. Search with the fast preset.");

  SearchSetup setup{.strategy = job.options.strategy,
                    .budget = budget,
                    .fixed = fixed,
                    .defaults = plan_training({job.data, {fixed}}, silent).configs.front(),
                    .validate_every = job.fixed.validate_every,
                    .early_stopping = job.fixed.early_stopping.value_or(is_paper),
                    .patience = job.fixed.patience.value_or(0),
                    .retrain = job.fixed.retrain.value_or(true),
                    .width = job.data.rows.width(),
                    .training_rows = rows.training.rows.count(),
                    .validation_rows = rows.validation.rows.count(),
                    .by_probe = job.fixed.validate_by != ValidateBy::loss && has_labels(rows.training) &&
                                has_labels(rows.validation)};
  if (is_paper) setup.grid = filled_in(job.options.grid, setup);
  return setup;
}

}  // namespace cda
