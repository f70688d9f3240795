#include "engine/cuda/device_network.h"

#include <algorithm>

#include "cda/error.h"

namespace cda::gpu {

DeviceNetwork::DeviceNetwork(Gpu& device, EngineSetup given, const EngineState& state)
    : gpu(device),
      setup(std::move(given)),
      fields(gpu, setup.network.fields),
      runs(gpu, setup.network.outputs),
      positions(gpu, setup.network.positions),
      revealed_by(gpu, setup.network.revealed_by) {
  const Network& network = setup.network;
  if (setup.noise.kind > Corruption::swap ||
      std::ranges::any_of(network.layers,
                          [](const Layer& layer) { return layer.type > LayerType::dropout; }) ||
      std::ranges::any_of(network.outputs,
                          [](const Output& run) { return run.likelihood > Loss::conditional; })) {
    throw InputError("the CUDA engine has no kernel for this noise, layer or loss. Use the device cpu.");
  }
  if (setup.precision == Precision::automatic)
    setup.precision = gpu.has_short_formats() && network.tensors[0].size() >= least_weights_for_bf16
                          ? Precision::bf16
                          : Precision::float32;
  for (const Tensor& tensor : network.tensors) {
    const auto upload = [&](DeviceMatrix& matrix, const Parameters& values) {
      if (values.empty()) return;
      matrix = {gpu, tensor.rows, tensor.cols, has_bf16() && &values == &state.parameters};
      matrix.upload({values.data() + tensor.offset, tensor.size()});
    };
    for_each_buffer(upload, tensors.emplace_back(), state);
  }
  for (const Layer& layer : network.layers) {
    std::vector<Activation> by_column;
    for (const auto [count, activation] : layer.segments)
      by_column.insert(by_column.end(), count, activation);
    activations.emplace_back(gpu, by_column);
  }
  std::vector<std::size_t> indices;
  for (std::size_t j = 0; j < network.fields.size(); ++j)
    indices.insert(indices.end(), network.fields[j].size, j);
  field_of = {gpu, indices};
}

DeviceValues DeviceNetwork::values_for(std::size_t rows, const Objective& groups) const {
  DeviceValues values{.moments = {gpu, rows, 4},
                      .group_part = {gpu, groups.size() > 1 ? rows : 0, setup.network.units(), has_bf16()}};
  for (std::size_t g = 0; g < groups.size(); ++g)
    values.inputs.emplace_back(gpu, rows, setup.network.inputs, has_bf16());
  for (const Layer& layer : setup.network.layers)
    values.outputs.emplace_back(gpu, rows, layer.width, has_bf16());
  return values;
}

DeviceTensor DeviceNetwork::tensor(std::size_t index) const {
  const auto& [value, first, second, average] = tensors[index];
  return {value.cells(),
          {value.cells().values, first.cells().values, second.cells().values, average.cells().values},
          index};
}

void DeviceNetwork::copy(const Cells& from, const Cells& to, std::size_t rows, std::size_t count) const {
  gpu.launch(LayerCells{.type = LayerType::dropout, .x = from, .out = to}, rows, count);  // It drops nothing.
}

void DeviceNetwork::launch_layer(std::size_t k, LayerCells cells, const DeviceValues& values) const {
  const Layer& layer = setup.network.layers[k];
  const std::size_t rows = values.moments.rows();
  cells.type = layer.type;
  cells.x = (k == 0 ? values.inputs.back() : values.outputs[k - 1]).cells();
  cells.bias = tensors[layer.bias].parameters.cells().values;
  cells.activations = activations[k].data();
  cells.moments = values.moments.cells();
  cells.dropout = layer.dropout;
  cells.layer = k;
  cells.noise = setup.noise;
  if (layer.type == LayerType::norm)
    gpu.launch(RowMoments{cells.x, cells.delta, layer.width, cells.moments}, rows, 1);
  gpu.launch(cells, rows, setup.network.width(cells.delta.values == nullptr ? k + 1 : k));
}

void DeviceNetwork::forward(const DeviceValues& values, const Objective& groups, Precision precision,
                            const Timetable& timetable) const {
  const auto value = [&](std::size_t k) -> const DeviceMatrix& {
    return k == 0 ? values.inputs.back() : values.outputs[k - 1];
  };
  for (std::size_t k = 0; const Layer& layer : setup.network.layers) {
    const DeviceMatrix& weights = tensors[layer.weights].parameters;
    const DeviceMatrix& y = values.outputs[k];
    if (layer.type == LayerType::linear && (k > 0 || groups.size() == 1))
      multiply(gpu, precision, value(k).all(),
               layer.is_transposed ? weights.all() : weights.all().transposed(), y.all());
    for (std::size_t g = 0; k == 0 && groups.size() > 1 && g < groups.size(); ++g) {
      const Block block = weights.block(groups[g].first, groups[g].count).transposed();
      multiply(gpu, precision, values.inputs[g].all(), block, (g == 0 ? y : values.group_part).all());
      if (g > 0)
        copy(values.group_part.cells(), from_column(y.cells(), groups[g].first), y.rows(), groups[g].count);
    }
    launch_layer(k,
                 {.added = layer.skip > 0 ? value(k + 1 - layer.skip).cells() : Cells{},
                  .out = y.cells(),
                  .timetable = timetable},
                 values);
    ++k;
  }
}

}  // namespace cda::gpu
