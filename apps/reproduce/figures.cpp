#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/option_table.h"
#include "report/filter_measures.h"
#include "reproduce/experiments.h"
#include "reproduce/findings.h"

namespace cda {
namespace {

constexpr double low_noise = 0.1;
constexpr double high_noise = 0.5;
constexpr Lab::Curve with_curve = Lab::Curve::wanted;

Config plain_at(const Lab& lab, double level) {
  return lab.config(lab.protocol().units, {level});
}

/// Alternating moves one block at a time, so it takes as many times the epochs for as many updates.
Config trained_by(const Lab& lab, Schedule schedule, const NoiseLevels& levels) {
  Config config = lab.config(lab.protocol().units, levels, schedule);
  if (schedule == Schedule::alternating) {
    config.epochs[0] *= levels.size();
    config.switch_every = lab.protocol().turn_epochs;
  }
  return config;
}

CurveSet::Curve mean_curve(Lab& lab, std::string name, const Config& config) {
  CurveSet::Curve mean{std::move(name), lab.validated(config, with_curve).curve};
  for (TrialResult::Point& point : mean.points) point.score = 0;
  for (std::uint64_t seed = 0; seed < lab.seeds(); ++seed) {
    const auto& curve = lab.validated(seeded(config, seed), with_curve).curve;
    for (std::size_t i = 0; i < std::min(curve.size(), mean.points.size()); ++i)
      mean.points[i].score += curve[i].score / static_cast<double>(lab.seeds());
  }
  return mean;
}

/// `of` takes the validated run of each seed.
template <class Measure>
Quantity of_runs(Lab& lab, std::string name, std::string unit, const Config& config, const Measure& of) {
  return {std::move(name), std::move(unit), over_seeds(lab.seeds(), [&](std::uint64_t seed) {
            return of(lab.validated(seeded(config, seed), with_curve));
          })};
}

Quantity test_errors(Lab& lab, const std::string& name, const Config& config) {
  return {"Test error, " + name, "%", over_seeds(lab.seeds(), [&](std::uint64_t seed) {
            return 100 * lab.probed({seeded(config, seed)}, with_curve).test_error;
          })};
}

/// `of` takes the statistics of the noisiest block. The first seed's model goes on show.
template <class Measure>
Quantity of_filters(Lab& lab, const std::string& name, const Config& config, const Measure& of,
                    Reproduction& result) {
  return {.values = over_seeds(lab.seeds(), [&](std::uint64_t seed) {
            const std::optional<Model> model = lab.model(seeded(config, seed), with_curve);
            if (!model) return 0.0;
            if (seed == 0) result.models.push_back({name, *model});
            return of(measure_filters(*model, model->schema.image).front());
          })};
}

Quantity named(std::string name, std::string unit, Quantity quantity) {
  quantity.name = std::move(name);
  quantity.unit = std::move(unit);
  return quantity;
}

/// Adds both quantities, and the claim that the first is the lower.
void add_comparison(std::string claim, const std::array<Quantity, 2>& both, Reproduction& result) {
  result.quantities.insert(result.quantities.end(), both.begin(), both.end());
  result.findings.push_back(is_lower(std::move(claim), both[0], both[1]));
}

/// The test errors of cascade, joint and alternating, in that order. The least of a validation curve would
/// favour the schedule with the most points.
std::vector<Quantity> compare_schedules(Lab& lab, const NoiseLevels& levels, Reproduction& result) {
  CurveSet& set = result.curve_sets.emplace_back(CurveSet{fmt::format("Noise {}", fmt::join(levels, ", "))});
  std::vector<Quantity> errors;
  for (const Schedule schedule : {Schedule::cascade, Schedule::joint, Schedule::alternating}) {
    const Config config = trained_by(lab, schedule, levels);
    set.curves.push_back(mean_curve(lab, std::string(name_of(schedule)), config));
    errors.push_back(
        test_errors(lab, fmt::format("{} levels, {}", levels.size(), name_of(schedule)), config));
  }
  result.quantities.insert(result.quantities.end(), errors.begin(), errors.end());
  return errors;
}

/// Two autoencoders of different seeds, with the levels either way round.
std::vector<Parts> pairs_at(const Lab& lab, double a, double b, std::uint64_t seed) {
  const std::uint64_t other = seed + partner_seed;
  const auto half = [&](double level, std::uint64_t own) {
    return seeded(lab.config(lab.protocol().units / 2, {level}), own);
  };
  if (a == b) return {{half(a, seed), half(a, other)}};
  const auto [low, high] = std::minmax(a, b);
  return {{half(high, seed), half(low, other)}, {half(high, other), half(low, seed)}};
}

Quantity pair_errors(Lab& lab, double a, double b, double Measurement::*error) {
  const auto mean_error = [&](std::uint64_t seed) {
    Quantity errors;
    for (const Parts& pair : pairs_at(lab, a, b, seed))
      errors.values.push_back(100 * (lab.probed(pair).*error));
    return errors.mean();
  };
  return {fmt::format("Test error, {:g} beside {:g}", a, b), "%", over_seeds(lab.seeds(), mean_error)};
}

}  // namespace

void run_figure3(Lab& lab, Reproduction& result) {
  result.in_the_paper = "With noise 0.5 the error falls sooner than with 0.1, and also stops falling sooner.";
  const auto for_both = [&](const char* name, const char* unit, const auto& of) {
    const auto at = [&](double level) {
      return of_runs(lab, fmt::format("{}, noise {:g}", name, level), unit, plain_at(lab, level), of);
    };
    return std::array{at(high_noise), at(low_noise)};
  };
  add_comparison(
      "High noise leads early on",
      for_both("Error at the first validation", "%",
               [](const Measurement& run) { return run.curve.empty() ? 0 : 100 * run.curve.front().score; }),
      result);
  if (lab.protocol().stops_early()) {
    add_comparison("High noise stops improving sooner",
                   for_both("Best epoch", "epochs",
                            [](const Measurement& run) {
                              return std::reduce(run.kept_epochs.begin(), run.kept_epochs.end(), 0.0);
                            }),
                   result);
  }
  CurveSet& set = result.curve_sets.emplace_back(CurveSet{"Plain autoencoders"});
  for (const double level : {high_noise, low_noise}) {
    const std::string name = fmt::format("noise {:g}", level);
    set.curves.push_back(mean_curve(lab, name, plain_at(lab, level)));
    result.quantities.push_back(test_errors(lab, name, plain_at(lab, level)));
  }
}

void run_figure4(Lab& lab, Reproduction& result) {
  result.in_the_paper =
      "By eye, the filters learnt with noise 0.5 cover more of the image than those with 0.1.";
  const auto radius_at = [&](double level) {
    const auto radius = [](const BlockStatistics& block) { return block.radius.value_or(NAN); };
    return named(fmt::format("Median radius, noise {:g}", level), "px",
                 of_filters(lab, fmt::format("Noise {:g}", level), plain_at(lab, level), radius, result));
  };
  add_comparison("High noise learns wider filters", {radius_at(low_noise), radius_at(high_noise)}, result);
}

void run_figure5(Lab& lab, Reproduction& result) {
  result.in_the_paper = "Every level does best beside another level, never beside itself.";
  const NoiseLevels& levels = lab.protocol().concatenated_levels;
  Concatenation& matrix = result.concatenation.emplace(Concatenation{levels, {levels.size(), levels.size()}});
  for (std::size_t i = 0; i < levels.size(); ++i) {
    for (std::size_t j = 0; j < levels.size(); ++j) {
      for (std::uint64_t seed = 0; seed < lab.seeds(); ++seed) {
        for (const Parts& pair : pairs_at(lab, levels[i], levels[j], seed))
          matrix.errors(i, j).push_back(lab.probed(pair).test_error);
      }
    }
  }
  for (const double level : levels) {
    // The least of several test errors would flatter the claim, so validation rows choose the partner.
    NoiseLevels others = levels;
    std::erase(others, level);
    const double partner = std::ranges::min(others, {}, [&](double other) {
      return pair_errors(lab, level, other, &Measurement::validation_error).mean();
    });
    add_comparison(fmt::format("{:g} does better beside another level", level),
                   {pair_errors(lab, level, partner, &Measurement::test_error),
                    pair_errors(lab, level, level, &Measurement::test_error)},
                   result);
  }
}

void run_figure6(Lab& lab, Reproduction& result) {
  result.in_the_paper =
      "At four levels, the cascade ends well below joint and alternating training. At two, alternating often "
      "equals it.";
  const std::vector<Quantity> four = compare_schedules(lab, lab.protocol().four_levels, result);
  result.findings.push_back(is_lower("Cascade beats joint at four levels", four[0], four[1]));
  result.findings.push_back(is_lower("Cascade beats alternating at four levels", four[0], four[2]));
  const std::vector<Quantity> two = compare_schedules(lab, lab.protocol().two_levels, result);
  result.findings.push_back(are_equal("Alternating equals cascade at two levels", two[0], two[2]));
}

void run_figure7(Lab& lab, Reproduction& result) {
  result.in_the_paper =
      "By eye, joint training leaves many filters of the noisier block as noise, and the cascade leaves few.";
  const auto share_under = [&](Schedule schedule, const char* name) {
    const auto share = [](const BlockStatistics& block) { return 100 * block.undertrained; };
    return named(fmt::format("Undertrained in the noisier block, {}", name_of(schedule)), "%",
                 of_filters(lab, name, trained_by(lab, schedule, lab.protocol().two_levels), share, result));
  };
  add_comparison("Joint training leaves more noisy units undertrained",
                 {share_under(Schedule::cascade, "Cascade"), share_under(Schedule::joint, "Joint")}, result);
}

}  // namespace cda
