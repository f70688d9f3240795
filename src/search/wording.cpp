#include "search/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/option_table.h"

namespace cda {

std::string score_text(double score, bool by_probe) {
  return by_probe ? fmt::format("{:.2f}%", 100 * score) : fmt::format("{:#.4g}", score);
}

std::string outcome_text(const Trial& trial, bool by_probe) {
  if (trial.result.status == TrialResult::Status::finished) return score_text(trial.result.score, by_probe);
  return trial.result.status == TrialResult::Status::diverged ? "diverged" : "out of time";
}

std::string effort_text(double effort) {
  return effort == 1 ? "full effort" : fmt::format("1/{:.0f} effort", 1 / effort);
}

std::string description(const Config& config) {
  return fmt::format("{} noise {}, units {}, epochs {}, rate {:g}, batch {}{}", name_of(config.corruption),
                     fmt::join(config.noise, ","), fmt::join(config.units, ","),
                     fmt::join(config.epochs, ","), config.learning_rate, config.batch_size,
                     config.components > 0 ? fmt::format(", {} components", config.components) : "");
}

std::string description(const Trial& trial) {
  const std::string origin =
      trial.change.empty() ? trial.step : fmt::format("trial {} with {}", trial.parent, trial.change);
  return fmt::format("{}, {}: {}", origin, effort_text(trial.effort), description(trial.config));
}

std::string describe(const SearchResult& result) {
  const auto line = [&](std::string_view name, const Trial& trial) {
    return fmt::format("  {:<10}{}  {}\n", name, score_text(trial.result.score, result.by_probe),
                       description(trial.config));
  };
  return fmt::format("{} on validation rows, at {}:\n{}{}",
                     result.by_probe ? "The probe's error" : "The denoising error",
                     effort_text(result.best.effort), line("best", result.best),
                     result.defaults ? line("defaults", *result.defaults) : "");
}

}  // namespace cda
