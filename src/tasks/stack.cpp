#include "tasks/stack.h"

#include <algorithm>
#include <cmath>

#include "core/memory.h"
#include "core/moments.h"
#include "core/product.h"
#include "data/sampling.h"
#include "io/gather.h"
#include "model/network.h"

namespace cda {
namespace {

constexpr std::size_t rows_for_spreads = 8000;
constexpr auto name_above = "the features of the layer below";

Matrix handed_up(const Autoencoder& layer, Stack::Values values) {
  Matrix& outputs = values.outputs;
#pragma omp parallel for schedule(static) if (outputs.values().size() > 100'000)
  for (std::size_t i = 0; i < outputs.rows(); ++i) {
    std::ranges::transform(
        outputs.row(i), layer.response_spread.values(), outputs.row(i).begin(),
        [](float a, float spread) { return std::log(std::abs(a) / spread + response_floor); });
  }
  if (layer.config.relay == 0) return std::move(outputs);
  for (float& x : values.inputs.values()) x *= static_cast<float>(layer.config.relay);
  return beside(outputs, values.inputs);
}

Matrix spread_of_responses(const Autoencoder& layer, const Rows& rows, const Context& context) {
  const Forward first_layer(layers_of(layer.network, 0, 1), layer.members[0], context);
  ColumnMoments moments(layer.network.units());
  for_each_chunk(rows.count(), std::max({layer.width, layer.network.inputs, layer.network.units()}),
                 "measuring", context, [&](std::size_t first, std::size_t count) {
                   const Matrix responses =
                       first_layer(transformed(layer.transforms, rows, first, count).values);
                   for (std::size_t i = 0; i < count; ++i) moments.add(responses.row(i));
                 });
  return moments.spreads();
}

}  // namespace

Stack::Stack(std::span<const Autoencoder> layers, const Context& context) : layers_(layers) {
  for (const Autoencoder& layer : layers)
    encoders_.emplace_back(
        layer.response_spread.empty() ? encoder_of(layer.network) : layers_of(layer.network, 0, 1),
        layer.members[0], context);
}

// A product packs wide weights anew for each chunk, which only some 2000 rows repay.
std::size_t Stack::chunk_width() const {
  std::size_t width = 0;
  for (const Autoencoder& layer : layers_)
    width = std::max({width, layer.width, layer.network.inputs, layer.network.units()});
  return std::max(std::min<std::size_t>(width, 1000), width / 4);
}

std::vector<Stack::Values> Stack::pass(const Rows& rows, std::size_t first, std::size_t count) const {
  std::vector<Values> all(layers_.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    const Rows below = k == 0 ? rows : Rows(handed_up(layers_[k - 1], all[k - 1]), name_above);
    all[k].inputs = transformed(layers_[k].transforms, below, k == 0 ? first : 0, count).values;
    all[k].outputs = encoders_[k](all[k].inputs);
  }
  return all;
}

void Stack::encode(const Rows& rows, std::size_t first, std::size_t count, std::size_t offset,
                   std::span<float> features) const {
  const std::size_t width = features.size() / count;
  if (layers_.size() == 1 && width == layers_[0].network.units() && layers_[0].response_spread.empty())
    return encoders_[0](transformed(layers_[0].transforms, rows, first, count).values, features);
  const std::vector<Values> all = pass(rows, first, count);
  for (std::size_t k = 0, start = 0; k < all.size(); start += all[k++].outputs.cols()) {
    const std::size_t from = std::max(offset, start);
    const std::size_t to = std::min(offset + width, start + all[k].outputs.cols());
    if (from >= to) continue;
    const float least = layers_[k].response_spread.empty() ? -INFINITY : 0;
#pragma omp parallel for schedule(static) if (features.size() > 100'000)
    for (std::size_t i = 0; i < count; ++i) {
      std::ranges::transform(all[k].outputs.row(i).subspan(from - start, to - from),
                             &features[i * width + from - offset],
                             [=](float y) { return std::max(y, least); });
    }
  }
}

Matrix Stack::encode(const Rows& rows, FeatureRange range, const Context& context) const {
  require_memory(sizeof(float) * static_cast<double>(rows.count()) * static_cast<double>(range.count),
                 "holding the features of " + rows.name(), "Use fewer rows at a time, or fewer units.");
  Matrix features = Matrix::unset(rows.count(), range.count);
  for_each_chunk(rows.count(), chunk_width(), "encoding", context, [&](std::size_t first, std::size_t count) {
    encode(rows, first, count, range.first,
           features.values().subspan(first * range.count, count * range.count));
  });
  return features;
}

Rows rows_above(Autoencoder& layer, const Rows& rows, const Context& context) {
  if (hands_up_magnitudes(layer.config) && layer.response_spread.empty())
    layer.response_spread =
        spread_of_responses(layer, sample_of(rows, rows_for_spreads, layer.config.seed), context);
  const Stack stack({&layer, 1}, context);
  const auto chunk = [&](std::size_t first, std::size_t count) {
    return handed_up(layer, std::move(stack.pass(rows, first, count)[0]));
  };
  return gathered(rows, {name_above, "encoding", handed_up_width(layer.config, layer.network.inputs), chunk},
                  context);
}

}  // namespace cda
