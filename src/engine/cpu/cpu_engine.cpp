#include "engine/cpu/cpu_engine.h"

#include <optional>

#include "core/product.h"
#include "core/simd.h"
#include "engine/cpu/field_loss.h"
#include "engine/cpu/pipeline.h"
#include "engine/cpu/team_steps.h"
#include "engine/cpu/thin_kernels.h"
#include "model/parameters.h"

namespace cda {
namespace {

using cpu::kernels;
using cpu::Panel;

Factor factor_of(const Panel& panel) {
  Factor factor(panel.row(0), panel.rows(), panel.cols());
  factor.stride = panel.stride();
  return factor;
}

void transpose_encoder(EngineState& state) {
  for (Parameters* tensors : {&state.parameters, &state.first_moment, &state.second_moment})
    tensors->encoder = transposed_copy(tensors->encoder);
}

/// Calls work(row) for each row of `values`, across the threads.
template <class Work>
void for_each_row(std::span<float> values, std::size_t width, const Work& work) {
#pragma omp parallel for schedule(static) if (values.size() > 100'000)
  for (std::size_t start = 0; start < values.size(); start += width) work(&values[start]);
}

class CpuEngine final : public Engine {
 public:
  CpuEngine(const Network& network, EngineState state, Team* team)
      : network_(network),
        bf16_(network.precision == Precision::bf16 ||
              (network.precision == Precision::automatic && cpu::has_bf16_products() &&
               state.parameters.encoder.values().size() >= least_weights_for_bf16)) {
    // Thin batches are bound by the weights' trips through memory, which sparse inputs don't shorten.
    weights_.is_by_input = network.has_sparse_inputs && !state.parameters.decoder.empty() &&
                           network.batch_size > cpu::thin && team == nullptr;
    if (weights_.is_by_input) transpose_encoder(state);
    for_each_tensor(
        [&](const char*, cpu::Trainable& tensor, const Matrix& value, const Matrix& first,
            const Matrix& second) {
          const bool is_factor =
              (&tensor == &weights_.encoder && !weights_.is_by_input) || &tensor == &weights_.decoder;
          tensor = {Panel(value, bf16_ && is_factor), Panel(first), Panel(second)};
        },
        weights_, state.parameters, state.first_moment, state.second_moment);
    if (team != nullptr) team_steps_.emplace(network, weights_, bf16_, *team);
  }

  std::string name() const override { return "cpu"; }
  std::string instruction_set() const override {
    return std::string(instruction_set_name()) + (bf16_ ? " with bf16" : "");
  }

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses) override {
    if (team_steps_) return team_steps_->run(examples, objective, steps, losses);
    if (!pipeline_ || !pipeline_->fits(objective))
      pipeline_.emplace(network_, weights_, weights_, objective, bf16_);
    pipeline_->run(examples, objective, steps, losses);
  }

  EngineState state() const override {
    EngineState state;
    for_each_tensor(
        [](const char*, const cpu::Trainable& tensor, Matrix& value, Matrix& first, Matrix& second) {
          value = tensor.value.to_matrix();
          first = tensor.first_moment.to_matrix();
          second = tensor.second_moment.to_matrix();
        },
        weights_, state.parameters, state.first_moment, state.second_moment);
    if (weights_.is_by_input) transpose_encoder(state);
    return state;
  }

  void encode(std::span<const float> inputs, Use use, std::span<float> hidden) const override {
    const bool rectified = network_.activation == Activation::thresholded && use == Use::feature;
    const Factor encoder = factor_of(weights_.encoder.value);
    multiply_rows({inputs.data(), inputs.size() / weights_.inputs(), weights_.inputs()},
                  weights_.is_by_input ? encoder : transposed(encoder), hidden.data());
    for_each_row(hidden, weights_.units(), [&](float* row) {
      const float* bias = weights_.hidden_bias.value.row(0);
      if (use == Use::response) return kernels().add(bias, row, weights_.units());
      kernels().activate(rectified ? Activation::rectifier : network_.activation, bias, row,
                         weights_.units());
    });
  }

  void decode(std::span<const float> hidden, std::span<float> outputs) const override {
    multiply_rows({hidden.data(), hidden.size() / weights_.units(), weights_.units()},
                  factor_of(weights_.decoding()), outputs.data());
    const float* bias = weights_.visible_bias.value.row(0);
    for_each_row(outputs, weights_.outputs(), [&](float* row) {
      if (network_.loss == Loss::cross_entropy && !network_.classifies) {
        kernels().activate(Activation::sigmoid, bias, row, weights_.outputs());
      } else {
        kernels().add(bias, row, weights_.outputs());
      }
    });
    std::vector<float> scratch(weights_.outputs());
    for (std::size_t start = 0; !network_.fields.empty() && start < outputs.size(); start += scratch.size()) {
      cpu::field_outputs(network_.fields, &outputs[start], scratch.data());
    }
  }

 private:
  Network network_;
  bool bf16_;
  cpu::Weights weights_;
  std::optional<cpu::Pipeline> pipeline_;
  std::optional<cpu::TeamSteps> team_steps_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const Network& network, EngineState state, Team* team) {
  return std::make_unique<CpuEngine>(network, std::move(state), team);
}

}  // namespace cda
