#include "cda/regressor.h"

#include <fmt/format.h>

#include "cda/error.h"
#include "cda/text.h"
#include "core/threads.h"
#include "data/table/words.h"
#include "modality/table/fit.h"
#include "tasks/finetune/ensemble.h"
#include "tasks/finetune/plan.h"

namespace cda {
namespace {

std::optional<double> quantity_in(const std::string& text) {
  const auto value = parse_number<double>(text.starts_with('+') ? text.substr(1) : text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

/// A value from among them where they lie far from 0 for their spread, rounded so that it is no one row's.
double origin_for(std::vector<double> values) {
  std::ranges::sort(values);
  const double middle = values[values.size() / 2];
  const double spread = std::max(values.back() - values.front(), 1e-12 * std::abs(middle));
  if (std::abs(middle) <= 100 * spread) return 0;
  const double unit = std::pow(10, std::floor(std::log10(spread)));
  return std::round(middle / unit) * unit;
}

/// Between those that were fitted.
double margin_at(const Ensemble& ensemble, double coverage) {
  const auto k = std::ranges::upper_bound(interval_coverages, coverage) - interval_coverages.begin();
  const double along =
      (coverage - interval_coverages[k - 1]) / (interval_coverages[k] - interval_coverages[k - 1]);
  return std::lerp<double>(ensemble.margins[k - 1], ensemble.margins[k], along);
}

}  // namespace

std::vector<double> quantities_of(const Labels& labels) {
  labels.validate();
  std::vector<double> of_classes;
  for (const std::string& name : labels.classes) {
    const auto value = quantity_in(name);
    if (!value)
      throw InputError(
          fmt::format("the label {} is no number. Mark it as a gap, or classify.", excerpt(name)));
    of_classes.push_back(*value);
  }
  std::vector<double> values;
  for (const int code : labels.codes) values.push_back(code == Labels::missing ? NAN : of_classes[code]);
  return values;
}

bool are_quantities(const Labels& labels) {
  return labels.is_quantity() && 2 * std::ranges::count_if(labels.classes, [](const std::string& name) {
                                   return quantity_in(name).has_value();
                                 }) > std::ssize(labels.classes);
}

Regressor finetune_regressor(const Model& model, const Rows& rows, std::span<const double> values,
                             const FinetuneOptions& options, const Context& context) {
  const ThreadLimit limit(context.threads);
  validate(options);
  if (options.method == FinetuneMethod::paper)
    throw InputError("the paper's fine-tuning is for classes. Leave the method out.");
  if (values.size() != rows.count())
    throw InputError(
        fmt::format("there are {} values for {} rows. Give one for each row.", values.size(), rows.count()));
  std::vector<std::size_t> labelled;
  std::vector<double> known;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(values[i]) > 1e30)
      throw InputError(
          fmt::format("row {} has the value {}, which is too large to predict.", i + 1, values[i]));
    if (!std::isnan(values[i])) known.push_back(values[labelled.emplace_back(i)]);
  }
  if (known.size() < 2)
    throw InputError(fmt::format("{} has a value to predict for {}. Give more.", rows.name(),
                                 counted(known.size(), "sample")));

  Ensemble ensemble{.origin = origin_for(known)};
  Matrix labels(known.size(), 1);
  std::ranges::transform(known, labels.data(),
                         [&](double x) { return static_cast<float>(x - ensemble.origin); });
  ensemble.label = fit_marginal({labels.values().begin(), labels.values().end()},
                                std::clamp<std::size_t>(known.size() / 8, 8, 64));
  FinetuneRun run = finetuning::ensemble_run(options, finetuning::encoding_layers(model), known.size());
  finetuning::fit_ensemble(ensemble, run, model, rows.select(labelled), labels, options, context);
  return {model, std::make_shared<Ensemble>(std::move(ensemble)), run};
}

BasicMatrix<double> predict(const Regressor& regressor, const Rows& rows, double coverage,
                            const Context& context) {
  if (!(coverage > 0 && coverage < 1))
    throw InputError(fmt::format("an interval's coverage is {}. Give a share between 0 and 1.", coverage));
  const Ensemble& ensemble = *regressor.ensemble;
  const Warp& warp = ensemble.label.warp;
  const double margin = margin_at(ensemble, coverage);
  const double least =
      ensemble.origin + ensemble.label.range().low >= 0 ? 0 : -HUGE_VAL;  // An amount stays one.
  BasicMatrix<double> results(rows.count(), 3);
  finetuning::for_each_prediction(
      ensemble, regressor.model, rows, context, [&](std::size_t i, const Distribution& label) {
        const auto end = [&](double sign) {
          const double quantile = label.quantile((1 + sign * coverage) / 2);
          return margin == 0 ? quantile : warp.inverse(warp(static_cast<float>(quantile)) + sign * margin);
        };
        results(i, 0) = ensemble.origin + label.mean();
        results(i, 1) = std::min(std::max(ensemble.origin + end(-1), least), results(i, 0));
        results(i, 2) = std::max(ensemble.origin + end(1), results(i, 0));
      });
  return results;
}

}  // namespace cda
