#include "engine/cuda/cuda_engine.h"

#include <mutex>
#include <optional>

#include "engine/cuda/stepper.h"
#include "model/option_table.h"

namespace cda::gpu {
namespace {

DeviceNetwork uploaded(Gpu& gpu, const Network& settings, const EngineState& state) {
  DeviceNetwork network{settings};
  if (settings.precision == Precision::automatic) {
    const bool gains =
        gpu.has_short_formats() && state.parameters.encoder.values().size() >= least_weights_for_bf16;
    network.settings.precision = gains ? Precision::bf16 : Precision::float32;
  }
  for_each_tensor(
      [&](const char*, Trainable& tensor, const Matrix& value, const Matrix& first, const Matrix& second) {
        tensor = {{gpu, value, network.has_bf16()}, {gpu, first}, {gpu, second}};
      },
      network, state.parameters, state.first_moment, state.second_moment);

  const std::vector<Field> fields =
      settings.classifies ? std::vector<Field>{{0, false, network.outputs()}} : settings.fields;
  network.fields = {gpu, fields};
  network.field_count = fields.size();
  std::vector<std::size_t> field_of;
  for (std::size_t j = 0; j < settings.fields.size(); ++j) field_of.resize(settings.fields[j].end(), j);
  network.field_of = {gpu, field_of};
  return network;
}

class CudaEngine final : public Engine {
 public:
  CudaEngine(std::unique_ptr<Gpu> gpu, const Network& settings, const EngineState& state)
      : gpu_(std::move(gpu)), network_(uploaded(*gpu_, settings, state)) {}

  std::string name() const override { return "cuda"; }
  std::string instruction_set() const override {
    return gpu_->name() + " with " + std::string(name_of(network_.settings.precision));
  }

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses) override {
    if (!stepper_ || !stepper_->fits(examples, objective))
      stepper_.emplace(*gpu_, network_, examples, objective);
    stepper_->run(objective, steps, losses);
  }

  EngineState state() const override {
    const std::scoped_lock lock(queue_);
    EngineState state;
    for_each_tensor(
        [](const char*, const Trainable& tensor, Matrix& value, Matrix& first, Matrix& second) {
          value = tensor.value.to_matrix();
          first = tensor.first_moment.to_matrix();
          second = tensor.second_moment.to_matrix();
        },
        network_, state.parameters, state.first_moment, state.second_moment);
    return state;
  }

  void encode(std::span<const float> inputs, Use use, std::span<float> hidden) const override {
    const std::scoped_lock lock(queue_);
    const Activation activation = network_.settings.activation;
    const bool rectified = activation == Activation::thresholded && use == Use::feature;
    layer(inputs, network_.encoder.value.all().transposed(),
          {.bias = network_.hidden_bias.value.cells().values,
           .activation = rectified ? Activation::rectifier : activation,
           .is_linear = use == Use::response})
        .download(hidden);
  }

  void decode(std::span<const float> hidden, std::span<float> outputs) const override {
    const std::scoped_lock lock(queue_);
    const Network& settings = network_.settings;
    const DeviceMatrix decoded =
        layer(hidden, network_.decoding().all(),
              {.bias = network_.visible_bias.value.cells().values,
               .activation = Activation::sigmoid,
               .is_linear = settings.loss != Loss::cross_entropy || settings.classifies});
    if (!settings.fields.empty())
      gpu_->launch(FieldOutputs{decoded.cells(), network_.fields.data()}, decoded.rows(),
                   network_.field_count);
    decoded.download(outputs);
  }

 private:
  /// h(rows · weights + b), in float32.
  DeviceMatrix layer(std::span<const float> rows, const Block& weights, Activate activate) const {
    const DeviceMatrix given(*gpu_, rows.size() / weights.rows, weights.rows);
    given.upload(rows);
    DeviceMatrix result(*gpu_, given.rows(), weights.cols);
    if (rows.empty()) return result;
    multiply(*gpu_, Precision::float32, given.all(), weights, result.all());
    activate.a = result.cells();
    gpu_->launch(activate, result.rows(), result.cols());
    return result;
  }

  std::unique_ptr<Gpu> gpu_;
  mutable std::mutex queue_;  // Const calls may come from several threads.
  DeviceNetwork network_;
  std::optional<Stepper> stepper_;
};

}  // namespace
}  // namespace cda::gpu

std::unique_ptr<cda::Engine> cda::make_cuda_engine(std::unique_ptr<gpu::Gpu> gpu, const Network& network,
                                                   const EngineState& state) {
  return std::make_unique<gpu::CudaEngine>(std::move(gpu), network, state);
}
