#include "cda/report.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

#include "cda/features.h"
#include "report/chart.h"
#include "report/page.h"
#include "report/summary.h"
#include "report/view.h"

namespace cda {
namespace {

/// An array of short or long series also has two dimensions, but makes no picture.
bool is_picture(const std::optional<ImageShape>& shape) {
  constexpr std::size_t max_aspect = 4;
  return shape && shape->height <= max_aspect * shape->width && shape->width <= max_aspect * shape->height;
}

std::string layer_name(const Model& model, std::size_t index, std::string_view when_single) {
  return model.layers.size() == 1 ? std::string(when_single) : fmt::format("Layer {}", index + 1);
}

Html filters_section(const Config& config, const Matrix& all_filters, const View& view) {
  Html figures;
  std::size_t first_unit = 0;
  for (std::size_t block = 0; block < config.units.size(); ++block) {
    const std::size_t units = config.units[block];
    Matrix shown(std::min(units, view.max_filters()), all_filters.cols());
    std::copy_n(all_filters.data() + first_unit * shown.cols(), shown.values().size(), shown.data());
    first_unit += units;

    const std::string name = fmt::format("Block {}", block + 1);
    const std::string part = shown.rows() < units ? fmt::format("the first {} of ", shown.rows()) : "";
    figures +=
        figure(name, fmt::format("noise {:g} · {}{}", config.noise[block], part, counted(units, "unit")),
               view.draw_filters(shown, name + "'s filters"));
  }
  return section("Filters", "Each block of units learns from its own level of noise. " + view.filter_key(),
                 figures);
}

LineChart loss_chart(const std::vector<Epoch>& history) {
  LineChart chart{.x_label = "Epoch", .y_label = "Loss", .series = {{"Training"}}};
  for (std::size_t i = 0; i < history.size(); ++i) {
    const auto epoch = static_cast<double>(i + 1);
    chart.series[0].points.push_back({epoch, history[i].loss});
    if (i > 0 && history[i].stage != history[i - 1].stage) {
      chart.marks.push_back({epoch - 0.5, fmt::format("stage {}", history[i].stage)});
    }
  }
  return chart;
}

Html loss_section(const Model& model) {
  Html figures;
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    const std::vector<Epoch>& history = model.layers[i].history;
    if (history.empty()) continue;
    const std::string detail =
        fmt::format("{:.5g} after {}", history.back().loss, counted(history.size(), "epoch"));
    figures += figure(layer_name(model, i, "Training loss"), detail, draw(loss_chart(history)));
  }
  return section(
      "Loss",
      figures.markup.empty()
          ? "The model has had no epochs of training, so its weights are the initial ones."
          : "The mean over each epoch. A new stage changes the noise, so compare only within a stage.",
      figures);
}

/// √(mean (a − b)²)
double root_mean_square_error(const Matrix& a, const Matrix& b) {
  const auto square = [](double x, double y) { return (x - y) * (x - y); };
  const double sum =
      std::transform_reduce(a.values().begin(), a.values().end(), b.data(), 0.0, std::plus{}, square);
  return std::sqrt(sum / static_cast<double>(a.values().size()));
}

Html samples_section(const Model& model, const std::optional<Rows>& source, const View& view,
                     const Context& context) {
  if (!source) {
    return section("Samples", "This model keeps no example rows. Give the report some, with --data.", {});
  }
  std::vector<std::size_t> first_rows(std::min(source->count(), view.max_samples()));
  std::iota(first_rows.begin(), first_rows.end(), std::size_t{0});
  const Rows rows = source->select(first_rows);
  const Matrix clean = rows.to_matrix();
  const auto version = [&](std::string_view name, const Matrix& values) {
    const std::string error = fmt::format("error {:.3g}", root_mean_square_error(values, clean));
    return strip(name, &values == &clean ? "" : error, view.draw_samples(values, clean, name));
  };

  Html strips = version("Reconstructed", reconstruct(model, rows, context));
  Html figures = figure("No noise", "", html("{}{}", version("Clean", clean), strips));
  const std::vector<double>& noise = model.layers.front().config.noise;
  for (const double level : std::set(noise.begin(), noise.end())) {
    if (level == 0) continue;
    const Matrix corrupted = corrupt(model, rows, level, 0, context);
    strips = version("Corrupted", corrupted);
    strips += version("Reconstructed", reconstruct(model, Rows(corrupted), context));
    figures += figure(fmt::format("Noise {:g}", level), "", strips);
  }
  const bool is_projected = !model.layers.front().preparation.basis.empty();
  return section(
      "Samples",
      fmt::format(
          "{} of {}, at each of the model's noise levels. {}The error is the root mean square difference "
          "from the clean rows, in the data's units. {}",
          counted(rows.count(), "row"), rows.name(),
          is_projected ? "Noise falls on the principal components, which leave out the finest detail. " : "",
          view.sample_key()),
      figures);
}

Html options_section(const Model& model) {
  Html figures;
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    figures +=
        figure(layer_name(model, i, "Training options"), "", table(option_values(model.layers[i].config)));
  }
  return section("Options", "All that decided the model, including what the preset filled in.", figures);
}

}  // namespace

std::string report_html(const Model& model, const ReportOptions& options, const Context& context) {
  std::optional<Rows> samples = options.samples;
  if (!samples && !model.examples.empty()) samples.emplace(model.examples, "the training data");
  // Samples can lend their shape to a model that was trained on flat rows.
  const bool samples_fit = samples && samples->width() == model.input_width();
  const std::optional<ImageShape> shape = !model.image && samples_fit ? samples->image() : model.image;
  const Matrix all_filters = filters(model, context);
  const auto view = is_picture(shape) ? image_view(*shape) : column_view(model, all_filters);

  Html body = tiles(overview(model));
  body += filters_section(model.layers.front().config, all_filters, *view);
  body += loss_section(model);
  body += samples_section(model, samples, *view, context);
  body += options_section(model);
  return page(options.title, "What the model learnt, how training went, and how well it removes noise.", body)
      .markup;
}

}  // namespace cda
