// Joining a team, and serving in one.

#include "cda/team.h"

#include <cstdlib>

#include "base/module.h"
#include "base/threads.h"
#include "engine/cpu/cpu_engine.h"
#include "remote/orders.h"

namespace cda {
namespace {

/// Every `spacing`th row of some data, under the indices that they have there.
class ShardSource final : public RowSource {
 public:
  ShardSource(Rows own, std::size_t spacing) : own_(std::move(own)), spacing_(spacing) {
    facts_ = own_.source().facts();
    facts_.count *= spacing;
  }

  void read(std::size_t row, std::span<float> out) const override { own_.read(row / spacing_, out); }

 private:
  Rows own_;
  std::size_t spacing_;
};

Examples examples_in(Parcel order) {
  const auto shard = [&](const char* name) {
    return Rows(std::make_shared<ShardSource>(unpack_rows(std::move(order[name])),
                                              order.at("spacing").get<std::size_t>()));
  };
  const Rows inputs = shard("rows");
  return {inputs, order.contains("targets") ? shard("targets") : inputs};
}

}  // namespace

std::unique_ptr<Team> join_mpi_team() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (size == nullptr || std::string_view(size) == "1") return nullptr;
  return std::unique_ptr<Team>(entry_of<Team*()>("libcda_mpi.so", "cda_join_mpi_1", "its MPI module")());
}

void serve(Team& team, const Context& context) {
  const ThreadLimit limit(context.threads);
  std::unique_ptr<Engine> engine;
  std::optional<Examples> examples;
  for (Parcel order = opened(team.receive()); !order.contains("stop"); order = opened(team.receive())) {
    if (order.contains("start")) {
      examples.reset();
      engine.reset();
      auto [network, state] = read_start(order);
      engine = make_cpu_engine(network, std::move(state), &team);
    } else if (order.contains("rows")) {
      examples = examples_in(std::move(order));
    } else {
      const RunOrder run = read_run(order);
      std::vector<double> losses(run.steps.size());
      engine->run(examples.value(), run.objective, run.steps, losses);
    }
  }
  team.leave();
}

}  // namespace cda
