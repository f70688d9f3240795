#pragma once

#include "cda/context.h"
#include "cda/options.h"
#include "search/scorer.h"
#include "search/setup.h"

namespace cda {

/// Work that is still to do, in measures that its time is roughly proportional to.
struct Workload {
  double preparations = 0;
  double trained = 0;  ///< Rows × epochs × units, where all units learn.
  double probed = 0;   ///< The units of each probe, times the share of the rows that it is fitted to.

  /// `stage` counts from 0.
  void add_stage(const Config& config, std::size_t stage, std::size_t rows);
  void add_finetuning(std::size_t units, std::size_t epochs, std::size_t rows);
};

/// Times a little of each kind of work, on a network of one level, and scales that up.
double seconds_for(const Workload& work, const Config& plain, const SearchRows& rows,
                   const TrialScorer& scorer, const Context& context);

}  // namespace cda
