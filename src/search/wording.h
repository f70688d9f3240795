#pragma once

// A trial in words, for notes, the report and the command alike.

#include <string>

#include "cda/search.h"

namespace cda {

/// Such as "10.25%" for the probe's error, or "0.2113".
std::string score_text(double score, bool by_probe);
/// Its score, or why it has none.
std::string outcome_text(const Trial& trial, bool by_probe);
/// Such as "1/9 effort".
std::string effort_text(double effort);
/// The options that a search varies.
std::string description(const Config& config);
/// Its step, effort and options.
std::string description(const Trial& trial);

}  // namespace cda
