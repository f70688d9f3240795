#pragma once

// The one seam between training and the arithmetic. It is a span of steps, not an operation, so that an
// engine can fuse work within and across steps.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cda/context.h"
#include "cda/model.h"
#include "cda/network.h"
#include "cda/rows.h"
#include "model/noise.h"

namespace cda {

constexpr std::size_t least_weights_for_bf16 = 100'000;  // Below this, rounding costs more than it saves.

/// What stays the same through an engine's life.
struct EngineSetup {
  Network network;
  Noise noise;
  Optimizer optimizer = Optimizer::sgd;
  double momentum = 0.9;
  double weight_decay = 0;
  std::size_t average = 0;  ///< About how many steps a running mean of the weights spans. 0 keeps none.
  Precision precision = Precision::float32;
  std::size_t batch_size = 1;      ///< No step has more rows.
  bool is_training = true;         ///< Otherwise steps only measure the loss, and nothing drops out.
  bool has_sparse_inputs = false;  ///< Most are 0, even with noise. A hint, which changes only the rounding.
  std::size_t member = 0;          ///< Tells apart the engines that a team runs side by side.
};

/// Neighbouring units of the first layer that see the same corrupted input.
struct Group {
  std::size_t first = 0;
  std::size_t count = 0;
  double level = 0;
  std::size_t stream = 0;  ///< Groups of one stream share their draws, so that their noise nests.
  bool learns = true;

  bool operator==(const Group&) const = default;
};

/// What a span of steps descends: equation 7 over these groups, which cover the first layer.
using Objective = std::vector<Group>;

/// The rows that steps pick from. An autoencoder's targets are its inputs.
struct Examples {
  Rows inputs;
  Rows targets;
  std::vector<std::uint8_t> folds;  ///< Of each row, if member k is not to learn from fold k.
  /// What the inputs, which are the targets too, have yet to pass. Only a team takes such rows.
  Transforms pending;
};

struct Step {
  std::uint64_t number = 0;  ///< Picks the noise.
  std::span<const std::size_t> rows;
  double rate = 0;
  std::uint64_t age = 1;          ///< Adam's t: how many updates the moments hold once this one is in.
  std::uint64_t block_age = age;  ///< The same for tensors by unit, whose blocks may take turns.
};

/// All that training changes, each laid out as the parameters are. What the setup doesn't use is empty.
template <class Buffer>
struct Learnt {
  Buffer parameters;
  Buffer first_moment;
  Buffer second_moment;
  Buffer average;
};
using EngineState = Learnt<Parameters>;

/// Calls visit(buffer of each of `learnt`...) for all four.
template <class Visit, class... L>
void for_each_buffer(const Visit& visit, L&... learnt) {
  visit(learnt.parameters...);
  visit(learnt.first_moment...);
  visit(learnt.second_moment...);
  visit(learnt.average...);
}

/// With a fresh optimiser.
inline EngineState initial_state(const EngineSetup& setup, const Parameters& parameters) {
  const auto zeros = [&](bool is_used) { return Parameters(is_used ? parameters.size() : 0); };
  return {parameters, zeros(setup.optimizer != Optimizer::sgd), zeros(setup.optimizer == Optimizer::adam),
          setup.average > 0 ? parameters : Parameters()};
}

class Engine {
 public:
  virtual ~Engine() = default;

  virtual std::string name() const = 0;
  virtual std::string instruction_set() const = 0;

  /// Takes the steps in order, and leaves each one's loss, summed over its rows, in `losses`.
  virtual void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
                   std::span<double> losses) = 0;

  /// Writes the network's tensors into the state that the engine was made from.
  virtual void store(EngineState& state) const = 0;

  /// The last layer's outputs for each row of `inputs`, in float32, with no noise and nothing dropped.
  virtual void forward(std::span<const float> inputs, std::span<float> outputs) const = 0;
};

/// The engine that `context` asks for, which for `auto` is the CPU's. It runs on the ThreadLimit of each
/// call.
std::unique_ptr<Engine> make_engine(const EngineSetup& setup, const EngineState& state,
                                    const Context& context);

/// The engine for a long run of steps: the context's team shares it, and `auto` may put it on a GPU.
/// If `says_where`, a note tells what `auto` chose, and why.
std::unique_ptr<Engine> make_training_engine(const EngineSetup& setup, const EngineState& state,
                                             bool says_where, const Context& context);

/// Throws InputError if `make_engine` would. Call it before long work.
void require_engine(Precision precision, const Context& context);

/// Those that the context's engine has, float32 first.
std::vector<Precision> precisions_of(const Context& context);

}  // namespace cda
