#pragma once

#include <chrono>
#include <optional>

#include "cda/train.h"
#include "train/snapshot.h"

namespace cda {

/// Of all in the job but its options.
std::uint32_t checksum_of_data(const TrainingJob& job);

/// Saves and finds the checkpoint of one training job.
class Checkpointer {
 public:
  /// Throws InputError if checkpoints could not be written, or would replace one that is not resumed.
  Checkpointer(Checkpointing checkpointing, const TrainingJob& job);

  /// The snapshot to resume from, if any. Throws InputError for one of other data.
  std::optional<Snapshot> load();
  /// Throws InputError for a snapshot of other options, bar those that have no part in the weights.
  void require_same_options(Snapshot& snapshot, const std::vector<Config>& configs) const;

  bool enabled() const { return !checkpointing_.path.empty(); }
  bool due() const;
  void save(Snapshot& snapshot);

 private:
  std::string name() const;
  [[noreturn]] void refuse(std::string_view difference) const;
  std::uint32_t data_checksum(const Schema& schema);

  Checkpointing checkpointing_;
  const TrainingJob& job_;
  std::optional<std::uint32_t> data_checksum_;  // Short runs never need it.
  std::chrono::steady_clock::time_point last_saved_ = std::chrono::steady_clock::now();
};

}  // namespace cda
