#pragma once

#include <string>
#include <vector>

#include "cda/context.h"

namespace cda {

struct CheckCase {
  std::string name;
  double difference = 0;  ///< From the reference engine, relative to the size of what is compared.
  double tolerance = 0;
  bool passed = false;  ///< False for a difference of NaN.
};

struct EngineCheck {
  std::string engine;
  std::string instruction_set;
  std::vector<CheckCase> cases;

  bool passed() const;
};

/// Trains small networks of awkward shapes on the context's engine and on the reference, and compares them.
EngineCheck check_engine(const Context& context = {});

}  // namespace cda
