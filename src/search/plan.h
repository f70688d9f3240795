#pragma once

// Planning is a pure function of the trials so far and the time left, so a search can go on from its record.

#include <span>
#include <vector>

#include "search/setup.h"

namespace cda {

/// The least effort that a trial gets.
inline constexpr double screening_effort = 1.0 / 9;

/// The next trials, numbered on from `trials`. None when the search is over.
std::vector<Trial> plan_round(const SearchSetup& setup, std::span<const Trial> trials, double seconds_left);

/// The finished trials, best first: by effort, then by score. A tie goes to the earlier one.
std::vector<const Trial*> ranked(std::span<const Trial> trials);

/// `config` with its units split among `levels` in the ratio of `shares`. New stages last as long as its
/// last.
Config with_levels(Config config, std::vector<double> levels, std::vector<std::size_t> shares);

// The strategies, which leave the numbering to `plan_round`.

std::vector<Trial> plan_halving(const SearchSetup& setup, std::span<const Trial> trials, double seconds_left);
std::vector<Trial> plan_as_in_the_paper(const SearchSetup& setup, std::span<const Trial> trials);

/// The grid with its empty lists filled in. Throws InputError if any of it could not be trained.
SearchGrid filled_in(SearchGrid grid, const SearchSetup& setup);

}  // namespace cda
