#include "engine/cpu/backprop.h"

#include <omp.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "core/chunks.h"
#include "engine/cpu/row_work.h"

namespace cda::cpu {
namespace {

constexpr std::size_t rows_in_a_gradient = 256;

}  // namespace

Backprop::Backprop(const EngineSetup& setup, const Weights& weights, Weights& changed,
                   const Objective& objective)
    : Stepper(setup, weights, changed, objective),
      lanes_(std::clamp<std::size_t>(
          std::min(setup.batch_size * network_.size() / (4 * least_work_for_a_lane), setup.batch_size / 8), 1,
          omp_get_max_threads())) {
  std::size_t widest = network_.inputs;
  for (const Layer& layer : network_.layers) {
    outputs_.emplace_back(setup.batch_size, layer.width);
    deltas_.emplace_back(setup.batch_size, layer.width);
    widest = std::max(widest, layer.width);
  }
  for (std::size_t g = 0; g < objective.size(); ++g) noisy_.emplace_back(setup.batch_size, network_.inputs);
  for (Lane& lane : lanes_) {
    if (setup.is_training) lane.gradient = Panel(rows_in_a_gradient, widest);
    lane.row = Panel(2, widest);
  }
}

View Backprop::weights_of(const Layer& layer) const {
  const View stored = tensor(layer.weights).view();
  return layer.is_transposed ? stored : transposed(stored);
}

std::optional<Key> Backprop::key_of(const Share& rows, std::size_t k, std::size_t row) const {
  if (!setup_.is_training || network_.layers[k].type == LayerType::activation) return {};
  return setup_.noise.dropout_key(rows.step.number, k, rows.step.rows[row]);
}

// Y = X W + b, where the first layer has an X̃ for each group; or Y = layer(X). Then any residual is added.
void Backprop::forward(Lane& lane, const Share& rows, std::size_t k) {
  const Layer& layer = network_.layers[k];
  Panel& y = outputs_[k];
  for (std::size_t g = 0; layer.type == LayerType::linear && g < (k == 0 ? objective_.size() : 1); ++g) {
    const Group units = k == 0 ? objective_[g] : Group{0, layer.width};
    lane.multiplier.multiply(rows.of(k == 0 ? noisy_[g] : outputs_[k - 1]),
                             columns(weights_of(layer), units.first, units.count),
                             y.row(rows.first) + units.first, y.stride(), Write::replace);
  }
  for (std::size_t i = rows.first; i < rows.end; ++i) {
    if (layer.type == LayerType::linear) {
      kernels().add(tensor(layer.bias).row(0), y.row(i), layer.width);
    } else {
      forward_row(layer, key_of(rows, k, i), outputs_[k - 1].row(i), y.row(i));
    }
    if (layer.skip > 0) kernels().add(outputs_[k - layer.skip].row(i), y.row(i), layer.width);
  }
}

void Backprop::find_errors(Lane& lane, const Share& rows) {
  const bool hides_seen = scores_only_hidden(network_, objective_);
  for (std::size_t i = rows.first; i < rows.end; ++i) {
    examples_->targets.read(rows.step.rows[i], {lane.row.row(0), network_.output_width()});
    std::copy_n(outputs_.back().row(i), network_.output_width(), deltas_.back().row(i));
    lane.loss += loss_and_error(network_, lane.row.row(0), hides_seen ? noisy_.back().row(i) : nullptr,
                                error_scale(setup_, rows.step), deltas_.back().row(i), lane.row.row(1));
  }
}

// dL/dX of layer k, with what comes back along residual paths that start there.
void Backprop::backward(Lane& lane, const Share& rows, std::size_t k) {
  const Layer& layer = network_.layers[k];
  Panel& before = deltas_[k - 1];
  if (layer.type == LayerType::linear)
    lane.multiplier.multiply(rows.of(deltas_[k]), transposed(weights_of(layer)), before.row(rows.first),
                             before.stride(), Write::replace);
  for (std::size_t i = rows.first; i < rows.end; ++i) {
    if (layer.type != LayerType::linear) {
      std::copy_n(deltas_[k].row(i), layer.width, before.row(i));
      backward_row(layer, key_of(rows, k, i), outputs_[k - 1].row(i), before.row(i));
    }
    for (std::size_t later = k; later < network_.layers.size(); ++later) {
      if (network_.layers[later].skip == later + 1 - k)
        kernels().add(deltas_[later].row(i), before.row(i), before.cols());
    }
  }
}

// ∇W = δᵀ X, or Xᵀ δ where it lies transposed;   ∇b = Σ δ over the rows. Tied layers' terms add up.
void Backprop::descend(Lane& lane, const Step& step, const Slice& slice) {
  const Share all{step, 0, step.rows.size()};
  Write write = Write::replace;
  for (std::size_t k = 0; k < network_.layers.size(); ++k) {
    const Layer& layer = network_.layers[k];
    if (layer.type != LayerType::linear) continue;
    if (layer.bias == slice.tensor) {
      std::fill_n(lane.gradient.row(0), slice.cols, 0.0F);
      for (std::size_t i = 0; i < all.end; ++i)
        kernels().add(deltas_[k].row(i) + slice.col, lane.gradient.row(0), slice.cols);
    } else if (layer.weights == slice.tensor) {
      const View x = all.of(k == 0 ? noisy_[slice.group] : outputs_[k - 1]);
      const View delta = all.of(deltas_[k]);
      lane.multiplier.multiply(transposed(columns(layer.is_transposed ? x : delta, slice.row, slice.rows)),
                               layer.is_transposed ? delta : x, lane.gradient.row(0), lane.gradient.stride(),
                               std::exchange(write, Write::add));
    }
  }
  const Update update = update_for(setup_, step, network_.tensors[slice.tensor]);
  for (std::size_t i = 0; i < slice.rows; ++i)
    changed_.tensors[slice.tensor].apply(slice.row + i, slice.col, lane.gradient.row(i), slice.cols, update);
}

void Backprop::corrupt(Lane& lane, const Share& rows) {
  for (std::size_t i = rows.first; i < rows.end; ++i) {
    examples_->inputs.read(rows.step.rows[i], {lane.row.row(0), network_.inputs});
    for (std::size_t g = 0; g < noisy_.size(); ++g)
      corrupt_row(setup_, examples_->inputs, rows.step, objective_[g], rows.step.rows[i], lane.row.row(0),
                  noisy_[g].row(i));
  }
}

void Backprop::take_steps(std::span<const Step> steps, std::span<double> losses) {
  const std::size_t lanes = lanes_.size();
  for (std::size_t n = 0; n < steps.size(); ++n) {
    const Step& step = steps[n];
    in_each_lane([&](std::size_t index) {
      Lane& lane = lanes_[index];
      const Share rows{step, part_start(step.rows.size(), lanes, index),
                       part_start(step.rows.size(), lanes, index + 1)};
      lane.loss = 0;
      if (rows.first == rows.end) return;
      corrupt(lane, rows);
      for (std::size_t k = 0; k < network_.layers.size(); ++k) forward(lane, rows, k);
      find_errors(lane, rows);
      for (std::size_t k = network_.layers.size(); setup_.is_training && --k > 0;) backward(lane, rows, k);
    });
    in_each_lane([&](std::size_t index) {
      if (index == 0)
        losses[n] =
            std::transform_reduce(lanes_.begin(), lanes_.end(), 0.0, std::plus(), std::mem_fn(&Lane::loss));
      for (const Slice& slice : slices_) {
        const std::size_t end = part_start(slice.rows, lanes, index + 1);
        for (std::size_t row = part_start(slice.rows, lanes, index); row < end; row += rows_in_a_gradient)
          descend(lanes_[index], step,
                  {slice.tensor, slice.row + row, std::min(rows_in_a_gradient, end - row), slice.col,
                   slice.cols, slice.group});
      }
    });
  }
}

}  // namespace cda::cpu
