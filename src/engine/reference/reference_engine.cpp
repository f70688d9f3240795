#include "engine/reference/reference_engine.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "engine/reference/equations.h"
#include "engine/updates.h"

namespace cda {
namespace {

using reference::Vector;

class ReferenceEngine final : public Engine {
 public:
  ReferenceEngine(EngineSetup setup, const EngineState& state) : setup_(std::move(setup)) {
    for_each_buffer([](Vector& own, const Parameters& given) { own.assign(given.begin(), given.end()); },
                    state_, state);
  }

  std::string name() const override { return "reference"; }
  std::string instruction_set() const override { return "plain float64"; }

  // The inner loop of Algorithm 1.
  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses) override {
    for (std::size_t n = 0; n < steps.size(); ++n) {
      losses[n] =
          reference::loss_and_gradient(setup_, state_.parameters, examples, objective, steps[n], gradient_);
      for (const Slice& slice : learning_slices(setup_, objective)) {
        const Tensor& tensor = setup_.network.tensors[slice.tensor];
        const std::size_t first = tensor.offset + slice.row * tensor.cols + slice.col;
        for (std::size_t i = first; i < first + slice.rows * slice.cols; ++i) update(i, tensor, steps[n]);
      }
    }
  }

  void store(EngineState& state) const override {
    for_each_buffer([](const Vector& own, Parameters& given) { given.assign(own.begin(), own.end()); },
                    state_, state);
  }

  void forward(std::span<const float> inputs, std::span<float> outputs) const override {
    const Network& network = setup_.network;
    const Objective all{{0, network.units()}};
    for (std::size_t row = 0; row < inputs.size() / network.inputs; ++row) {
      const auto x = inputs.subspan(row * network.inputs, network.inputs);
      reference::Pass pass{network, state_.parameters, all, {Vector(x.begin(), x.end())}};
      reference::forward(pass);
      std::ranges::copy(pass.values.back(), &outputs[row * network.output_width()]);
    }
  }

 private:
  ///   sgd:       θ ← θ − α g
  ///   momentum:  m ← μ m + g;   θ ← θ − α m
  ///   adam:      m ← μ m + (1 − μ) g;   v ← β v + (1 − β) g²;   θ ← θ − α m̂ / (√v̂ + ε),
  ///              with m̂ = m / (1 − μᵗ) and v̂ = v / (1 − βᵗ)
  /// A weight also loses α λ θ, and its running mean moves towards it.
  void update(std::size_t i, const Tensor& tensor, const Step& step) {
    const double mu = setup_.momentum;
    const double beta = adam_square_decay;
    const std::uint64_t age = tensor.is_by_unit ? step.block_age : step.age;
    const double g = gradient_[i];
    double direction = g;
    if (setup_.optimizer == Optimizer::momentum) {
      direction = state_.first_moment[i] = mu * state_.first_moment[i] + g;
    } else if (setup_.optimizer == Optimizer::adam) {
      const double m = state_.first_moment[i] = mu * state_.first_moment[i] + (1 - mu) * g;
      const double v = state_.second_moment[i] = beta * state_.second_moment[i] + (1 - beta) * g * g;
      const auto t = static_cast<double>(age);
      direction = m / (1 - std::pow(mu, t)) / (std::sqrt(v / (1 - std::pow(beta, t))) + adam_epsilon);
    }
    double& theta = state_.parameters[i];
    theta -= step.rate * tensor.rate * (direction + (tensor.is_bias ? 0 : setup_.weight_decay * theta));
    if (setup_.average > 0) state_.average[i] += averaging_share(setup_, age) * (theta - state_.average[i]);
  }

  EngineSetup setup_;
  Learnt<Vector> state_;
  Vector gradient_;
};

}  // namespace

std::unique_ptr<Engine> make_reference_engine(const EngineSetup& setup, const EngineState& state) {
  return std::make_unique<ReferenceEngine>(setup, state);
}

}  // namespace cda
