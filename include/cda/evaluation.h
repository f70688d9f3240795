#pragma once

#include <optional>

#include "cda/data.h"
#include "cda/model.h"
#include "cda/probe.h"

namespace cda {

struct TestedProbe {
  Probe probe;
  double test_error = 0;
};

/// Fits the probe to the model's features, or without a model to the inputs, and tests it.
TestedProbe test_probe(const std::optional<Model>& model, const Dataset& training, const Dataset& test,
                       const ProbeOptions& options = {}, const Context& context = {});

}  // namespace cda
