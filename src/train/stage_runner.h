#pragma once

#include <functional>
#include <memory>

#include "engine/engine.h"
#include "train/schedule.h"
#include "train/snapshot.h"

namespace cda {

/// The epoch loop. It moves a snapshot through the stage that the snapshot stands in.
class StageRunner {
 public:
  /// `open_ended` is for a stage whose length is unknown, so that its rate never decays.
  StageRunner(Snapshot& snapshot, const Examples& examples, bool open_ended, const Context& context);

  bool finished() const { return snapshot_.position.epoch >= stage_.epochs; }

  /// Runs to the end of the epoch. `pause` is called several times a second, at points that can be saved.
  /// Throws DivergedError as soon as a loss is not finite.
  void finish_epoch(const std::function<void(const Progress&)>& pause);

  /// Brings the snapshot's weights and moments, which live in the engine, up to date.
  void store();

 private:
  double rate_at(std::uint64_t age) const;
  void run_span(std::span<const std::size_t> order);
  [[noreturn]] void diverge() const;

  Snapshot& snapshot_;
  Layer& layer_;
  const Examples& examples_;
  bool open_ended_;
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
