#include "engine/cpu/cpu_engine.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/simd.h"
#include "engine/cpu/multiplier.h"
#include "engine/cpu/row_work.h"
#include "engine/cpu/stepper.h"
#include "engine/cpu/team_steps.h"
#include "engine/cpu/thin_kernels.h"

namespace cda {
namespace {

using cpu::kernels;
using cpu::Panel;

class CpuEngine final : public Engine {
 public:
  CpuEngine(const EngineSetup& setup, const EngineState& state, Team* team) : setup_(setup) {
    const Network& network = setup.network;
    const bool is_fused = cpu::has_fused_path(setup);
    weights_.bf16 = is_fused && (setup.precision == Precision::bf16 ||
                                 (setup.precision == Precision::automatic && cpu::has_bf16_products() &&
                                  network.tensors[0].size() >= least_weights_for_bf16));
    // Thin batches are bound by the weights' trips through memory, which sparse inputs don't shorten.
    weights_.is_by_input = is_fused && setup.has_sparse_inputs && network.layers.back().weights != 0 &&
                           setup.batch_size > cpu::thin && team == nullptr;
    for (const Tensor& tensor : network.tensors) {
      const bool is_turned = weights_.is_by_input && weights_.tensors.empty();
      const auto load = [&](Panel& panel, const Parameters& values) {
        if (values.empty()) return;
        const View view(values.data() + tensor.offset, tensor.rows, tensor.cols);
        panel = Panel(is_turned ? transposed(view) : view,
                      weights_.bf16 && &values == &state.parameters && !tensor.is_bias && !is_turned);
      };
      for_each_buffer(load, weights_.tensors.emplace_back(), state);
    }
    if (team != nullptr) team_steps_.emplace(setup_, weights_, *team);
  }

  std::string name() const override { return "cpu"; }
  std::string instruction_set() const override {
    return std::string(instruction_set_name()) + (weights_.bf16 ? " with bf16" : "");
  }

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses) override {
    if (team_steps_) return team_steps_->run(examples, objective, steps, losses);
    if (!stepper_ || !stepper_->fits(objective))
      stepper_ = make_stepper(setup_, weights_, weights_, objective);
    stepper_->run(examples, objective, steps, losses);
  }

  void store(EngineState& state) const override {
    for (std::size_t t = 0; t < weights_.tensors.size(); ++t) {
      const auto copy = [&](const Panel& panel, Parameters& values) {
        if (!panel.empty()) copy_to(view_of(panel, t), &values[setup_.network.tensors[t].offset]);
      };
      for_each_buffer(copy, weights_.tensors[t], state);
    }
  }

  // Each product is followed by one pass over its rows, through all layers up to the next product.
  void forward(std::span<const float> inputs, std::span<float> outputs) const override {
    const std::vector<Layer>& layers = setup_.network.layers;
    const std::size_t rows = inputs.size() / setup_.network.inputs;
    std::vector<Matrix> owned;
    const std::vector<float*> places = places_for(rows, outputs.data(), owned);
    const auto value = [&](std::size_t k) { return k == 0 ? inputs.data() : places[k - 1]; };
    for (std::size_t first = 0, end = 1; first < layers.size(); first = end++) {
      while (end < layers.size() && layers[end].type != LayerType::linear) ++end;
      const std::size_t width = layers[first].width;
      if (const Layer& layer = layers[first]; layer.type == LayerType::linear) {
        const View weights = view_of(weights_.tensors[layer.weights].parameters, layer.weights);
        multiply_rows({value(first), rows, setup_.network.width(first)},
                      layer.is_transposed ? weights : transposed(weights), places[first]);
      }
#pragma omp parallel for schedule(static) if (rows * width > 30'000)
      for (std::size_t start = 0; start < rows * width; start += width) {
        for (std::size_t k = first; k < end; ++k) {
          float* y = places[k] + start;
          layers[k].type == LayerType::linear
              ? kernels().add(weights_.tensors[layers[k].bias].parameters.row(0), y, width)
              : cpu::forward_row(layers[k], {}, value(k) + start, y);
          if (layers[k].skip > 0) kernels().add(value(k + 1 - layers[k].skip) + start, y, width);
        }
      }
    }
  }

 private:
  /// As the network lays the tensor out.
  View view_of(const Panel& panel, std::size_t tensor) const {
    return weights_.is_by_input && tensor == 0 ? transposed(panel.view()) : panel.view();
  }

  /// Where each layer's outputs go. One without parameters overwrites its input, unless a residual path
  /// starts there.
  std::vector<float*> places_for(std::size_t rows, float* outputs, std::vector<Matrix>& owned) const {
    const std::vector<Layer>& layers = setup_.network.layers;
    std::vector<float*> places(layers.size(), outputs);
    std::vector<bool> is_kept(layers.size() + 1);
    for (std::size_t k = layers.size() - 1; k > 0; --k) {
      is_kept[k + 1 - layers[k].skip] = true;
      const bool overwrites = layers[k].type != LayerType::linear && !is_kept[k];
      places[k - 1] =
          overwrites ? places[k] : owned.emplace_back(Matrix::unset(rows, layers[k - 1].width)).data();
    }
    return places;
  }

  EngineSetup setup_;
  cpu::Weights weights_;
  std::unique_ptr<cpu::Stepper> stepper_;
  std::optional<cpu::TeamSteps> team_steps_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const EngineSetup& setup, const EngineState& state, Team* team) {
  return std::make_unique<CpuEngine>(setup, state, team);
}

}  // namespace cda
