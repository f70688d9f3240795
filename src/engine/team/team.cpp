// Joining a team.

#include "cda/team.h"

#include <cstdlib>
#include <optional>

#include "core/message.h"
#include "core/module.h"
#include "core/text.h"

namespace cda {
namespace {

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

}  // namespace cda
