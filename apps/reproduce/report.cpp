#include <algorithm>
#include <cmath>

#include "cda/features.h"
#include "cda/report.h"
#include "report/chart.h"
#include "report/filter_measures.h"
#include "report/page.h"
#include "report/sections.h"
#include "reproduce/reproduce.h"

namespace cda {
namespace {

std::string figure_text(std::optional<double> value, const char* pattern = "{:.2f}") {
  return value && std::isfinite(*value) ? fmt::format(fmt::runtime(pattern), *value) : "–";
}

LineChart mean_curves(const CurveSet& set) {
  LineChart chart{.x_label = "Epoch", .y_label = "Probe's error (%)"};
  for (const CurveSet::Curve& curve : set.curves) {
    LineChart::Series& series = chart.series.emplace_back(LineChart::Series{curve.name});
    std::size_t stage = 1;
    for (const TrialResult::Point& point : curve.points) {
      // A stage's last epoch is always validated, so the next stage starts from that point.
      if (std::exchange(stage, point.stage) != point.stage && !series.points.empty())
        chart.marks.push_back(
            {series.points.back().x, fmt::format("stage {}", stage), chart.series.size() - 1});
      series.points.push_back({static_cast<double>(point.epoch), 100 * point.score});
    }
    if (!series.points.empty()) series.star = std::ranges::min(series.points, {}, &LineChart::Point::y);
  }
  return chart;
}

Html mean_curves_section(const std::vector<CurveSet>& sets) {
  Html figures;
  for (const CurveSet& set : sets) figures += figure(set.name, "the mean over seeds", draw(mean_curves(set)));
  return section("Validation curves",
                 "A star is a curve's lowest point, and a dashed line the start of a stage.", figures);
}

Html filters_of(const std::vector<Reproduction::NamedModel>& models, const Context& context) {
  std::vector<std::vector<BlockStatistics>> blocks;
  blocks.reserve(models.size());  // The reported refer to them.
  std::vector<ReportedModel> reported;
  for (const auto& [name, model] : models) {
    blocks.push_back(measure_filters(model, model.schema.image));
    reported.push_back({name, model, blocks.back(), model.schema.image, filters(model, context)});
  }
  return filters_section(reported);
}

Html choices_figure(const std::vector<Quantity>& quantities) {
  std::vector<Fact> choices;
  for (const Quantity& quantity : quantities) {
    if (!quantity.detail.empty()) choices.push_back({quantity.name, "", quantity.detail});
  }
  return choices.empty() ? Html{} : figure("What validation chose", "", table(choices));
}

}  // namespace

TextTable quantities_table(const Reproduction& reproduction) {
  TextTable rows{{"Quantity", "Unit", "Paper", "Ours"}};
  for (const Quantity& quantity : reproduction.quantities) {
    const std::optional<double> spread = quantity.deviation();
    rows.push_back({quantity.name, quantity.unit, figure_text(quantity.paper),
                    figure_text(quantity.mean()) + (spread ? " ± " + figure_text(spread) : "")});
  }
  return rows;
}

TextTable findings_table(const Reproduction& reproduction) {
  TextTable rows{{"Claim", "Margin", "p", "Verdict"}};
  for (const Finding& finding : reproduction.findings) {
    rows.push_back({finding.claim,
                    fmt::format("{} {}", figure_text(finding.margin, "{:+.2f}"),
                                finding.unit == "%" ? "points" : finding.unit),
                    figure_text(finding.p_value, "{:.3f}"), std::string(to_string(finding.verdict))});
  }
  return rows;
}

std::string reproduction_report_html(const Reproduction& reproduction, const Context& context) {
  Html body =
      section("Verdicts",
              "A positive margin favours the claim. It is within noise unless Student's t-test over the "
              "seeds gives p below 0.05.",
              figure("The paper's claims", "", comparison_table(findings_table(reproduction))));
  Html figures = figure("The paper's figures and ours", "the mean ± the standard deviation over seeds",
                        comparison_table(quantities_table(reproduction)));
  figures += choices_figure(reproduction.quantities);
  body += section("Figures", "In the paper, at full scale: " + reproduction.in_the_paper, figures);
  if (!reproduction.curve_sets.empty()) body += mean_curves_section(reproduction.curve_sets);
  if (reproduction.concatenation)
    body += concatenation_section(*reproduction.concatenation, "Errors are on test rows.");
  if (!reproduction.models.empty()) body += filters_of(reproduction.models, context);
  return page(reproduction.experiment.title, reproduction.setting + ".", body).markup;
}

}  // namespace cda
