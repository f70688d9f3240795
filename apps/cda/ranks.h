#pragma once

#include <memory>

#include "cda/team.h"

namespace cda::cli {

/// A command's place among the processes of `mpirun`.
class Ranks {
 public:
  /// Only the leader, or a lone process, returns, with the team in its context. The others serve it, and then
  /// exit.
  explicit Ranks(Context& context);

  std::size_t count() const { return count_; }
  /// Call it when training has succeeded. A leader that fails just exits, and `mpirun` ends the others.
  void dismiss();

 private:
  Context& context_;
  std::unique_ptr<Team> team_;
  std::size_t count_;
};

}  // namespace cda::cli
