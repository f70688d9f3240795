#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/train.h"
#include "train/trainer.h"

namespace cda {

/// All that a training job needs to go on exactly. The model's last layer is the one that learns.
struct Checkpoint {
  Model model;
  TrainerState trainer;
  std::optional<std::uint32_t> data_checksum;

  Autoencoder& layer() { return model.layers.back(); }
};

std::string serialize(const Checkpoint& checkpoint);
Checkpoint deserialize_checkpoint(std::string_view bytes, std::string_view name);

/// Of all in the job but its options.
std::uint32_t checksum_of_data(const TrainingJob& job);

/// Saves and finds the checkpoint of one training job.
class Checkpointer {
 public:
  /// Throws InputError if checkpoints could not be written, or would replace one that is not resumed.
  Checkpointer(Checkpointing checkpointing, const TrainingJob& job);

  /// The checkpoint to resume from, if any. Throws InputError for one of other data.
  std::optional<Checkpoint> load();
  /// Throws InputError for a checkpoint of other options, bar those that have no part in the weights.
  void require_same_options(Checkpoint& checkpoint, const std::vector<Config>& configs) const;

  bool enabled() const { return !checkpointing_.path.empty(); }
  bool due() const;
  void save(Checkpoint& checkpoint);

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
