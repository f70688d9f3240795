#include "engine/cuda/cuda_engine.h"

#include <mutex>
#include <optional>

#include "engine/cuda/stepper.h"
#include "model/option_table.h"

namespace cda::gpu {
namespace {

class CudaEngine final : public Engine {
 public:
  CudaEngine(std::unique_ptr<Gpu> gpu, const EngineSetup& setup, const EngineState& state)
      : gpu_(std::move(gpu)), network_(*gpu_, setup, state) {}

  std::string name() const override { return "cuda"; }
  std::string instruction_set() const override {
    return gpu_->name() + " with " + std::string(name_of(network_.setup.precision));
  }

  void run(const Examples& examples, const Objective& objective, std::span<const Step> steps,
           std::span<double> losses) override {
    if (!stepper_ || !stepper_->fits(examples, objective)) stepper_.emplace(network_, examples, objective);
    stepper_->run(objective, steps, losses);
  }

  void store(EngineState& state) const override {
    const std::scoped_lock lock(queue_);
    for (std::size_t t = 0; const Tensor& tensor : network_.setup.network.tensors) {
      const auto download = [&](const DeviceMatrix& matrix, Parameters& values) {
        if (!values.empty()) matrix.download({values.data() + tensor.offset, tensor.size()});
      };
      for_each_buffer(download, network_.tensors[t++], state);
    }
  }

  void forward(std::span<const float> inputs, std::span<float> outputs) const override {
    if (inputs.empty()) return;
    const std::scoped_lock lock(queue_);
    const Network& network = network_.setup.network;
    const Objective all{{0, network.units()}};
    const DeviceValues values = network_.values_for(inputs.size() / network.inputs, all);
    values.inputs[0].upload(inputs);
    network_.forward(values, all, Precision::float32);
    values.outputs.back().download(outputs);
  }

 private:
  std::unique_ptr<Gpu> gpu_;
  mutable std::mutex queue_;  // Const calls may come from several threads.
  DeviceNetwork network_;
  std::optional<Stepper> stepper_;
};

}  // namespace
}  // namespace cda::gpu

std::unique_ptr<cda::Engine> cda::make_cuda_engine(std::unique_ptr<gpu::Gpu> gpu, const EngineSetup& setup,
                                                   const EngineState& state) {
  return std::make_unique<gpu::CudaEngine>(std::move(gpu), setup, state);
}
