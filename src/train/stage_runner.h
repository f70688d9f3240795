#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/engine.h"
#include "train/schedule.h"
#include "train/snapshot.h"

namespace cda {

/// The epoch loop. It moves a snapshot through the stage that the snapshot stands in.
class StageRunner {
 public:
  /// Progress goes under the name `task`. In a stage of unknown length the rate never decays.
  StageRunner(Snapshot& snapshot, const Examples& examples, std::optional<std::size_t> epochs,
              std::string task, const Context& context);

  /// Takes the rest of the epoch's steps. `pause` is called several times a second, at points that can be
  /// saved. Throws DivergedError as soon as a loss is not finite.
  Epoch run_epoch(const std::function<void(const Progress&)>& pause);
  /// Moves on from an epoch whose steps are taken.
  void next_epoch();

  /// Brings the snapshot's weights and moments, which live in the engine, up to date.
  void store();

 private:
  double rate_at(std::uint64_t age) const;
  void run_span(std::span<const std::size_t> order);
  [[noreturn]] void diverge() const;

  Snapshot& snapshot_;
  Layer& layer_;
  const Examples& examples_;
  std::optional<std::size_t> epochs_;
  Stage stage_;
  std::string task_;
  std::size_t batch_size_;
  std::size_t batches_;  // In an epoch.
  std::unique_ptr<Engine> engine_;
  std::size_t span_length_ = 1;
  std::vector<Step> steps_;
  std::vector<double> losses_;
};

}  // namespace cda
