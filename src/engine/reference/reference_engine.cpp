#include "engine/reference/reference_engine.h"

#include <cmath>

#include "engine/reference/equations.h"
#include "model/parameters.h"

namespace cda {
namespace {

using reference::Vector;
using reference::Weights;

class ReferenceEngine final : public Engine {
 public:
  ReferenceEngine(const Network& network, const EngineState& state)
      : network_(network),
        weights_(converted<double>(state.parameters)),
        first_moment_(converted<double>(state.first_moment)),
        second_moment_(converted<double>(state.second_moment)) {}

  std::string name() const override { return "reference"; }
  std::string instruction_set() const override { return "plain float64"; }

  // The inner loop of Algorithm 1.
  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses) override {
    for (std::size_t n = 0; n < steps.size(); ++n) {
      const Step& step = steps[n];
      losses[n] = reference::loss_and_gradient(network_, weights_, examples, objective, step, gradient_);
      const Step encoder_step{.rate = step.rate * step.encoder_share, .age = step.age};
      for (const Group& group : objective.groups) {
        if (!group.learns) continue;
        update(&Weights::encoder, group, weights_.encoder.cols(), encoder_step);
        update(&Weights::decoder, group, weights_.decoder.cols(), step);
        if (network_.learns_biases) update(&Weights::hidden_bias, group, 1, encoder_step);
      }
      if (!network_.learns_biases) continue;
      update(&Weights::visible_bias, {0, 1}, weights_.visible_bias.cols(),
             {.rate = step.rate, .age = step.visible_age});
    }
  }

  EngineState state() const override {
    return {converted<float>(weights_), converted<float>(first_moment_), converted<float>(second_moment_)};
  }

  void encode(std::span<const float> inputs, Use use, std::span<float> hidden) const override {
    const std::size_t width = weights_.encoder.cols();
    const std::size_t units = weights_.encoder.rows();
    for (std::size_t row = 0; row < inputs.size() / width; ++row) {
      const Vector x(inputs.data() + row * width, inputs.data() + (row + 1) * width);
      for (std::size_t unit = 0; unit < units; ++unit) {
        hidden[row * units + unit] =
            static_cast<float>(reference::encode_unit(network_.activation, weights_, unit, x, use));
      }
    }
  }

  void decode(std::span<const float> hidden, std::span<float> outputs) const override {
    const std::size_t units = weights_.encoder.rows();
    for (std::size_t row = 0; row < hidden.size() / units; ++row) {
      const Vector y(hidden.data() + row * units, hidden.data() + (row + 1) * units);
      const Vector z =
          reference::output_function(network_, reference::decoder_input(weights_, {{{0, units}}}, y));
      std::ranges::copy(z, &outputs[row * z.size()]);
    }
  }

 private:
  /// Updates the part of a tensor that belongs to `group`, where each unit has `width` values.
  ///   sgd:       θ ← θ − α g
  ///   momentum:  m ← μ m + g;   θ ← θ − α m
  ///   adam:      m ← μ m + (1 − μ) g;   v ← β v + (1 − β) g²;   θ ← θ − α m̂ / (√v̂ + ε),
  ///              with m̂ = m / (1 − μᵗ) and v̂ = v / (1 − βᵗ)
  void update(BasicMatrix<double> Weights::*tensor, const Group& group, std::size_t width, const Step& step) {
    const double mu = network_.momentum;
    const double beta = adam_square_decay;
    for (std::size_t i = group.first * width; i < (group.first + group.count) * width; ++i) {
      const double g = (gradient_.*tensor).values()[i];
      double direction = g;
      if (network_.optimizer == Optimizer::momentum) {
        double& m = (first_moment_.*tensor).values()[i];
        direction = m = mu * m + g;
      } else if (network_.optimizer == Optimizer::adam) {
        double& m = (first_moment_.*tensor).values()[i];
        double& v = (second_moment_.*tensor).values()[i];
        m = mu * m + (1 - mu) * g;
        v = beta * v + (1 - beta) * g * g;
        const auto t = static_cast<double>(step.age);
        direction = m / (1 - std::pow(mu, t)) / (std::sqrt(v / (1 - std::pow(beta, t))) + adam_epsilon);
      }
      (weights_.*tensor).values()[i] -= step.rate * direction;
    }
  }

  Network network_;
  Weights weights_;
  Weights first_moment_;
  Weights second_moment_;
  Weights gradient_;
};

}  // namespace

std::unique_ptr<Engine> make_reference_engine(const Network& network, const EngineState& state) {
  return std::make_unique<ReferenceEngine>(network, state);
}

}  // namespace cda
