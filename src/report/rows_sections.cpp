#include <numeric>

#include "cda/features.h"
#include "cda/text.h"
#include "core/random.h"
#include "core/threads.h"
#include "modality/dense/fit.h"
#include "report/chart.h"
#include "report/page.h"
#include "report/sections.h"
#include "tasks/column_quality.h"
#include "tasks/score/scorer.h"

namespace cda {
namespace {

constexpr std::size_t most_rows = 2000;
constexpr std::size_t most_cells = 20'000'000;
constexpr std::size_t most_columns = 60;
constexpr std::size_t most_classes = 36;

Dataset sample_for(const Model& model, const Dataset& data) {
  std::vector<std::size_t> chosen = Key(0, Purpose::split).permutation(data.rows.count());
  chosen.resize(std::min({chosen.size(), most_rows, most_cells / model.input_width() + 1}));
  return data.select(chosen);
}

Html columns_section(const Model& model, const Rows& rows, const Context& context) {
  const auto qualities = column_quality(model, rows, context);
  std::vector<std::size_t> order(qualities.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t j) { return qualities[j]; });
  order.resize(std::min(order.size(), most_columns));
  Html lines;
  for (const std::size_t j : order) {
    lines += html(R"(<tr><td>{}</td><td>{}</td><td><meter value="{:.3f}"></meter></td></tr>)",
                  column_name(model, j), qualities[j] ? fmt::format("{:.2f}", *qualities[j]) : "constant",
                  qualities[j].value_or(0));
  }
  return section(
      "Columns",
      fmt::format(
          "How well each column is rebuilt while it is hidden, on {} of {}. 1 is exact, and 0 is no better "
          "than its mean or its commonest category. Rows that the model learnt from flatter it.{}",
          counted(rows.count(), "row"), rows.name(),
          qualities.size() > most_columns
              ? fmt::format(" These are the best {} of {}.", most_columns, qualities.size())
              : ""),
      figure("Quality", "", html(R"(<table class="comparison">{}</table>)", lines)));
}

/// The figures that `cda impute` ends with.
Html fills_section(const Model& model) {
  const std::vector<ColumnFit>& fits = model.column_fits;
  const auto gain = [&](std::size_t j) {
    return fits[j].baseline > 0 ? 1 - fits[j].error / fits[j].baseline : 0;
  };
  std::vector<std::size_t> order(fits.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), gain);
  order.resize(std::min(order.size(), most_columns));
  Html lines = html(
      "<tr><th>column</th><th>cells</th><th>error of fills</th><th>of the mean or "
      "mode</th><th>gain</th></tr>");
  for (const std::size_t j : order) {
    lines += html(
        R"(<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td><meter value="{:.3f}"></meter></td></tr>)",
        column_name(model, j), with_commas(fits[j].cells), error_text(model, j, fits[j].error),
        error_text(model, j, fits[j].baseline), gain(j));
  }
  return section(
      "Columns",
      fmt::format("How well each column is filled from the others, in rows that the filling member never "
                  "learnt from: the root mean square error, or the share of wrong categories.{}",
                  fits.size() > most_columns
                      ? fmt::format(" These are the best {} of {}.", most_columns, fits.size())
                      : ""),
      figure("Quality", "", html(R"(<table class="comparison">{}</table>)", lines)));
}

Html map_figure(const Matrix& map, std::string_view name, const std::optional<Labels>& labels) {
  const bool by_class = labels && labels->classes.size() <= most_classes;
  LineChart chart{.x_label = "first component", .y_label = "second component", .is_scatter = true};
  for (std::size_t c = 0; by_class && c < labels->classes.size(); ++c)
    chart.series.push_back({labels->classes[c]});
  chart.series.push_back({"no label"});
  for (std::size_t i = 0; i < map.rows(); ++i) {
    const bool has_class = by_class && labels->codes[i] != Labels::missing;
    (has_class ? chart.series[labels->codes[i]] : chart.series.back())
        .points.push_back({map(i, 0), map.row(i).back()});
  }
  return figure(name, counted(map.rows(), "row"), draw(chart));
}

Html map_section(const Model& model, const Dataset& data, const Context& context) {
  const ThreadLimit limit(context.threads);
  const Rows features(encode(model, data.rows, context));
  const Transforms projection =
      fit_scaling(features, {.components = std::min<std::size_t>(2, features.width())}, context);
  const Matrix map = transformed(projection, features, 0, features.count()).values;
  Html figures = map_figure(map, "Features", data.labels);
  if (const CellNotes* cells = data.rows.cells(); cells != nullptr && !cells->batch_key.empty()) {
    std::vector<std::size_t> rows(map.rows());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = data.rows.source_row(i);
    figures += map_figure(map, "By " + cells->batch_key, cells->batches.select(rows));
  }
  return section(
      "Map",
      "Each dot is a row, along the two principal components of its features. Training never saw a label.",
      figures);
}

}  // namespace

Html rows_sections(const Model& model, const std::optional<Dataset>& data, const Context& context) {
  const Html fills = model.column_fits.empty() ? Html{} : fills_section(model);
  if (!data) {
    return html("{}{}", fills,
                section("Rows",
                        "This model keeps no rows. To see the oddest rows and a map, give the report --data, "
                        "or X in Python.",
                        {}));
  }
  const Dataset sample = sample_for(model, *data);
  return html("{}{}{}", model.column_fits.empty() ? columns_section(model, sample.rows, context) : fills,
              scores_section(model, *data, context), map_section(model, sample, context));
}

}  // namespace cda
