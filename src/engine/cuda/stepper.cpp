#include "engine/cuda/stepper.h"

#include <algorithm>

namespace cda::gpu {
namespace {

std::vector<DeviceMatrix> gradients_of(Gpu& gpu, const Network& network) {
  std::vector<DeviceMatrix> gradients;
  for (const Tensor& tensor : network.tensors)
    gradients.emplace_back(gpu, tensor.is_bias ? 0 : tensor.rows, tensor.cols);
  return gradients;
}

bool has_softmaxes(const Network& network) {
  return network.outputs[0].likelihood != Loss::cross_entropy &&
         network.outputs[0].likelihood != Loss::squared;
}

}  // namespace

Stepper::Stepper(const DeviceNetwork& network, const Examples& examples, const Objective& objective)
    : network_(network),
      values_(network.values_for(setup_.batch_size, objective)),
      deltas_(network.values_for(setup_.batch_size, {}).outputs),
      run_losses_(gpu_, has_softmaxes(setup_.network) ? setup_.batch_size : 0, setup_.network.output_width()),
      gradients_(needs_no_gradient_ ? std::vector<DeviceMatrix>() : gradients_of(gpu_, setup_.network)),
      column_losses_(gpu_, setup_.network.output_width()),
      step_losses_(gpu_, most_queued_steps),
      feed_(gpu_, setup_, examples) {}

void Stepper::run(const Objective& objective, std::span<const Step> steps, std::span<double> losses) {
  auto recording =
      std::ranges::find_if(recordings_, [&](const auto& known) { return known.first == objective; });
  if (recording == recordings_.end())
    recording = recordings_.emplace(recording, objective, gpu_.record([&] { take_step(objective); }));
  std::span<double> awaited;
  for (std::size_t done = 0; done < steps.size(); done += awaited.size()) {
    const std::size_t count = feed_.queue(steps.subspan(done));
    step_losses_.download(awaited);  // Only now, so that streamed rows are packed while the GPU works.
    for (std::size_t n = 0; n < count; ++n) recording->second();
    awaited = losses.subspan(done, count);
  }
  step_losses_.download(awaited);
}

void Stepper::take_step(const Objective& objective) const {
  for (std::size_t g = 0; g < objective.size(); ++g) {
    gpu_.launch(Gather{feed_.timetable(), feed_.inputs(), setup_.noise,
                       static_cast<float>(objective[g].level), objective[g].stream, network_.fields.data(),
                       network_.field_of.data(), values_.inputs[g].cells()},
                setup_.batch_size, setup_.network.inputs);
  }
  network_.forward(values_, objective, setup_.precision,
                   setup_.is_training ? feed_.timetable() : Timetable{});
  find_errors(objective);
  for (std::size_t k = layers_.size(); setup_.is_training && --k > 0;) backward(k);
  for (const Slice& slice : learning_slices(setup_, objective)) descend(slice);
  gpu_.launch(EndStep{feed_.timetable(), column_losses_.data(), step_losses_.data()},
              setup_.network.output_width(), 1);
}

void Stepper::find_errors(const Objective& objective) const {
  const Network& network = setup_.network;
  const Targets x{feed_.timetable(), feed_.targets(),
                  scores_only_hidden(network, objective) ? values_.inputs.back().cells() : Cells{},
                  network_.revealed_by.data()};
  const Cells a = values_.outputs.back().cells();
  if (has_softmaxes(network))
    gpu_.launch(SoftmaxLoss{x, network_.runs.data(), network_.positions.data(), a, run_losses_.cells()},
                setup_.batch_size, network.outputs.size());
  gpu_.launch(FindErrors{x, network.outputs[0].likelihood, a, run_losses_.cells(), deltas_.back().cells(),
                         column_losses_.data()},
              setup_.batch_size, network.output_width());
}

// dL/dX of layer k, with what comes back along a residual path that starts there.
void Stepper::backward(std::size_t k) const {
  LayerCells cells{
      .delta = deltas_[k].cells(), .out = deltas_[k - 1].cells(), .timetable = feed_.timetable()};
  for (std::size_t later = k; later < layers_.size(); ++later) {
    if (layers_[later].skip == later + 1 - k) cells.added = deltas_[later].cells();
  }
  if (layers_[k].type == LayerType::linear) {
    const Block weights = network_.tensors[layers_[k].weights].parameters.all();
    multiply(gpu_, setup_.precision, deltas_[k].all(),
             layers_[k].is_transposed ? weights.transposed() : weights, deltas_[k - 1].all());
    if (cells.added.values == nullptr && !network_.has_bf16()) return;
  }
  network_.launch_layer(k, cells, values_);
}

// ∇W = δᵀ X, or Xᵀ δ where it lies transposed. Tied layers' terms add up.
void Stepper::descend(const Slice& slice) const {
  const DeviceTensor tensor = network_.tensor(slice.tensor);
  const DeviceMatrix& sum =
      needs_no_gradient_ ? network_.tensors[slice.tensor].parameters : gradients_[slice.tensor];
  float keep = needs_no_gradient_ ? 1 : 0;
  for (std::size_t k = 0; k < layers_.size(); ++k) {
    const Layer& layer = layers_[k];
    if (layer.type == LayerType::linear && layer.bias == slice.tensor)
      return gpu_.launch(DescendBias{feed_.timetable(), deltas_[k].cells(), tensor, slice.col},
                         setup_.batch_size, slice.cols);
    if (layer.type != LayerType::linear || layer.weights != slice.tensor) continue;
    const DeviceMatrix& x = k == 0 ? values_.inputs[slice.group] : values_.outputs[k - 1];
    Block left{(layer.is_transposed ? x : deltas_[k]).cells(), setup_.batch_size, slice.rows};
    if (slice.row > 0) {
      network_.copy(from_column(left.cells, slice.row), values_.group_part.cells(), left.rows, left.cols);
      left.cells = values_.group_part.cells();
    }
    multiply(gpu_, setup_.precision, left.transposed(), (layer.is_transposed ? deltas_[k] : x).all(),
             sum.block(slice.row, slice.rows), std::exchange(keep, 1));
  }
  if (!needs_no_gradient_)
    gpu_.launch(Descend{feed_.timetable(), sum.block(slice.row, slice.rows).cells, tensor, slice.row},
                slice.rows, slice.cols);
}

}  // namespace cda::gpu
