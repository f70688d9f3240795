#include "train/stack.h"

#include <cmath>

#include "core/chunks.h"
#include "core/memory.h"
#include "core/moments.h"
#include "engine/engine.h"
#include "model/config.h"
#include "prepare/gather.h"
#include "prepare/preparation.h"

namespace cda {
namespace {

constexpr std::size_t rows_for_spreads = 8000;
constexpr auto name_above = "the features of the layer below";

bool is_thresholded(const Layer& layer) {
  return layer.config.activation == Activation::thresholded;
}

std::size_t units_of(const Layer& layer) {
  return layer.parameters.encoder.rows();
}

Matrix encoded(const Layer& layer, const Engine& engine, const Matrix& inputs, Use use) {
  Matrix outputs = Matrix::unset(inputs.rows(), units_of(layer));
  engine.encode(inputs.values(), use, outputs.values());
  return outputs;
}

/// The layer's features, or the responses of thresholded units, from which theirs follow; then any relay.
Matrix outputs_of(const Layer& layer, const Engine& engine, const Rows& scaled_rows, std::size_t first,
                  std::size_t count) {
  const Matrix inputs = prepare(layer.preparation, scaled_rows, first, count).inputs;
  Matrix own = encoded(layer, engine, inputs, is_thresholded(layer) ? Use::response : Use::feature);
  if (layer.config.relay == 0) return own;
  Matrix outputs = Matrix::unset(count, own.cols() + inputs.cols());
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::transform(inputs.row(i), std::ranges::copy(own.row(i), outputs.row(i).begin()).out,
                           [relay = static_cast<float>(layer.config.relay)](float x) { return relay * x; });
  }
  return outputs;
}

/// The standard deviation of each unit's response to a sample of the rows, or 1 for a constant one.
Matrix response_spreads(const Layer& layer, const Engine& engine, const Rows& scaled_rows,
                        const Context& context) {
  const Rows sample = sample_of(scaled_rows, rows_for_spreads, layer.config.seed);
  ColumnMoments moments(units_of(layer));
  for_each_chunk(sample.count(), std::max(sample.width(), units_of(layer)), "measuring", context,
                 [&](std::size_t first, std::size_t count) {
                   const Matrix outputs = outputs_of(layer, engine, sample, first, count);
                   for (std::size_t i = 0; i < count; ++i) moments.add(outputs.row(i).first(units_of(layer)));
                 });
  return moments.spreads();
}

Matrix handed_up(const Layer& layer, Matrix outputs) {
  if (layer.response_spread.empty()) return outputs;
#pragma omp parallel for schedule(static) if (outputs.values().size() > 100'000)
  for (std::size_t i = 0; i < outputs.rows(); ++i) {
    std::ranges::transform(
        outputs.row(i), layer.response_spread.values(), outputs.row(i).begin(),
        [](float a, float spread) { return std::log(std::abs(a) / spread + response_floor); });
  }
  return outputs;
}

/// Gives `count` of a stack's features, from `first` on.
class StackEncoder {
 public:
  StackEncoder(std::span<const Layer> layers, const Rows& rows, std::size_t first, std::size_t count,
               const Context& context)
      : layers_(layers), lowest_(rows), first_(first), count_(count) {
    for (std::size_t units = 0; units < first + count; units += units_of(layers[engines_.size() - 1])) {
      engines_.push_back(make_inference_engine(layers[engines_.size()], context));
    }
  }

  std::size_t widest() const {
    std::size_t width = lowest_.width();
    for (const Layer& layer : layers_) width = std::max(width, units_of(layer));
    return width;
  }

  void encode(std::size_t first_row, std::size_t rows, std::span<float> features) const {
    if (engines_.size() == 1 && count_ == units_of(layers_[0])) {
      const Matrix inputs = prepare(layers_[0].preparation, lowest_, first_row, rows).inputs;
      return engines_[0]->encode(inputs.values(), Use::feature, features);
    }
    Matrix outputs;
    for (std::size_t k = 0, offset = 0; k < engines_.size(); offset += units_of(layers_[k++])) {
      outputs = k == 0 ? outputs_of(layers_[0], *engines_[0], lowest_, first_row, rows)
                       : outputs_of(layers_[k], *engines_[k],
                                    Rows(handed_up(layers_[k - 1], std::move(outputs)), name_above), 0, rows);
      const std::size_t from = std::max(first_, offset);
      const std::size_t to = std::min(first_ + count_, offset + units_of(layers_[k]));
      if (from >= to) continue;
#pragma omp parallel for schedule(static) if (features.size() > 100'000)
      for (std::size_t i = 0; i < rows; ++i) {
        // Only responses can be negative.
        std::ranges::transform(outputs.row(i).subspan(from - offset, to - from),
                               &features[i * count_ + from - first_],
                               [](float y) { return std::max(y, 0.0F); });
      }
    }
  }

 private:
  std::span<const Layer> layers_;
  Rows lowest_;
  std::size_t first_;
  std::size_t count_;
  std::vector<std::unique_ptr<Engine>> engines_;
};

}  // namespace

Matrix encode_stack(std::span<const Layer> layers, const Rows& rows, std::size_t first, std::size_t count,
                    const Context& context) {
  const StackEncoder encoder(layers, rows, first, count, context);
  require_memory(sizeof(float) * static_cast<double>(rows.count()) * static_cast<double>(count),
                 "holding the features of " + rows.name(), "Use fewer rows at a time, or fewer units.");
  Matrix features = Matrix::unset(rows.count(), count);
  for_each_chunk(
      rows.count(), encoder.widest(), "encoding", context, [&](std::size_t first_row, std::size_t row_count) {
        encoder.encode(first_row, row_count, features.values().subspan(first_row * count, row_count * count));
      });
  return features;
}

void encode_stack(std::span<const Layer> layers, const Rows& rows, std::size_t first, std::size_t count,
                  const Context& context, const std::function<void(const Matrix&)>& take) {
  const StackEncoder encoder(layers, rows, first, count, context);
  for_each_chunk(rows.count(), encoder.widest(), "encoding", context,
                 [&](std::size_t first_row, std::size_t row_count) {
                   Matrix features = Matrix::unset(row_count, count);
                   encoder.encode(first_row, row_count, features.values());
                   take(features);
                 });
}

Rows rows_above(Layer& layer, const Rows& inputs, const Context& context) {
  const auto engine = make_inference_engine(layer, context);
  if (is_thresholded(layer) && layer.response_spread.empty())
    layer.response_spread = response_spreads(layer, *engine, inputs, context);
  const auto chunk = [&](std::size_t first, std::size_t count) {
    return handed_up(layer, outputs_of(layer, *engine, inputs, first, count));
  };
  return gathered(inputs, {name_above, "encoding", handed_up_width(layer.config, inputs.width()), chunk},
                  context);
}

}  // namespace cda
