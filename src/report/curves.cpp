#include "report/curves.h"

#include <algorithm>

#include "cda/report.h"
#include "cda/text.h"
#include "report/page.h"
#include "report/sections.h"

namespace cda {
namespace {

using Measure = std::optional<double> (*)(const Epoch&);

std::optional<double> training_loss(const Epoch& epoch) {
  return epoch.loss;
}
std::optional<double> validation_loss(const Epoch& epoch) {
  return epoch.validation_loss;
}
std::optional<double> validation_percent(const Epoch& epoch) {
  return epoch.validation_error ? std::optional(100 * *epoch.validation_error) : std::nullopt;
}

LineChart::Series series_of(const std::string& name, const Autoencoder& layer, Measure measure) {
  LineChart::Series series{name};
  const std::optional<std::size_t> kept = measure == training_loss ? std::nullopt : kept_epoch(layer);
  for (std::size_t i = 0; i < layer.history.epochs.size(); ++i) {
    const std::optional<double> value = measure(layer.history.epochs[i]);
    if (!value) continue;
    series.points.push_back({static_cast<double>(i + 1), *value});
    if (i == kept) series.star = series.points.back();
  }
  return series;
}

/// Makes one mark, of no series, out of those that several runs have at one place.
std::vector<LineChart::Mark> merged_marks(std::vector<LineChart::Mark> marks) {
  std::ranges::stable_sort(marks, {}, &LineChart::Mark::x);
  std::vector<LineChart::Mark> result;
  for (const LineChart::Mark& mark : marks) {
    if (result.empty() || result.back().x != mark.x) {
      result.push_back(mark);
      continue;
    }
    result.back().series.reset();
    if (result.back().label != mark.label) result.back().label.clear();
  }
  return result;
}

/// Every model has a series, if only an empty one, so that it keeps its colour from chart to chart.
LineChart chart_of(ReportedModels reported, std::size_t layer, Measure measure, const std::string& y_label) {
  LineChart chart{.x_label = "Epoch", .y_label = y_label};
  chart.series.resize(reported.size());
  for (std::size_t m = 0; m < reported.size(); ++m) {
    if (layer >= reported[m].model.layers.size()) continue;
    const Autoencoder& run = reported[m].model.layers[layer];
    chart.series[m] = series_of(reported[m].name, run, measure);
    if (chart.series[m].points.empty()) continue;
    for (LineChart::Mark& mark : stage_marks(run)) {
      if (reported.size() > 1) mark.series = m;
      chart.marks.push_back(mark);
    }
  }
  chart.marks = merged_marks(std::move(chart.marks));
  return chart;
}

/// A figure for each layer that has the measure. Where each run ended is in its caption or its legend.
Html curve_figures(ReportedModels reported, const std::string& name, Measure measure) {
  const bool is_percent = measure == validation_percent;
  Html figures;
  for (std::size_t layer = 0; layer < most_layers(reported); ++layer) {
    LineChart chart = chart_of(reported, layer, measure, is_percent ? "Probe's error (%)" : "Loss");
    std::string outcome;
    for (LineChart::Series& series : chart.series) {
      if (series.points.empty()) continue;
      const auto [epoch, value] = series.star.value_or(series.points.back());
      outcome = fmt::format(fmt::runtime(is_percent ? "{:.2f}% after {}" : "{:.5g} after {}"), value,
                            counted(static_cast<std::size_t>(epoch), "epoch"));
      series.name += ": " + outcome;
    }
    if (outcome.empty()) continue;
    figures += figure(in_layer(name, layer, reported), reported.size() == 1 ? outcome : "", draw(chart));
  }
  return figures;
}

}  // namespace

std::optional<std::size_t> kept_epoch(const Autoencoder& layer) {
  const std::vector<Epoch>& history = layer.history.epochs;
  if (history.empty()) return std::nullopt;
  if (layer.history.kept_epochs.empty()) return history.size() - 1;
  std::size_t stage = layer.history.kept_epochs.size();
  while (stage > 0 && layer.history.kept_epochs[stage - 1] == 0) --stage;
  // A model that was trained further has earlier runs in its history, so look from the end.
  std::size_t end = history.size();
  while (end > 0 && history[end - 1].stage != stage) --end;
  if (end == 0) return std::nullopt;
  std::size_t start = end;
  const std::size_t earliest = end > layer.history.earlier_epochs ? layer.history.earlier_epochs : 0;
  while (start > earliest && history[start - 1].stage == stage &&
         end - start < layer.config.epochs[stage - 1])
    --start;
  return start + layer.history.kept_epochs[stage - 1] - 1;
}

std::vector<LineChart::Mark> stage_marks(const Autoencoder& layer) {
  const Config& config = layer.config;
  const std::size_t blocks = config.units.size();
  const std::size_t turn = config.schedule == Schedule::alternating && blocks > 1 ? config.switch_every : 0;
  std::vector<LineChart::Mark> marks;
  for (std::size_t i = 1; i < layer.history.epochs.size(); ++i) {
    const double between = static_cast<double>(i) + 0.5;
    if (layer.history.epochs[i].stage != layer.history.epochs[i - 1].stage) {
      marks.push_back({between, fmt::format("stage {}", layer.history.epochs[i].stage)});
    } else if (turn > 1 && i % turn == 0) {  // A mark at every epoch would say nothing.
      marks.push_back({between, fmt::format("block {}", i / turn % blocks + 1)});
    }
  }
  return marks;
}

Html validation_section(ReportedModels reported) {
  Html figures = curve_figures(reported, "Validation error", validation_percent);
  figures += curve_figures(reported, "Validation loss", validation_loss);
  if (figures.markup.empty()) return {};
  return section(
      "Validation",
      fmt::format("On rows that training did not see. A star is the state that was kept, and a dashed line "
                  "the start of a stage or of a block's turn.{}",
                  reported.size() > 1 ? " Losses compare only between runs with the same noise." : ""),
      figures);
}

Html loss_section(ReportedModels reported) {
  const Html figures = curve_figures(reported, "Training loss", training_loss);
  return section(
      "Loss",
      figures.markup.empty()
          ? "There have been no epochs of training, so the weights are the initial ones."
          : "The mean over each epoch. A new stage changes the noise, so compare only within a stage.",
      figures);
}

}  // namespace cda
