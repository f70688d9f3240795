#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cda/context.h"

namespace cda {

/// How the processes reach each other.
class Team {
 public:
  virtual ~Team() = default;

  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;
  /// From the leader to another rank.
  virtual void send(std::size_t rank, std::string_view bytes) = 0;
  /// Waits for the leader's next message.
  virtual std::string receive() = 0;
  /// All ranks call it, and each gets the same sum of their values.
  virtual void sum(std::span<float> values) = 0;
  /// All ranks call it last, unless they failed. A process that ends without it takes the others down.
  virtual void leave() = 0;
};

/// The processes that `mpirun` started together with this one, or null if there are none.
/// Throws InputError if there are some, but this copy of cda was built without MPI.
std::unique_ptr<Team> join_mpi_team();

/// Takes a share of the leader's steps, until it is dismissed.
void serve(Team& team, const Context& context = {});
void dismiss(Team& team);

}  // namespace cda
