#pragma once

// A model in words, for the report and for the command alike.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cda/model.h"

namespace cda {

struct Fact {
  std::string name;
  std::string value;
  std::string detail;
};

/// The hidden units of all layers.
std::size_t feature_count(const Model& model);
std::size_t parameter_count(const Model& model);

/// The model's sizes and how far it was trained.
std::vector<Fact> overview(const Model& model);
/// Each option with its value as one would type it, and its help.
std::vector<Fact> option_values(const Config& config);

}  // namespace cda
