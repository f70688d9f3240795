#include "cda/engine.h"

#include <algorithm>

#include "core/threads.h"
#include "engine/comparison.h"

namespace cda {

bool EngineCheck::passed() const {
  return std::ranges::all_of(cases, &CheckCase::passed);
}

EngineCheck check_engine(const Context& context) {
  const ThreadLimit limit(context.threads);
  const std::vector<Precision> precisions = precisions_of(context);
  Scenario first = scenarios().front();
  first.setup.precision = precisions.back();
  const auto engine = make_engine(first.setup, {first.parameters()}, context);
  EngineCheck check{engine->name(), engine->instruction_set()};
  for (const Precision precision : precisions) {
    for (Scenario& scenario : scenarios()) {
      scenario.setup.precision = precision;
      check.cases.push_back(compare_with_reference(scenario, engines_of(context)));
      context.report({"checking", check.cases.size(), precisions.size() * scenarios().size(), "cases"});
    }
  }
  return check;
}

}  // namespace cda
