#pragma once

// The one seam between training and the arithmetic. It is a span of steps, not an operation, so that an
// engine can fuse work within and across steps.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cda/context.h"
#include "cda/model.h"
#include "engine/elementwise.h"
#include "engine/fields.h"
#include "maths/noise.h"
#include "model/parameters.h"

namespace cda {

constexpr std::size_t least_weights_for_bf16 = 100'000;  // Below this, rounding costs more than it saves.

/// What stays the same through an engine's life. The sizes are those of its parameters.
struct Network {
  Noise noise;
  Activation activation = Activation::sigmoid;
  Loss loss = Loss::cross_entropy;
  bool learns_biases = true;
  Optimizer optimizer = Optimizer::sgd;
  double momentum = 0.9;
  Precision precision = Precision::float32;
  std::size_t batch_size = 1;  ///< No step has more rows.
  /// The decoder, which must be untied, scores classes. A target is then one value, the index of the row's
  /// class, and the softmax's log-loss takes the place of `loss`.
  bool classifies = false;
  double dropout = 0;  ///< The share of hidden values that a step sets to 0. The rest are not rescaled.
  std::vector<Field> fields;       ///< For the by-column and multinomial losses.
  bool has_sparse_inputs = false;  ///< Most are 0, even with noise. A hint, which changes only the rounding.

  /// Whether the noise is that of `corrupt_fields` rather than of `Noise::corrupt`.
  bool corrupts_fields() const {
    return noise.kind == Corruption::swap || (noise.kind == Corruption::mask && loss == Loss::by_column);
  }
  /// Whether only the counts that are masked at `level` have a loss. The others could just be copied.
  bool scores_only_masked(double level) const {
    return loss == Loss::multinomial && noise.kind == Corruption::mask && level > 0;
  }
};

/// Neighbouring hidden units that see the same corrupted input.
struct Group {
  std::size_t first = 0;
  std::size_t count = 0;
  double level = 0;
  std::size_t stream = 0;  ///< Groups of one stream share their draws, so that their noise nests.
  bool learns = true;
  std::optional<Activation> activation;  ///< In place of the network's.

  bool operator==(const Group&) const = default;
};

/// What a span of steps descends: equation 7 over these groups. The visible bias always learns.
struct Objective {
  std::vector<Group> groups;
};

/// The rows that steps pick from. An autoencoder's targets are its inputs.
struct Examples {
  Rows inputs;
  Rows targets;
};

struct Step {
  std::uint64_t number = 0;  ///< Picks the noise.
  std::span<const std::size_t> rows;
  double rate = 0;
  std::uint64_t age = 1;  ///< Adam's t: how many updates the units' moments hold once this one is in.
  std::uint64_t visible_age = age;  ///< The same for the visible bias, which learns in every block's turn.
  double encoder_share = 1;         ///< An untied encoder and its bias learn at this share of the rate.
};

/// All that training changes. Moments that the optimiser does not use are empty; absent ones start at 0.
struct EngineState {
  Parameters parameters;
  Parameters first_moment;
  Parameters second_moment;
};

/// `state` with the moments that `optimizer` uses.
inline EngineState with_moments(Optimizer optimizer, EngineState state) {
  if (optimizer == Optimizer::sgd || !state.first_moment.encoder.empty()) return state;
  state.first_moment = zeros_like(state.parameters);
  if (optimizer == Optimizer::adam) state.second_moment = state.first_moment;
  return state;
}

/// The activation as training applies it; as a feature, which differs for thresholded units; or none.
enum class Use { reconstruction, feature, response };

class Engine {
 public:
  virtual ~Engine() = default;

  virtual std::string name() const = 0;
  virtual std::string instruction_set() const = 0;

  /// Takes the steps in order, and leaves each one's loss, summed over its rows, in `losses`.
  virtual void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
                   std::span<double> losses) = 0;
  virtual EngineState state() const = 0;

  /// y = h(W x + b) for each row of `inputs`.
  virtual void encode(std::span<const float> inputs, Use use, std::span<float> hidden) const = 0;
  /// z = h′(Vᵀ y + b′) for each row of `hidden`, where V is W if tied. Classes get their scores.
  virtual void decode(std::span<const float> hidden, std::span<float> outputs) const = 0;
};

/// The engine that `context` asks for, which for `auto` is the CPU's. It runs on the ThreadLimit of each
/// call.
std::unique_ptr<Engine> make_engine(const Network& network, EngineState state, const Context& context);

/// An engine that learns nothing, in float32 whatever training used. Its steps only measure the loss of
/// frozen groups. Independent blocks decode by the mean of their decoders' inputs.
std::unique_ptr<Engine> make_inference_engine(const Layer& layer, const Context& context);
std::size_t inference_batch_size(const Layer& layer);

/// Throws InputError if `make_engine` would. Call it before long work.
void require_engine(Precision precision, const Context& context);

/// A layer as an engine sees it, in steps of at most `batch_size` rows.
Network network_of(const Layer& layer, std::size_t batch_size);

/// Those that the context's engine has, float32 first.
std::vector<Precision> precisions_of(const Context& context);

}  // namespace cda
