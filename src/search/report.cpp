#include <algorithm>
#include <map>

#include "cda/report.h"
#include "cda/search.h"
#include "cda/text.h"
#include "report/chart.h"
#include "report/page.h"
#include "report/style.h"
#include "search/plan.h"
#include "search/wording.h"

namespace cda {
namespace {

std::vector<Fact> outcome(const SearchResult& result) {
  const auto fact = [&](std::string name, const Trial& trial) {
    return Fact{std::move(name), score_text(trial.result.score, result.by_probe),
                fmt::format("trial {}, {}", trial.number, effort_text(trial.effort))};
  };
  std::vector<Fact> facts{fact("Best", result.best)};
  if (result.defaults) facts.push_back(fact("Defaults", *result.defaults));
  const auto finished = ranked(result.trials).size();
  facts.push_back({"Trials", with_commas(result.trials.size()), with_commas(finished) + " finished"});
  facts.push_back({"Seconds", fmt::format("{:.0f}", result.seconds),
                   result.retrained ? "with retraining" : "without retraining"});
  return facts;
}

/// As many as have colours of their own, with the defaults among them.
std::vector<const Trial*> leading_trials(const SearchResult& result) {
  std::vector<const Trial*> leading = ranked(result.trials);
  std::erase_if(leading, [&](const Trial* trial) { return trial->effort != result.best.effort; });
  leading.resize(std::min<std::size_t>(leading.size(), series_colours));
  if (result.defaults &&
      std::ranges::find(leading, result.defaults->number, &Trial::number) == leading.end()) {
    leading.back() = &*result.defaults;
  }
  return leading;
}

LineChart curves(const SearchResult& result) {
  LineChart chart{.x_label = "Epoch", .y_label = result.by_probe ? "Probe's error (%)" : "Denoising error"};
  std::map<double, std::string> marks;  // Where trials disagree, the better one names the mark.
  for (const Trial* trial : leading_trials(result)) {
    LineChart::Series& series = chart.series.emplace_back();
    series.name = fmt::format("trial {}{}", trial->number, trial->step == "defaults" ? " (defaults)" : "");
    std::size_t stage = 0;
    for (const TrialResult::Point& point : trial->result.curve) {
      // A stage's last epoch is always validated, so the next stage starts from that point.
      if (stage > 0 && point.stage != stage)
        marks.emplace(series.points.back().x, fmt::format("stage {}", point.stage));
      stage = point.stage;
      series.points.push_back({static_cast<double>(point.epoch), (result.by_probe ? 100 : 1) * point.score});
    }
  }
  for (const auto& [epoch, label] : marks) chart.marks.push_back({epoch, label});
  return chart;
}

Html curves_section(const SearchResult& result) {
  const bool is_quick = result.by_probe && result.best.result.kept_epochs.empty();
  return section(
      "Validation curves",
      fmt::format("A dashed line marks where a stage of one of the trials begins.{}",
                  is_quick ? " On large sets, a curve's probe is fitted to fewer rows than the final "
                             "score's, so its errors are higher."
                           : ""),
      figure("The leading trials", effort_text(result.best.effort), draw(curves(result))));
}

Html trials_section(const SearchResult& result) {
  std::vector<const Trial*> order = ranked(result.trials);
  for (const Trial& trial : result.trials) {
    if (trial.result.status != TrialResult::Status::finished) order.push_back(&trial);
  }
  std::map<double, std::vector<Fact>, std::greater<>> by_effort;
  for (const Trial* trial : order) {
    by_effort[trial->effort].push_back(
        {fmt::format("trial {}", trial->number), outcome_text(*trial, result.by_probe), description(*trial)});
  }
  Html figures;
  for (const auto& [effort, facts] : by_effort) {
    figures += figure("At " + effort_text(effort), counted(facts.size(), "trial"), table(facts));
  }
  return section("Trials",
                 "Best first. Effort is the share of its epochs that a trial was trained for; compare only "
                 "within a table.",
                 figures);
}

}  // namespace

std::string search_report_html(const SearchResult& result) {
  Html body = tiles(outcome(result));
  body += curves_section(result);
  body += trials_section(result);
  body += section("The best model",
                  result.retrained ? "Trained again on the training and validation rows together."
                                   : "The best trial's own model, which has not seen the validation rows.",
                  figure("Training options", "", table(option_values(result.model.layers.front().config))));
  return page("Search for options",
              result.by_probe
                  ? "Scores are the linear probe's error on validation rows."
                  : "Scores are the squared error in restoring validation rows with a fifth of their cells "
                    "swapped. Guessing each column's mean scores 1.",
              body)
      .markup;
}

}  // namespace cda
