// Joining a team, and serving in one.

#include "cda/engine.h"

#include <cstdlib>
#include <optional>

#include "core/message.h"
#include "core/module.h"
#include "core/text.h"
#include "core/threads.h"
#include "engine/cpu/cpu_engine.h"
#include "engine/team/orders.h"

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

Examples examples_in(Message order) {
  const auto shard = [&](const char* name) {
    return Rows(std::make_shared<ShardSource>(unpack_rows(std::move(order[name])),
                                              order.at("spacing").get<std::size_t>()));
  };
  const Rows inputs = shard("rows");
  return {inputs, order.contains("targets") ? shard("targets") : inputs};
}

std::optional<std::size_t> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? std::nullopt : parse_number<std::size_t>(text);
}

/// Whether MPICH's or Intel's `mpiexec`, `srun` or the like started several processes with this one. The
/// innermost launcher counts: `mpiexec` starts its helpers through `srun`.
bool is_one_of_several_tasks() {
  for (const char* variable : {"PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const auto size = number_in(variable)) return *size > 1;
  }
  // A batch script has SLURM_NTASKS too, but is no step. Numbers past this one are Slurm's own steps.
  constexpr std::size_t last_step = 0xFFFFFFF0;
  if (number_in("SLURM_STEP_ID").value_or(last_step) < last_step) return number_in("SLURM_NTASKS") > 1U;
  return number_in("SLURM_PROCID") > 0U || number_in("PMIX_RANK") > 0U || number_in("PMI_RANK") > 0U;
}

[[noreturn]] void refuse_ranks(std::string_view reason) {
  throw InputError(message(reason,
                           ", so each would train alone and write the same file. Use Open MPI's mpirun, or "
                           "start one task. If each has its own output, set CDA_ALONE=1."));
}

}  // namespace

std::unique_ptr<Team> join_mpi_team() {
  if (number_in("CDA_ALONE") == 1U) return nullptr;
  const auto size = number_in("OMPI_COMM_WORLD_SIZE");
  if (!size && is_one_of_several_tasks())
    refuse_ranks("several ranks were started by a launcher that cda cannot join, such as srun or MPICH's");
  if (size <= 1U) return nullptr;
  std::unique_ptr<Team> team(entry_of<Team*()>("libcda_mpi.so", "cda_join_mpi_1", "its MPI module")());
  if (team->size() != size) refuse_ranks("the ranks were started by another MPI than cda was built with");
  return team;
}

void serve(Team& team, const Context& context) {
  const ThreadLimit limit(context.threads);
  std::unique_ptr<Engine> engine;
  std::optional<Examples> examples;
  for (Message order = opened(team.receive()); !order.contains("stop"); order = opened(team.receive())) {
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
