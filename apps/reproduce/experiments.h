#pragma once

// Each experiment asks the lab for its measurements, and adds what follows from them to the result.

#include "reproduce/lab.h"
#include "reproduce/reproduce.h"

namespace cda {

// Those that choose options on validation rows, and then test the winners: tuned.cpp.
void run_table1(Lab& lab, Reproduction& result);
void run_table3(Lab& lab, Reproduction& result);
void run_norb(Lab& lab, Reproduction& result);
void run_rivals(Lab& lab, Reproduction& result);

// Those whose options are fixed: figures.cpp.
void run_figure3(Lab& lab, Reproduction& result);
void run_figure4(Lab& lab, Reproduction& result);
void run_figure5(Lab& lab, Reproduction& result);
void run_figure6(Lab& lab, Reproduction& result);
void run_figure7(Lab& lab, Reproduction& result);

/// Added to a seed for the second of two autoencoders, so that no two repeats share a model.
constexpr std::uint64_t partner_seed = 1000;

inline Config seeded(Config config, std::uint64_t seed) {
  config.seed = seed;
  return config;
}

}  // namespace cda
