#pragma once

// Row i belongs to rank i mod N. A rank that sees the rows' file reads its own from there, and the leader
// sends the others theirs, a piece at a time. Each rank prepares its own.

#include <cstddef>
#include <vector>

#include "engine/engine.h"
#include "engine/team/message.h"

namespace cda {

/// Gives each rank of the context's team its share, and returns the leader's. A share has the indices of all
/// the rows, and only its own may be read. Swap noise takes values from any row, so with it each rank has
/// all.
Examples deal(const Examples& examples, Corruption noise, const Context& context);

/// One rank's rows.
class Share {
 public:
  Share(std::size_t count, std::size_t spacing, std::size_t piece_rows, Transforms pending)
      : count_(count), spacing_(spacing), piece_rows_(piece_rows), pending_(std::move(pending)) {}

  /// A follower's answer to the order `deal`. It returns once it has all its rows.
  static Share receive(const Message& order, Team& team);

  /// Every piece but the last has `piece_rows`.
  void add(const Rows& inputs, const Rows& targets, const Context& context);
  Examples examples() const;

 private:
  Rows under_their_indices(const std::vector<Rows>& pieces) const;

  std::size_t count_;
  std::size_t spacing_;
  std::size_t piece_rows_;
  Transforms pending_;
  std::vector<Rows> inputs_;
  std::vector<Rows> targets_;
};

}  // namespace cda
