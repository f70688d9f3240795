#include "ranks.h"

#include <cstdlib>

namespace cda::cli {

Ranks::Ranks(Context& context)
    : context_(context), team_(join_mpi_team()), count_(team_ ? team_->size() : 1) {
  context.team = team_.get();
  if (!team_ || team_->rank() == 0) return;
  serve(*team_, context);
  std::exit(0);
}

void Ranks::dismiss() {
  if (team_) cda::dismiss(*team_);
  context_.team = nullptr;
}

}  // namespace cda::cli
