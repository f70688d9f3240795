#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cda/model.h"
#include "engine/engine.h"

namespace cda {

/// A schedule is data: a list of these, for one loop. The optimiser starts afresh in each.
struct Stage {
  std::string name;              ///< For progress.
  Network network;               ///< All of the trained one, or an independent block of it.
  std::vector<Objective> turns;  ///< Taken in rotation. Most stages have one.
  std::size_t epochs = 0;
};

struct TrainerOptions {
  EngineSetup engine;  ///< Each stage brings its own network.
  std::vector<Stage> stages;
  double learning_rate = 0;
  RateSchedule rate_schedule = RateSchedule::constant;
  std::size_t switch_every = 0;  ///< The epochs in a turn. 0 switches at each step.
  bool shuffles = true;          ///< Otherwise rows that belong in one batch can be given side by side.

  /// Measures the weights as they stand, notes that in the epoch, and returns what early stopping lowers.
  std::function<double(Epoch&)> validate;
  std::size_t validate_every = 1;
  bool early_stopping = false;
  std::size_t patience = 0;
  bool stages_stand_alone = false;  ///< No stage's best state can stand in for another's.

  std::function<bool()> is_checkpoint_due = [] { return false; };
  std::function<void()> save_checkpoint;
  std::string advice;  ///< More on what to do if training diverges.
};

/// Where training stands. All count from 0.
struct Position {
  bool retraining = false;  ///< The history then gains no epochs.
  std::size_t stage = 0;
  std::size_t epoch = 0;              ///< Within the stage.
  std::size_t batch = 0;              ///< Within the epoch.
  std::vector<std::uint64_t> ages;    ///< The steps of each of the stage's turns.
  double loss = 0;                    ///< Summed over the epoch's rows so far.
  std::size_t stale_validations = 0;  ///< In this stage, since the last new best.
};

/// The state that validation has liked most. It has no members before the first validation.
struct Best {
  std::vector<Parameters> members;
  double score = 0;
  std::uint64_t steps = 0;
  std::uint64_t passes = 0;
};

/// With the weights and the history, all that training needs to go on exactly.
struct TrainerState {
  Position position;
  std::vector<EngineState> optimizers;  ///< Of each member. Empty at the start of a stage.
  Best best;
  std::uint64_t steps_taken = 0;  ///< In the whole job, with those that early stopping dropped.

  void enter_stage(std::size_t stage) {
    position = {.retraining = position.retraining, .stage = stage};
    optimizers.clear();
  }
};

/// The one loop: stages, validation, early stopping, checkpoints and progress, for members side by side.
/// All that it is given must outlive it. It throws DivergedError as soon as a loss is not finite.
class Trainer {
 public:
  Trainer(const TrainerOptions& options, const Examples& examples, std::vector<Parameters>& members,
          History& history, TrainerState& state, const Context& context);

  /// Trains from where the state stands to the end of the last stage. If it is cancelled, the state can be
  /// saved.
  void run();

  /// One more epoch in the current stage, whose length is unknown, so that the rate never decays.
  void run_open_epoch();

  /// Early stopping's step, for the weights as they stand.
  void keep_if_best(double score);
  void return_to_best();

 private:
  const Stage& stage() const { return options_.stages[at_.stage]; }
  void start_stage();
  void run_epoch(bool is_open);
  void run_span(const std::vector<std::vector<std::size_t>>& orders, bool is_open);
  void for_each_member(const std::function<void(std::size_t)>& work);
  /// Brings the weights and the state, which live in the engines, up to date.
  void store();
  [[noreturn]] void diverge() const;

  const TrainerOptions& options_;
  Examples examples_;  // In a team, the leader's share.
  std::vector<Parameters>& members_;
  History& history_;
  TrainerState& state_;
  Position& at_ = state_.position;
  const Context& context_;
  std::vector<std::vector<std::size_t>> rows_;  // Of each member.
  std::size_t epoch_rows_;                      // A member that has fewer takes some twice.
  std::size_t batch_size_;
  std::size_t batches_;  // In an epoch.
  std::size_t span_length_ = 1;
  std::vector<std::unique_ptr<Engine>> engines_;
};

}  // namespace cda
