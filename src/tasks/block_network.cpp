#include "tasks/block_network.h"

#include <algorithm>
#include <cmath>

#include "model/parameters.h"

namespace cda {
namespace {

double mean_corrupted(const Noise& noise, double x, double level) {
  if (noise.kind == Corruption::gaussian) return x;
  return (1 - level) * x + (noise.kind == Corruption::mask ? 0 : level * (noise.pepper + noise.salt) / 2);
}

/// E x̃ + strength · (x̃ − E x̃)
Matrix jittered(Matrix inputs, Noise noise, const Group& group, const Jitter& jitter) {
  if (noise.kind == Corruption::swap) return inputs;  // It would need the training rows.
  noise.seed = jitter.seed;
#pragma omp parallel for schedule(static) if (inputs.values().size() > 10'000)
  for (std::size_t i = 0; i < inputs.rows(); ++i) {
    const Key key = noise.key(jitter.step, group.stream, jitter.first_row + i);
    for (std::size_t j = 0; j < inputs.cols(); ++j) {
      double x = mean_corrupted(noise, inputs(i, j), group.level);
      if (jitter.strength > 0) x += jitter.strength * (noise.corrupt(inputs(i, j), group.level, key, j) - x);
      inputs(i, j) = static_cast<float>(x);
    }
  }
  return inputs;
}

}  // namespace

BlockNetwork::BlockNetwork(const Layer& layer, const Context& context)
    : noise_(network_of(layer, 1).noise), decoder_(make_inference_engine(layer, context)) {
  const std::vector<double> levels = trained_levels(layer);
  for (std::size_t s = 0; s < levels.size(); ++s) {
    const Group group{units_, layer.config.units[s], levels[s], layer.config.independent_noise ? s : 0};
    const Layer part{.config = layer.config,
                     .parameters = part_of(layer.parameters, {group.first, group.count})};
    blocks_.push_back({group, make_inference_engine(part, context)});
    units_ += group.count;
  }
}

Matrix BlockNetwork::reconstruct(const Matrix& inputs, const Jitter& jitter) const {
  Matrix hidden(inputs.rows(), units_);
  for (const auto& [group, encoder] : blocks_) {
    Matrix part(inputs.rows(), group.count);
    encoder->encode(jittered(inputs, noise_, group, jitter).values(), Use::reconstruction, part.values());
    for (std::size_t i = 0; i < part.rows(); ++i) std::ranges::copy(part.row(i), &hidden(i, group.first));
  }
  Matrix outputs(inputs.rows(), inputs.cols());
  decoder_->decode(hidden.values(), outputs.values());
  return outputs;
}

}  // namespace cda
