#include "engine/cpu/pipeline.h"

#include <cmath>
#include <utility>

#include "core/chunks.h"
#include "engine/cpu/row_work.h"
#include "engine/cpu/thin_kernels.h"

namespace cda::cpu {
namespace {

constexpr std::size_t weights_in_a_tile = 100'000;
constexpr std::size_t least_inputs_for_sparsity = 48;

std::size_t lanes_for(const Network& network, std::size_t batch_size) {
  const std::size_t useful =
      std::min(batch_size * network.units() * network.inputs / least_work_for_a_lane, network.units() / 16);
  return std::clamp<std::size_t>(useful, 1, omp_get_max_threads());
}

/// Small batches want a tile's weights to stay in cache; large ones want few passes over the batch.
std::size_t tile_units(std::size_t units, std::size_t inputs, std::size_t batch_size, std::size_t lanes) {
  const std::size_t wanted =
      batch_size <= thin ? thin
                         : std::min<std::size_t>(std::max(weights_in_a_tile / inputs, batch_size), 256);
  const std::size_t tiles = lanes * divide_up(units, lanes * wanted);
  return 16 * divide_up(units, 16 * tiles);
}

/// The most active values, in a tile's step, for which sparse products are quicker than dense ones.
std::size_t sparse_capacity(std::size_t rows, std::size_t units, bool bf16) {
  return rows * units / (bf16 ? 7 : 4);
}

/// The segment of units that has `unit`, and where it ends.
std::pair<Activation, std::size_t> segment_at(const Layer& layer, std::size_t unit) {
  const Segment* segment = layer.segments.data();
  std::size_t end = segment->count;
  while (unit >= end) end += (++segment)->count;
  return {segment->activation, end};
}

}  // namespace

Pipeline::Pipeline(const EngineSetup& setup, const Weights& weights, Weights& changed,
                   const Objective& objective)
    : Stepper(setup, weights, changed, objective), lanes_(lanes_for(network_, setup.batch_size)) {
  const bool bf16 = weights.bf16;
  const std::size_t rows = setup.batch_size;
  const std::size_t widest = std::max(network_.inputs, decoder_.width);
  std::size_t largest_tile = 0;
  std::size_t dealt = 0;
  for (std::size_t g = 0; g < objective.size(); ++g) {
    const Group& group = objective[g];
    const std::size_t size = tile_units(group.count, widest, rows, lanes_.size());
    largest_tile = std::max(largest_tile, size);
    for (std::size_t first = group.first, units = 0; first < group.first + group.count; first += units) {
      const auto [activation, end] = segment_at(network_.layers[1], first);
      units = std::min({size, group.first + group.count - first, end - first});
      lanes_[dealt++ % lanes_.size()].tiles.push_back(
          {g, first, activation, Panel(2 * rows, units, bf16),
           SparseRows(rows, units, sparse_capacity(rows, units, bf16))});
    }
    for (Batch& batch : batches_)
      batch.noisy.emplace_back((is_tied_ ? 2 : 1) * rows, network_.inputs, bf16 && !weights.is_by_input);
  }
  for (Batch& batch : batches_) batch.errors = Panel(rows, decoder_.width, bf16);
  for (Lane& lane : lanes_) {
    lane.decoded = Panel(rows, decoder_.width);
    lane.gradient = Panel(largest_tile, widest);
    lane.row = Panel(2, std::max(widest, largest_tile));
    lane.by_unit = SparseRows(largest_tile, rows, sparse_capacity(rows, largest_tile, bf16));
    lane.deltas.resize(lane.by_unit.capacity());
    if (weights.is_by_input) lane.inputs.assign(objective.size(), {rows, network_.inputs});
  }
}

// A team's steps vary in their rows all the time, so its products skip those that are idle.
std::size_t Pipeline::height(const Step& step) const {
  if (&changed_ == &weights_) return setup_.batch_size;
  return std::min(8 * divide_up(step.rows.size(), 8), setup_.batch_size);
}

// X̃ = corrupt(X), once for each group.
void Pipeline::gather(Lane& lane, const Step& step, std::size_t row, Batch& batch) const {
  if (row >= step.rows.size()) return;  // A short batch keeps stale rows, whose errors are set to 0.
  float* clean = lane.row.row(0);
  examples_->inputs.read(step.rows[row], {clean, network_.inputs});
  for (std::size_t g = 0; g < objective_.size(); ++g) {
    corrupt_row(setup_, examples_->inputs, step, objective_[g], step.rows[row], clean,
                batch.noisy[g].row(row));
    batch.noisy[g].publish(row, 1);
  }
}

// Y = X̃ Wᵀ.
void Pipeline::respond(Lane& lane, Tile& tile, std::size_t rows, const Batch& batch) const {
  const std::size_t units = tile.hidden.cols();
  const Panel& encoder = tensor(encoder_.weights);
  if (!weights_.is_by_input) {
    lane.multiplier.multiply(batch.noisy[tile.group].operand(0, rows),
                             transposed(encoder.operand(tile.first, units)), tile.hidden, rows,
                             Write::replace);
    return;
  }
  // A last whole vector would read on into the next tile, which another lane may be updating.
  const std::size_t in_vectors = units / Panel::granule * Panel::granule;
  for (std::size_t row = 0; row < rows; ++row) {
    float* y = tile.hidden.row(rows + row);
    std::fill_n(y, units, 0.0F);
    const SparseVector x = lane.inputs[tile.group].by_row()[row];
    sparse_kernels().add_rows(x, columns(encoder.view(), tile.first, in_vectors), y);
    for (std::size_t n = 0; in_vectors < units && n < x.size; ++n) {
      const float* weights = encoder.row(x.indices[n]) + tile.first;
      for (std::size_t j = in_vectors; j < units; ++j) y[j] += x.values[n] * weights[j];
    }
  }
}

// Y = h(X̃ Wᵀ + b), less what drops out;   decoded += Y V.
void Pipeline::forward(Lane& lane, Tile& tile, const Step& step, const Batch& batch) const {
  const std::size_t rows = height(step);
  const std::size_t units = tile.hidden.cols();
  const float dropout = network_.layers[2].dropout;
  respond(lane, tile, rows, batch);
  const float* bias = tensor(encoder_.bias).row(0) + tile.first;
  for (std::size_t row = 0; row < rows; ++row) {
    kernels().activate(tile.activation, bias, tile.hidden.row(rows + row), tile.hidden.row(rows + row),
                       units);
  }
  for (std::size_t row = 0; dropout > 0 && row < step.rows.size(); ++row) {
    kernels().drop_out(dropout, setup_.noise.dropout_key(step.number, 2, step.rows[row]), tile.first,
                       tile.hidden.row(rows + row), units);
  }
  const View decoder = tensor(decoder_.weights).operand(tile.first, units);
  tile.is_sparse = tile.activation != Activation::sigmoid && !weights_.is_by_input &&
                   network_.inputs >= least_inputs_for_sparsity &&
                   tile.active.assign(tile.hidden, rows, step.rows.size());
  if (tile.is_sparse) {
    for (std::size_t row = 0; row < step.rows.size(); ++row) {
      sparse_kernels().add_rows(tile.active[row], decoder, lane.decoded.row(row));
    }
  } else {
    tile.hidden.publish(rows, rows);
    lane.multiplier.multiply(tile.hidden.operand(rows, rows), decoder, lane.decoded, 0, Write::add);
  }
}

// a = Σ decoded + b′;   E = dL/da, scaled.
void Pipeline::find_error(Lane& lane, const Step& step, std::size_t row, Batch& batch) {
  const std::size_t n = decoder_.width;
  float* error = batch.errors.row(row);
  if (row < step.rows.size()) {
    std::copy_n(tensor(decoder_.bias).row(0), n, error);
    for (const Lane& other : lanes_) kernels().add(other.decoded.row(row), error, n);
    examples_->targets.read(step.rows[row], {lane.row.row(0), n});
    const float* seen = scores_only_hidden(network_, objective_) ? batch.noisy.back().row(row) : nullptr;
    lane.loss +=
        loss_and_error(network_, lane.row.row(0), seen, error_scale(setup_, step), error, lane.row.row(1));
  } else {
    std::fill_n(error, n, 0.0F);
  }
  batch.errors.publish(row, 1);
  for (std::size_t g = 0; is_tied_ && g < objective_.size(); ++g) {
    if (!objective_[g].learns) continue;
    std::copy_n(error, n, batch.noisy[g].row(height(step) + row));
    batch.noisy[g].publish(height(step) + row, 1);
  }
}

// δ = (E Vᵀ) ⊙ h′;   ∇W = δᵀ X̃;   ∇V = Yᵀ E. Tied weights get their sum as one product, [δ; Y]ᵀ [X̃; E].
void Pipeline::backward(Lane& lane, Tile& tile, const Step& step, const Batch& batch) {
  const std::size_t rows = height(step);
  const std::size_t units = tile.hidden.cols();
  const View errors = batch.errors.operand(0, rows);
  lane.multiplier.multiply(errors, transposed(tensor(decoder_.weights).operand(tile.first, units)),
                           tile.hidden, 0, Write::replace);
  kernels().apply_slope(tile.activation, tile.hidden.row(rows), tile.hidden.row(0),
                        rows * tile.hidden.stride());
  tile.hidden.publish(0, rows);

  const std::size_t depth = (is_tied_ ? 2 : 1) * rows;
  if (weights_.is_by_input) {
    descend_by_input(lane, tile, step);
  } else {
    descend(lane, encoder_.weights, tile.first, tile.hidden.operand(0, depth),
            batch.noisy[tile.group].operand(0, depth), step);
  }
  if (!is_tied_) descend(lane, decoder_.weights, tile.first, tile.hidden.operand(rows, rows), errors, step);
  descend_bias(lane, encoder_.bias, tile.first, tile.hidden, 0, units, step);
}

// The same, a unit at a time, over the rows where it is active. There h′ is 1. E and X̃ take turns, since a
// core's cache has room for one of them.
void Pipeline::backward_sparsely(Lane& lane, const Tile& tile, const Step& step, const Batch& batch) {
  const SparseKernels& sparse = sparse_kernels();
  const View errors = batch.errors.operand(0, setup_.batch_size);
  const View noisy = batch.noisy[tile.group].operand(0, setup_.batch_size);
  const Update update = update_of(step, decoder_.weights);
  lane.by_unit.assign_transposed(tile.active, tile.hidden.cols());
  float* deltas = lane.deltas.data();
  for (std::size_t j = 0; j < tile.hidden.cols(); deltas += lane.by_unit[j++].size) {
    float* gradient = lane.gradient.row(j);
    std::fill_n(gradient, lane.gradient.stride(), 0.0F);
    sparse.dot_and_add_rows(tensor(decoder_.weights).row(tile.first + j), lane.by_unit[j], errors, deltas,
                            gradient);
    if (is_tied_) continue;
    changed_.tensors[decoder_.weights].apply(tile.first + j, 0, gradient, errors.cols, update);
    std::fill_n(gradient, lane.gradient.stride(), 0.0F);
  }
  const Update encoder_update = update_of(step, encoder_.weights);
  const Update bias_update = update_of(step, encoder_.bias);
  deltas = lane.deltas.data();
  for (std::size_t j = 0; j < tile.hidden.cols(); deltas += lane.by_unit[j++].size) {
    const SparseVector delta{lane.by_unit[j].indices, deltas, lane.by_unit[j].size};
    sparse.add_rows(delta, noisy, lane.gradient.row(j));
    changed_.tensors[encoder_.weights].apply(tile.first + j, 0, lane.gradient.row(j), noisy.cols,
                                             encoder_update);
    if (network_.tensors[encoder_.bias].rate == 0) continue;
    const float sum = std::accumulate(deltas, deltas + delta.size, 0.0F);
    changed_.tensors[encoder_.bias].apply(0, tile.first + j, &sum, 1, bias_update);
  }
}

// The gradient of the tensor's rows from `first` on is leftᵀ right.
void Pipeline::descend(Lane& lane, std::size_t index, std::size_t first, const View& left, const View& right,
                       const Step& step) const {
  Trainable& changed = changed_.tensors[index];
  if (setup_.optimizer == Optimizer::sgd) {
    lane.multiplier.multiply(transposed(left), right, changed.parameters, first, Write::add);
    changed.parameters.publish(first, left.cols);
    return;
  }
  lane.multiplier.multiply(transposed(left), right, lane.gradient, 0, Write::replace);
  const Update update = update_of(step, index);
  for (std::size_t unit = 0; unit < left.cols; ++unit) {
    changed.apply(first + unit, 0, lane.gradient.row(unit), right.cols, update);
  }
}

// ∇Wᵀ = X̃ᵀ δ, an input at a time, over the rows where it is set.
void Pipeline::descend_by_input(Lane& lane, const Tile& tile, const Step& step) const {
  const View deltas = tile.hidden.operand(0, setup_.batch_size);
  const Update update = update_of(step, encoder_.weights);
  float* gradient = lane.row.row(0);
  for (std::size_t input = 0; input < network_.inputs; ++input) {
    std::fill_n(gradient, tile.hidden.stride(), 0.0F);
    sparse_kernels().add_rows(lane.inputs[tile.group].by_input()[input], deltas, gradient);
    changed_.tensors[encoder_.weights].apply(input, tile.first, gradient, deltas.cols, update);
  }
}

// The gradient of `count` biases from `first` on is the sum over the batch of `terms`, from `first_col` on.
void Pipeline::descend_bias(Lane& lane, std::size_t index, std::size_t first, const Panel& terms,
                            std::size_t first_col, std::size_t count, const Step& step) const {
  if (network_.tensors[index].rate == 0 || !setup_.is_training) return;
  float* gradient = lane.row.row(0);
  std::fill_n(gradient, count, 0.0F);
  for (std::size_t row = 0; row < step.rows.size(); ++row)
    kernels().add(terms.row(row) + first_col, gradient, count);
  changed_.tensors[index].apply(0, first, gradient, count, update_of(step, index));
}

void Pipeline::work_by_rows(std::size_t index, const Step* finished, const Step* next) {
  Lane& lane = lanes_[index];
  lane.loss = 0;
  const std::size_t rows =
      std::max(finished != nullptr ? height(*finished) : 0, next != nullptr ? height(*next) : 0);
  const std::size_t end = part_start(rows, lanes_.size(), index + 1);
  for (std::size_t row = part_start(rows, lanes_.size(), index); row < end; ++row) {
    if (finished != nullptr && row < height(*finished)) find_error(lane, *finished, row, batch_of(*finished));
    if (next != nullptr) gather(lane, *next, row, batch_of(*next));
  }
}

void Pipeline::work_by_tiles(std::size_t index, const Step* finished, const Step* next) {
  Lane& lane = lanes_[index];
  if (next != nullptr) std::fill_n(lane.decoded.row(0), height(*next) * lane.decoded.stride(), 0.0F);
  for (std::size_t g = 0; g < lane.inputs.size(); ++g) {
    if (finished != nullptr && objective_[g].learns) lane.inputs[g].transpose();
    if (next != nullptr) lane.inputs[g].assign(batch_of(*next).noisy[g]);
  }
  for (Tile& tile : lane.tiles) {
    if (finished != nullptr && objective_[tile.group].learns) {
      if (tile.is_sparse) {
        backward_sparsely(lane, tile, *finished, batch_of(*finished));
      } else {
        backward(lane, tile, *finished, batch_of(*finished));
      }
    }
    if (next != nullptr) forward(lane, tile, *next, batch_of(*next));
  }
  if (finished == nullptr) return;
  const std::size_t first = part_start(decoder_.width, lanes_.size(), index);
  const std::size_t count = part_start(decoder_.width, lanes_.size(), index + 1) - first;
  descend_bias(lane, decoder_.bias, first, batch_of(*finished).errors, first, count, *finished);
}

void Pipeline::take_steps(std::span<const Step> steps, std::span<double> losses) {
#pragma omp single
  steps_ = steps;
  for (std::size_t n = 0; n <= steps.size(); ++n) {
    const Step* finished = n > 0 ? &steps[n - 1] : nullptr;
    const Step* next = n < steps.size() ? &steps[n] : nullptr;
    in_each_lane([&](std::size_t index) { work_by_rows(index, finished, next); });
    in_each_lane([&](std::size_t index) {
      work_by_tiles(index, finished, next);
      if (index != 0 || finished == nullptr) return;
      losses[n - 1] = 0;
      for (const Lane& lane : lanes_) losses[n - 1] += lane.loss;
    });
  }
}

}  // namespace cda::cpu
