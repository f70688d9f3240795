#pragma once

// What a team's leader tells the other ranks, one content at a time:
//   {"start": …}  make an engine.   {"rows": …}  keep these rows.   {"run": …}  take steps.   {"stop": …}
//   leave.

#include <vector>

#include "engine/engine.h"
#include "engine/team/message.h"

namespace cda {

Message start_order(const Network& network, const EngineState& state);
std::pair<Network, EngineState> read_start(const Message& order);

/// A span of steps that owns its rows.
struct RunOrder {
  Objective objective;
  std::vector<std::vector<std::size_t>> rows;
  std::vector<Step> steps;
};

Message run_order(const Objective& objective, std::span<const Step> steps);
RunOrder read_run(const Message& order);

}  // namespace cda
