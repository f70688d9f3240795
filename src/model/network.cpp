#include "model/network.h"

#include <string>

#include "core/random.h"
#include "model/config.h"

namespace cda {
namespace {

std::size_t add_tensor(Network& network, Tensor tensor, std::size_t rows, std::size_t cols) {
  tensor.offset = network.size();
  tensor.rows = rows;
  tensor.cols = cols;
  network.tensors.push_back(std::move(tensor));
  return network.tensors.size() - 1;
}

}  // namespace

void add_linear(Network& network, std::size_t width, Tensor weights, Tensor bias, bool is_transposed) {
  const std::size_t inputs = network.output_width();
  bias.is_bias = true;
  network.layers.push_back({.width = width,
                            .weights = add_tensor(network, std::move(weights), is_transposed ? inputs : width,
                                                  is_transposed ? width : inputs),
                            .bias = add_tensor(network, std::move(bias), 1, width),
                            .is_transposed = is_transposed});
}

// One hidden layer:  y = h(W x + b).
// More:  y = W x + b, and for each further one  y ← y + h(W′ norm(y) + b′),  so that a linear path joins
// input and output. The conditional loss has a Gaussian model for that. There the first layer bends too, and
// the decoder takes norm(y) and learns slowly. The code of cells is linear, so that its distances mean
// something.
void add_layers(Network& network, const Config& config) {
  const std::size_t units = total_units(config);
  const bool has_linear_path = config.loss != Loss::conditional;
  const double bias_rate = config.biases ? 1 : 0;
  const auto add_activation = [&] {
    network.layers.push_back(
        {.type = LayerType::activation, .width = units, .segments = {{units, config.activation}}});
    if (config.depth == 1) network.code = network.layers.size();
    if (config.dropout > 0)
      network.layers.push_back(
          {.type = LayerType::dropout, .width = units, .dropout = static_cast<float>(config.dropout)});
  };
  add_linear(network, units, {.name = "encoder", .is_by_unit = true},
             {.name = "hidden_bias", .is_by_unit = true, .rate = bias_rate});
  network.code = 1;
  if (config.loss != Loss::negative_binomial && (config.depth == 1 || !has_linear_path)) add_activation();
  for (std::size_t k = 2; k <= config.depth; ++k) {
    const std::size_t start = network.layers.size();
    const std::string name = "hidden_" + std::to_string(k);
    network.layers.push_back({.type = LayerType::norm, .width = units});
    add_linear(network, units, {.name = name}, {.name = name + "_bias", .rate = bias_rate});
    add_activation();
    network.code = network.layers.size();
    network.layers.back().skip = network.code - start;
  }
  if (config.depth > 1 && !has_linear_path)
    network.layers.push_back({.type = LayerType::norm, .width = units});
  const std::size_t outputs = network.outputs.back().first + network.outputs.back().size;
  const std::size_t decoder =
      config.tied
          ? 0
          : add_tensor(
                network,
                {.name = "decoder", .is_by_unit = config.depth == 1, .rate = has_linear_path ? 1 : 0.3},
                units, outputs);
  const Tensor bias{.name = "visible_bias", .is_bias = true, .rate = bias_rate};
  network.layers.push_back({.width = outputs,
                            .weights = decoder,
                            .bias = add_tensor(network, bias, decoder_count(config), outputs),
                            .is_transposed = true});
}

Parameters initial_parameters(const Network& network, const Config& config, std::uint64_t seed) {
  Parameters parameters(network.size());
  for (std::size_t t = 0; t < network.tensors.size(); ++t) {
    const Tensor& tensor = network.tensors[t];
    const bool is_decoder = tensor.name == "decoder";
    if (tensor.is_bias || (is_decoder && config.depth > 1)) continue;  // A deep network starts out silent.
    const Key key = t == 0       ? Key(seed, Purpose::encoder)
                    : is_decoder ? Key(seed, Purpose::decoder)
                                 : Key(seed, Purpose::hidden).at(t);
    // Uniform on ±a has a standard deviation of a / √3.
    const double unscaled = config.init == Init::glorot
                                ? std::sqrt(6.0 / static_cast<double>(tensor.cols + tensor.rows))
                                : 0.5 * std::sqrt(3.0 / static_cast<double>(tensor.cols));
    const auto bound = static_cast<float>(config.init_scale * unscaled);
    for (std::size_t i = 0; i < tensor.rows; ++i) {
      const Key row = key.at(i);
      for (std::size_t j = 0; j < tensor.cols; ++j)
        parameters[tensor.offset + i * tensor.cols + j] = bound * (2 * row.uniform(j) - 1);
    }
  }
  return parameters;
}

Network layers_of(Network network, std::size_t from, std::size_t to) {
  if (to < network.layers.size()) network.outputs.clear();
  network.inputs = network.width(from);
  network.layers = {network.layers.data() + from, network.layers.data() + to};
  for (std::size_t t = 0; t < network.tensors.size(); ++t) {
    const auto uses_it = [&](const Layer& layer) {
      return layer.type == LayerType::linear && (layer.weights == t || layer.bias == t);
    };
    if (std::ranges::none_of(network.layers, uses_it)) network.tensors[t].rows = 0;
  }
  return network;
}

Network encoder_of(const Network& network) {
  Network encoder = layers_of(network, 0, network.code);
  for (Segment& segment : encoder.layers.back().segments) {
    if (segment.activation == Activation::thresholded && encoder.layers.back().skip == 0)
      segment.activation = Activation::rectifier;
  }
  return encoder;
}

Network block_of(Network network, std::size_t first, std::size_t count, std::size_t decoder) {
  for (Tensor& tensor : network.tensors) {
    if (tensor.rows == 0) continue;
    if (!tensor.is_by_unit) {
      tensor.offset += decoder * tensor.cols;
      tensor.rows = 1;
    } else {
      tensor.offset += first * (tensor.is_bias ? 1 : tensor.cols);
      (tensor.is_bias ? tensor.cols : tensor.rows) = count;
    }
  }
  for (Layer& layer : network.layers) {
    if (!layer.is_transposed) layer.width = count;
    for (Segment& segment : layer.segments) segment.count = count;
  }
  return network;
}

// V ← V / S;   b′ ← Σ b′ / S
void join_decoders(Network& network, Parameters& parameters) {
  Layer& decoder = network.layers.back();
  const Tensor weights = network.tensors[decoder.weights];
  const Tensor biases = network.tensors[decoder.bias];
  if (decoder.type != LayerType::linear || biases.rows == 1) return;
  network.layers.pop_back();
  add_linear(network, biases.cols, {.is_by_unit = true}, {}, true);
  parameters.resize(network.size());
  float* joined = &parameters[network.tensors.end()[-2].offset];
  const float share = 1 / static_cast<float>(biases.rows);
  for (std::size_t i = 0; i < weights.size(); ++i) joined[i] = share * parameters[weights.offset + i];
  for (std::size_t i = 0; i < biases.size(); ++i)
    joined[weights.size() + i % biases.cols] += share * parameters[biases.offset + i];
}

}  // namespace cda
