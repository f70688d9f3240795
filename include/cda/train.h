#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/model.h"
#include "cda/options.h"
#include "cda/rows.h"

namespace cda {

/// Where and when training saves its state. It also does so when cancelled.
struct Checkpointing {
  std::filesystem::path path;  ///< Empty for no checkpoints. Remove the file once the model is saved.
  double every_seconds = 60;
  bool resume = false;  ///< Go on from the checkpoint, if there is one.
};

/// All that a model is trained from.
struct TrainingJob {
  Dataset data;                        ///< Its labels serve validation alone.
  std::vector<Options> layers = {{}};  ///< Each layer learns from the one before. See `layers_from_json`.
  std::optional<Rows> targets;  ///< The clean row for each noisy row of `data`. By default, the row itself.
  std::optional<Dataset> validation;  ///< In place of rows held out by the option `validation`.
  std::optional<Rows> validation_targets;
  /// A model to go on from. Its layers keep their preparation, and their options stand in for the preset's.
  std::optional<Model> start;
  /// Validates in place of the layer's own loss and the probe. It notes what it measured in the epoch, and
  /// returns the score that early stopping lowers.
  std::function<double(const Model&, Epoch&)> validate;
  std::optional<double>
      start_score;  ///< What `validate` made of `start`, which early stopping may then keep.
  bool fits_detector =
      true;  ///< False leaves out the detector, smoother and correction, as for a mere trial.
};

struct Trained {
  Model model;
  std::uint64_t steps = 0;
  std::uint64_t resumed_from_step = 0;
};

/// The same rows, options and thread count give the same model bit for bit, resumed or not.
Trained train(const TrainingJob& job, const Context& context = {}, const Checkpointing& checkpointing = {});
/// The same for one layer.
Trained train(const Rows& rows, const Options& options = {}, const Context& context = {},
              const Checkpointing& checkpointing = {});

/// Trains on rows that arrive in parts. The first part fixes the preparation and the preset's choices.
class OnlineTrainer {
 public:
  /// Starts from the seeded initial weights; `first_rows` are not yet trained on.
  OnlineTrainer(const Rows& first_rows, const Options& options, const Context& context = {});
  /// Goes on from a trained model in its last stage, with a fresh optimiser. It must have one layer.
  explicit OnlineTrainer(Model model);
  OnlineTrainer(OnlineTrainer&&) noexcept;
  OnlineTrainer& operator=(OnlineTrainer&&) noexcept;
  ~OnlineTrainer();

  /// One shuffled pass, in `stage` (counted from 1) or else the stage of the last pass.
  /// A pass that throws changes nothing.
  void pass(const Rows& rows, std::optional<std::size_t> stage = {}, const Context& context = {});
  const Model& model() const;

  /// The model with the optimiser's state.
  std::string serialize() const;
  static OnlineTrainer deserialize(std::string_view bytes);

 private:
  struct State;
  explicit OnlineTrainer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace cda
