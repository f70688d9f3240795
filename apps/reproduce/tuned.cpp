// Options are chosen with the first seed. The winners are then trained on all rows with every seed.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "model/config.h"
#include "reproduce/experiments.h"
#include "reproduce/findings.h"
#include "search/plan.h"
#include "search/wording.h"

namespace cda {
namespace {

/// Their pairs are as many as the single levels.
constexpr std::size_t paired_levels = 4;

/// Of a plain and a composite autoencoder.
template <class T>
struct Both {
  T plain;
  T composite;
};
using PaperErrors = Both<std::optional<double>>;

Config with_kept_epochs(Lab& lab, Config config) {
  const std::vector<std::size_t>& kept = lab.validated(config).kept_epochs;
  if (!kept.empty()) config.epochs = kept;
  return config;
}

/// The staged search of section 4.1.
Both<Config> search_as_in_the_paper(Lab& lab, std::size_t units) {
  const SearchSetup setup = lab.search_setup(units);
  std::vector<Trial> trials;
  const auto next_round = [&] { return plan_round(setup, trials, std::numeric_limits<double>::infinity()); };
  for (std::vector<Trial> round = next_round(); !round.empty(); round = next_round()) {
    for (Trial& trial : round) {
      trial.result = {TrialResult::Status::finished, lab.validated(trial.config).validation_error};
      trials.push_back(std::move(trial));
    }
  }
  const std::vector<const Trial*> order = ranked(trials);
  const auto best = [&](bool is_plain) {
    const auto is_of_kind = [&](const Trial* trial) { return (trial->config.noise.size() == 1) == is_plain; };
    return with_kept_epochs(lab, (*std::ranges::find_if(order, is_of_kind))->config);
  };
  return {best(true), best(false)};
}

Quantity tested(Lab& lab, std::string name, const Parts& parts, std::optional<double> paper = {}) {
  std::vector<std::string> details;
  for (const Config& part : parts) details.push_back(description(part));
  const auto error = [&](std::uint64_t seed) {
    Parts reseeded;
    for (const Config& part : parts) reseeded.push_back(seeded(part, seed + partner_seed * reseeded.size()));
    return 100 * lab.test_error(reseeded);
  };
  return {std::move(name), "%", over_seeds(lab.seeds(), error), paper,
          fmt::format("{}", fmt::join(details, " beside "))};
}

Quantity finetuned(Lab& lab, std::string name, const Config& config, std::optional<double> paper) {
  const auto& rates = lab.protocol().finetune_rates;
  const auto validation_error = [&](std::optional<double> rate) {
    return lab.finetuned_validation_error(config, rate);
  };
  const std::optional<double> rate =
      rates.size() == 1 ? rates[0] : std::ranges::min(rates, {}, validation_error);
  const auto error = [&](std::uint64_t seed) {
    return 100 * lab.finetuned_test_error(seeded(config, seed), rate);
  };
  return {std::move(name), "%", over_seeds(lab.seeds(), error), paper,
          rate ? fmt::format("rate {:g}", *rate) : ""};
}

Quantity lead(std::string name, const Both<Quantity>& errors) {
  Quantity lead{std::move(name), "%", errors.plain.values};
  std::ranges::transform(lead.values, errors.composite.values, lead.values.begin(), std::minus());
  if (errors.plain.paper && errors.composite.paper)
    lead.paper = *errors.plain.paper - *errors.composite.paper;
  return lead;
}

/// A row of Table 1.
Both<Quantity> compare_winners(Lab& lab, const Both<Config>& winners, const PaperErrors& paper,
                               Reproduction& result) {
  const std::string size = fmt::format("{} units", total_units(winners.plain));
  const Both<Quantity> errors{tested(lab, "Plain, " + size, {winners.plain}, paper.plain),
                              tested(lab, "Composite, " + size, {winners.composite}, paper.composite)};
  result.quantities.insert(result.quantities.end(), {errors.plain, errors.composite});
  result.findings.push_back(is_lower("Composite beats plain at " + size, errors.composite, errors.plain));
  return errors;
}

void compare_finetuned(Lab& lab, const Both<Config>& winners, const Both<Quantity>& before,
                       const PaperErrors& paper, Reproduction& result) {
  const Both<Quantity> after{finetuned(lab, "Plain, fine-tuned", winners.plain, paper.plain),
                             finetuned(lab, "Composite, fine-tuned", winners.composite, paper.composite)};
  const Quantity lead_before = lead("The composite's lead before fine-tuning", before);
  const Quantity lead_after = lead("The composite's lead after fine-tuning", after);
  result.quantities.insert(result.quantities.end(), {after.plain, after.composite, lead_before, lead_after});
  Finding& narrows =
      result.findings.emplace_back(is_lower("Fine-tuning narrows the lead", lead_after, lead_before));
  // A lead has to be there before it can narrow.
  if (is_lower("", before.composite, before.plain).verdict != Verdict::held)
    narrows.verdict = Verdict::untested;
}

void add_raw_pixels(Lab& lab, double paper, Reproduction& result) {
  result.quantities.push_back({"Raw pixels", "%", {100 * lab.raw_test_error()}, paper});
}

/// One level for as many steps as two stages. At a constant rate it is those stages, and shares the first.
Config long_plain(const Lab& lab, std::size_t units, double level) {
  Config config = lab.config(units, {level, level}, Schedule::scheduled);
  if (config.rate_schedule == RateSchedule::constant) return config;
  Config single = lab.config(units, {level});
  single.epochs = {config.epochs[0] + config.epochs[1]};
  return single;
}

Config at_rate(Config config, double rate) {
  config.learning_rate = rate;
  return config;
}

/// The candidate that validates best, with the epochs that early stopping keeps.
Parts winner_of(Lab& lab, const std::vector<Parts>& candidates) {
  Parts best = std::ranges::min(candidates, {}, [&](const Parts& parts) {
    return (parts.size() == 1 ? lab.validated(parts[0]) : lab.probed(parts)).validation_error;
  });
  for (Config& part : best) part = with_kept_epochs(lab, part);
  return best;
}

}  // namespace

void run_table1(Lab& lab, Reproduction& result) {
  result.in_the_paper =
      "At 2000 units, the best plain model has noise 0.2, and the best composite 0.3, 0.2 and 0.1 on 500, "
      "500 and "
      "1000 units. At 4000, they have 0.1, and 0.3 and 0.05 on 1000 and 3000 units.";
  add_raw_pixels(lab, 59.4, result);
  compare_winners(lab, search_as_in_the_paper(lab, lab.protocol().units), {40.71, 38.86}, result);
  compare_winners(lab, search_as_in_the_paper(lab, lab.protocol().more_units), {38.35, 37.53}, result);
}

void run_table3(Lab& lab, Reproduction& result) {
  result.in_the_paper = "Table 1's winners at 4000 units are fine-tuned, and end much closer together.";
  const Both<Config> winners = search_as_in_the_paper(lab, lab.protocol().more_units);
  compare_finetuned(lab, winners, compare_winners(lab, winners, {38.35, 37.53}, result), {35.30, 35.06},
                    result);
}

void run_norb(Lab& lab, Reproduction& result) {
  result.in_the_paper =
      "At 1000 units, the best composite has noise 0.4, 0.3, 0.2 and 0.1 on 250 units each.";
  add_raw_pixels(lab, 42.32, result);
  compare_winners(lab, search_as_in_the_paper(lab, lab.protocol().units), {18.75, 17.03}, result);
}

void run_rivals(Lab& lab, Reproduction& result) {
  result.in_the_paper =
      "The composite leads all three, but its search is larger and its training longer, and the figure for "
      "scheduled noise is from another paper.";
  const std::size_t units = lab.protocol().units;
  const SearchGrid grid = lab.search_setup(units).grid;

  // Each level gets the rate that suits it, and every family takes that of its first level.
  std::vector<Config> singles;
  for (const double level : grid.levels) {
    const Config plain = long_plain(lab, units, level);
    const auto error = [&](double rate) { return lab.validated(at_rate(plain, rate)).validation_error; };
    singles.push_back(at_rate(plain, std::ranges::min(grid.rates, {}, error)));
  }
  std::ranges::stable_sort(singles, {},
                           [&](const Config& config) { return lab.validated(config).validation_error; });
  const Config plain = with_kept_epochs(lab, singles.front());
  singles.resize(paired_levels);
  std::ranges::sort(singles, std::greater(), &Config::noise);

  const auto half_of = [&](const Config& single, std::uint64_t seed) {
    return seeded(at_rate(long_plain(lab, units / 2, single.noise[0]), single.learning_rate), seed);
  };
  std::vector<Parts> composites;
  std::vector<Parts> scheduled;
  std::vector<Parts> concatenations;
  for (auto high = singles.begin(); high != singles.end(); ++high) {
    for (auto low = high + 1; low != singles.end(); ++low) {
      const NoiseLevels pair{high->noise[0], low->noise[0]};
      composites.push_back({at_rate(lab.config(units, pair), high->learning_rate)});
      scheduled.push_back({at_rate(lab.config(units, pair, Schedule::scheduled), high->learning_rate)});
      concatenations.push_back({half_of(*high, 0), half_of(*low, 1)});
    }
  }

  const Both<Config> winners{plain, winner_of(lab, composites).front()};
  const Both<Quantity> errors = compare_winners(lab, winners, {40.71, 38.86}, result);
  const auto add_rival = [&](const char* name, const char* claim, const std::vector<Parts>& candidates) {
    result.quantities.push_back(tested(lab, name, winner_of(lab, candidates)));
    result.findings.push_back(is_lower(claim, errors.composite, result.quantities.back()));
  };
  add_rival("Concatenation", "Composite beats concatenation", concatenations);
  add_rival("Scheduled noise", "Composite beats scheduled noise", scheduled);
  compare_finetuned(lab, winners, errors, {}, result);
}

}  // namespace cda
