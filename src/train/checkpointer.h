#pragma once

#include <chrono>
#include <optional>

#include "cda/train.h"
#include "train/snapshot.h"

namespace cda {

/// Saves and finds the checkpoint of one training run on `rows`.
class Checkpointer {
 public:
  /// Throws InputError if checkpoints could not be written.
  Checkpointer(Checkpointing checkpointing, const Rows& rows);

  /// The snapshot to resume from, if any. Throws InputError for one of other data or options.
  std::optional<Snapshot> load(const Config& config);

  bool enabled() const { return !checkpointing_.path.empty(); }
  bool due() const;
  void save(Snapshot& snapshot);

 private:
  std::uint32_t data_checksum();

  Checkpointing checkpointing_;
  const Rows& rows_;
  std::optional<std::uint32_t> data_checksum_;  // Short runs never need it.
  std::chrono::steady_clock::time_point last_saved_ = std::chrono::steady_clock::now();
};

}  // namespace cda
