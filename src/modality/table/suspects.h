#pragma once

#include "modality/table/conditionals.h"

namespace cda {

struct Suspect {
  std::size_t row = 0;
  std::size_t column = 0;
  double p_value = 1;
};

/// Turns the cells that are too odd into gaps, and lists them in order. One wrong cell makes those that
/// follow from it look wrong too, so a row is judged again without its oddest.
std::vector<Suspect> hide_suspects(const Conditionals& conditionals, Matrix& rows,
                                   std::span<const std::size_t> members);

}  // namespace cda
