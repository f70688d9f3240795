#pragma once

#include <memory>
#include <string>

#include "cda/classifier.h"
#include "engine/engine.h"

namespace cda::finetuning {

/// The epochs of one run, on an engine.
class Descent {
 public:
  /// Starts from the model and head of `start`, and makes its `run`. Every row of `inputs`, which are
  /// `encoder_inputs`, has a label. Progress goes under the name `task`.
  Descent(const Classifier& start, const Rows& inputs, const Labels& labels, std::uint64_t seed,
          std::string task, const Context& context);

  /// Throws DivergedError as soon as a loss is not finite.
  void run_epoch();
  /// Gives a classifier the encoder and head as they stand, and the count of epochs.
  void store(Classifier& classifier) const;

 private:
  double rate_at(std::uint64_t step) const;
  [[noreturn]] void diverge() const;

  FinetuneRun run_;
  std::uint64_t seed_;
  std::string task_;
  const Context& context_;
  Preparation standard_;  // From the encoder's inputs to the engine's.
  Examples examples_;
  Objective objective_;
  std::size_t batches_;  // In an epoch.
  std::size_t span_length_;
  std::unique_ptr<Engine> engine_;
  std::size_t epoch_ = 0;
};

}  // namespace cda::finetuning
