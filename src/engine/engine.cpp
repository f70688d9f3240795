#include "engine/engine.h"

#include <algorithm>

#include "cda/error.h"
#include "core/message.h"
#include "engine/cpu/cpu_engine.h"
#include "engine/cpu/multiplier.h"
#include "engine/cuda/cuda_engine.h"
#include "engine/cuda/open.h"
#include "engine/reference/reference_engine.h"
#include "model/option_table.h"
#include "model/parameters.h"

namespace cda {

namespace {

std::vector<Field> fields_of(const Layer& layer) {
  if (layer.config.loss == Loss::multinomial) return {{0, false, layer.preparation.width}};
  std::vector<Field> fields;
  for (const Coding& coding : layer.preparation.codings) {
    fields.push_back({fields.empty() ? 0 : fields.back().end(), coding.is_number(), coding.classes});
  }
  return fields;
}

}  // namespace

std::vector<Precision> precisions_of(const Context& context) {
  using enum Precision;
  if (context.device == Device::cuda && gpu::open_gpu()->has_short_formats()) return {float32, tf32, bf16};
  const bool is_cpu = context.device == Device::cpu || context.device == Device::automatic;
  if (is_cpu && cpu::has_bf16_products()) return {float32, bf16};
  return {float32};
}

void require_engine(Precision precision, const Context& context) {
  if (context.device == Device::reference) return;
  if (std::ranges::count(precisions_of(context), precision) > 0 || precision == Precision::automatic) return;
  const bool is_gpu = context.device == Device::cuda;
  throw InputError(message(is_gpu ? "this GPU" : "this processor", " has no ", name_of(precision),
                           " products. Use the precision float32 or auto",
                           is_gpu ? "." : ", or the device cuda."));
}

std::unique_ptr<Engine> make_engine(const Network& network, EngineState state, const Context& context) {
  require_engine(network.precision, context);
  state = with_moments(network.optimizer, std::move(state));
  if (context.device == Device::reference) return make_reference_engine(network, state);
  if (context.device == Device::cuda) return make_cuda_engine(gpu::open_gpu(), network, state);
  return make_cpu_engine(network, std::move(state));
}

Network network_of(const Layer& layer, std::size_t batch_size) {
  const Config& config = layer.config;
  return {.noise = {config.corruption, config.seed, layer.preparation.pepper, layer.preparation.salt},
          .activation = config.activation,
          .loss = config.loss,
          .learns_biases = config.biases,
          .optimizer = config.optimizer,
          .momentum = config.momentum,
          .precision = config.precision,
          .batch_size = batch_size,
          .fields = fields_of(layer)};
}

std::size_t inference_batch_size(const Layer& layer) {
  return std::clamp<std::size_t>(2'000'000 / layer.parameters.encoder.cols(), 8, 256);
}

std::unique_ptr<Engine> make_inference_engine(const Layer& layer, const Context& context) {
  Network network = network_of(layer, inference_batch_size(layer));
  network.learns_biases = false;
  network.optimizer = Optimizer::sgd;  // It has no moments to allocate.
  network.precision = Precision::float32;
  return make_engine(network, {with_one_decoder(layer.parameters)}, context);
}

}  // namespace cda
