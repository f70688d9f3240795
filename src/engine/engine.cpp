#include "engine/engine.h"

#include <algorithm>

#include "cda/error.h"
#include "engine/cpu/cpu_engine.h"
#include "engine/cpu/multiplier.h"
#include "engine/reference/reference_engine.h"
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

void require_engine(Precision precision, const Context& context) {
  if (context.device == Device::cuda) {
    throw InputError("this build of cda has no CUDA engine. Use the device cpu or auto.");
  }
  if (precision == Precision::bf16 && context.device != Device::reference && !supports_bf16(context)) {
    throw InputError("this processor has no bf16 products. Use the precision float32 or auto.");
  }
}

std::unique_ptr<Engine> make_engine(const Network& network, EngineState state, const Context& context) {
  require_engine(network.precision, context);
  if (network.optimizer != Optimizer::sgd && state.first_moment.encoder.empty()) {
    state.first_moment = zeros_like(state.parameters);
    if (network.optimizer == Optimizer::adam) state.second_moment = state.first_moment;
  }
  if (context.device == Device::reference) return make_reference_engine(network, state);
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

bool supports_bf16(const Context& context) {
  return context.device != Device::reference && cpu::has_bf16_products();
}

}  // namespace cda
