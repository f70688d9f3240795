#pragma once

#include <cstddef>
#include <optional>

#include "cda/search.h"

namespace cda {

/// All that planning and running trials need to know, but for the rows themselves.
struct SearchSetup {
  Strategy strategy = Strategy::halving;
  double budget = 0;  ///< Infinite without a limit.
  SearchGrid grid;    ///< Filled in, under the paper's strategy.
  Options fixed;
  /// What `train` makes of the fixed options. Under the paper's strategy, it has two stages' epochs.
  Config defaults;

  std::optional<std::size_t> validate_every;
  bool early_stopping = false;
  std::size_t patience = 0;
  bool retrain = true;

  std::size_t width = 0;
  std::size_t training_rows = 0;
  std::size_t validation_rows = 0;
  bool by_probe = false;
};

struct SearchRows {
  Dataset training;
  Dataset validation;
};

/// The job with all its rows coded in one way, which no trial guesses anew, and with no labels but classes.
SearchJob conformed(SearchJob job, const Context& context);

/// Holds out validation rows, unless the job brings them.
SearchRows rows_of(const SearchJob& job);

/// Throws InputError unless the job's parts fit together.
SearchSetup set_up(const SearchJob& job, const SearchRows& rows, const Context& context);

}  // namespace cda
