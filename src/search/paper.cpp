// The staged search of the paper's section 4.1.

#include <algorithm>
#include <functional>

#include "cda/error.h"
#include "model/config.h"
#include "search/plan.h"

namespace cda {
namespace {

using Levels = std::vector<double>;
using Shares = std::vector<std::size_t>;

/// The paper has one grid for 2000 units and one for 4000. The nearer one serves other sizes.
constexpr std::size_t many_units = 3000;

Levels falling(Levels levels) {
  std::ranges::sort(levels, std::greater());
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  return levels;
}

Config config_for(const SearchSetup& setup, const Levels& levels, const Shares& shares, double rate) {
  Config config = with_levels(setup.defaults, levels, shares);
  // A schedule of one stage gets as many updates as the cascade.
  const std::vector<std::size_t>& epochs = *setup.fixed.epochs;
  if (config.epochs.size() == 1) config.epochs = {epochs[0] + (levels.size() - 1) * epochs[1]};
  config.learning_rate = rate;
  return config;
}

class PaperPlanner {
 public:
  PaperPlanner(const SearchSetup& setup, std::span<const Trial> trials)
      : setup_(setup), grid_(setup.grid), trials_(trials), ranked_(ranked(trials)) {}

  /// The first step that still has something to try.
  std::vector<Trial> plan() {
    for (const double level : grid_.levels) {
      for (const double rate : grid_.rates) add("baselines", config_for(setup_, {level}, {1}, rate));
    }
    if (!round_.empty()) return round_;

    const Levels& levels = grid_.pair_levels;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      for (std::size_t j = i + 1; j < levels.size(); ++j)
        add_cascade("pairs", {levels[i], levels[j]}, {1, 1});
    }
    if (round_.empty()) add_splits("pair splits", "pairs", {3});
    if (!round_.empty()) return round_;

    for (const Levels& set : grid_.level_sets) add_cascade("sets", set, Shares(set.size(), 1));
    if (round_.empty()) add_splits("set splits", "sets", {3, 9});
    return round_;
  }

 private:
  void add(const char* step, const Config& config) {
    const auto is_same = [&](const Trial& trial) { return trial.config == config; };
    if (std::ranges::any_of(trials_, is_same) || std::ranges::any_of(round_, is_same)) return;
    round_.push_back(
        {.round = trials_.empty() ? 0 : trials_.back().round + 1, .step = step, .config = config});
  }

  /// At the rate of the best baseline of its first level. If all of those diverged, it is left out.
  void add_cascade(const char* step, const Levels& levels, const Shares& shares) {
    const auto baseline = std::ranges::find(ranked_, Levels{levels.front()},
                                            [](const Trial* trial) { return trial->config.noise; });
    if (baseline != ranked_.end())
      add(step, config_for(setup_, levels, shares, (*baseline)->config.learning_rate));
  }

  /// The best levels of `earlier_step`, with each block in turn at each of `large_shares` to the others' 1.
  void add_splits(const char* step, std::string_view earlier_step, const Shares& large_shares) {
    const auto best = std::ranges::find(ranked_, earlier_step, &Trial::step);
    if (best == ranked_.end()) return;
    const Levels& levels = (*best)->config.noise;
    for (const std::size_t large : large_shares) {
      for (std::size_t block = 0; block < levels.size(); ++block) {
        Shares shares(levels.size(), 1);
        shares[block] = large;
        add_cascade(step, levels, shares);
      }
    }
  }

  const SearchSetup& setup_;
  const SearchGrid& grid_;
  std::span<const Trial> trials_;
  std::vector<const Trial*> ranked_;
  std::vector<Trial> round_;
};

void require_trainable(const SearchGrid& grid, const SearchSetup& setup) {
  for (const double rate : grid.rates) {
    for (const double level : grid.levels) validate(config_for(setup, {level}, {1}, rate), setup.width);
  }
  for (const Levels& set : grid.level_sets) {
    if (set.size() < 3) throw InputError("a set of levels has fewer than three. Give pairs as pair_levels.");
    validate(config_for(setup, set, Shares(set.size(), 1), grid.rates.front()), setup.width);
    // Rounding keeps every block of an uneven split above 0 from this many units on.
    if (total_units(setup.defaults) < 3 * set.size()) {
      throw InputError(
          "there are too few units to split unevenly. Give at least three for each level of a set.");
    }
  }
}

}  // namespace

std::vector<Trial> plan_as_in_the_paper(const SearchSetup& setup, std::span<const Trial> trials) {
  return PaperPlanner(setup, trials).plan();
}

SearchGrid filled_in(SearchGrid grid, const SearchSetup& setup) {
  if (!grid.rates.empty() && setup.fixed.learning_rate) {
    throw InputError("there are rates to try and also a fixed learning_rate. Give one or the other.");
  }
  const double rate = setup.defaults.learning_rate;
  if (grid.rates.empty())
    grid.rates = setup.fixed.learning_rate ? Levels{rate} : Levels{rate / 2, rate, rate * 2};

  if (grid.levels.empty() && total_units(setup.defaults) >= many_units) {
    grid.levels = {0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05};
    if (grid.pair_levels.empty()) grid.pair_levels = {0.4, 0.3, 0.2, 0.15, 0.1, 0.05};
    if (grid.level_sets.empty())
      grid.level_sets = {{0.4, 0.3, 0.2, 0.1}, {0.3, 0.2, 0.1, 0.05}, {0.2, 0.15, 0.1, 0.05}};
  }
  const Levels levels = grid.levels.empty() ? Levels{0.5, 0.4, 0.3, 0.2, 0.1, 0.05} : falling(grid.levels);
  grid.pair_levels = grid.pair_levels.empty() ? levels : falling(grid.pair_levels);
  if (grid.level_sets.empty()) {
    for (std::size_t i = 0; i + 4 <= levels.size(); ++i)
      grid.level_sets.emplace_back(&levels[i], &levels[i] + 4);
  }

  // A cascade takes its rate from the baselines of its first level.
  grid.levels = levels;
  grid.levels.insert(grid.levels.end(), grid.pair_levels.begin(), grid.pair_levels.end());
  for (const Levels& set : grid.level_sets) {
    if (!set.empty()) grid.levels.push_back(set.front());
  }
  grid.levels = falling(grid.levels);
  require_trainable(grid, setup);
  return grid;
}

}  // namespace cda
